package main

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/varpath/varpath/internal/inspected"
)

// samplerFlags describe a model, its sampler and its inputs.
type samplerFlags struct {
	options inspected.Options
	inputs  string
}

func (f *samplerFlags) addSamplerFlags(cmd *cobra.Command) {
	o, flags := &f.options, cmd.Flags()
	o.Given = flags.Changed
	flags.SortFlags = false // they stand here in the order in which a user needs them

	flags.StringVar(&f.inputs, "inputs", "", "a `file` with a row for each x, or - for standard input")
	flags.StringSliceVar(&o.Columns, "columns", nil, "the `columns` that make x, in the model's order (default: all but the target)")
	flags.IntVar(&o.Steps, "steps", 32, "the number of steps, which counts a last one to σ = 0")
	flags.StringVar(&o.Scheduler, "scheduler", "",
		"the `file` scheduler_config.json of diffusers, which describes the model and its sampler")
	flags.Float64Var(&o.Eta, "eta", 0, "the eta that you give to the step of a DDIM scheduler")
	reads(cmd, "scheduler")

	flags.StringVar(&o.Process, "process", "",
		"without --scheduler: ou, vp, cosine, sub-vp, ve, ve-exp, flow or cfm (a table's default is ou)")
	flags.StringVar(&o.Head, "head", "",
		"score, noise, -noise, denoiser, v, velocity or edm (a table's default is score, and cfm's velocity)")
	flags.Var((*numbers)(&o.Beta), "beta", "the rates `LOW,HIGH` of vp or sub-vp (default 0.1,20)")
	flags.Var((*numbers)(&o.Sigma), "sigma", "the σ `LOW,HIGH` of ve-exp (default 0.01,50)")
	flags.StringSliceVar(&o.Solvers, "solver", nil, "the `solvers`, named as for predict (default euler,heun,dpm++2m,dpm++2m-sde)")
	flags.Float64Var(&o.From, "from", 0, "the process's `time` at which sampling starts, which may be pure noise (default: the usual)")
	flags.Float64Var(&o.To, "to", 0, "the `time` at which it ends, which may have σ = 0 (default: the usual)")
	flags.StringVar(&o.Spacing, "spacing", "", "uniform, edm or log-snr (default: uniform, and edm for ou and ve)")
	flags.StringVar(&o.LastStep, "last-step", "first-order",
		"first-order or full for a multistep solver, or denoise to go from --to to σ = 0")
	flags.Float64Var(&o.Churn, "churn", 4, "the `amount` of the solver churn, EDM's S_churn")
	flags.Var((*numbers)(&o.ChurnRange), "churn-range", "the σ/α `LOW,HIGH` between which it acts (default: everywhere)")
	flags.Float64Var(&o.ChurnNoise, "churn-noise", 1, "the `factor` on its noise, EDM's S_noise")

	flags.Var((*numbers)(&o.YScale.Mean), "y-mean", "the `means` that standardized y in training (default 0)")
	flags.Var((*numbers)(&o.YScale.SD), "y-sd", "the standard `deviations` that did (default 1)")
	flags.Var((*numbers)(&o.XScale.Mean), "x-mean", "the `means` that standardize x for an ONNX model")
	flags.Var((*numbers)(&o.XScale.SD), "x-sd", "the standard `deviations` that do")
	flags.Float64Var(&o.TimeScale, "time-scale", 1, "the `factor` on the time that an ONNX model is given")
	flags.StringVar(&o.Names.Time, "t-name", "", "its `input` for the time, if the name is not a usual one")
	flags.StringVar(&o.Names.Y, "y-name", "", "its `input` for the noisy response")
	flags.StringSliceVar(&o.Names.X, "x-name", nil, "its `inputs` for x, which take the columns in turn")
	flags.StringVar(&o.Names.Output, "output", "", "the `name` of the output to use, if it has several")
	flags.BoolVar(&o.TrustDescription, "trust-description", false, "do not check that the options above fit the model")
}

// numbers is a flag of one number or several. Given twice, it keeps the last list, where pflag's own would join the two.
type numbers []float64

func (n *numbers) Type() string { return "numbers" }

func (n *numbers) String() string {
	return strings.ReplaceAll(strings.Trim(fmt.Sprint(*n), "[]"), " ", ",")
}

func (n *numbers) Set(text string) error {
	*n = nil
	for part := range strings.SplitSeq(text, ",") {
		value, err := strconv.ParseFloat(strings.TrimSpace(part), 64)
		if err != nil {
			return err
		}
		*n = append(*n, value)
	}
	return nil
}
