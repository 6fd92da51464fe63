package main

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/varpath/varpath/internal/sampler"
	"github.com/varpath/varpath/lib/adapt"
	"github.com/varpath/varpath/lib/chart"
	"github.com/varpath/varpath/lib/process"
	"github.com/varpath/varpath/lib/regress"
	"github.com/varpath/varpath/lib/solver"
)

// standardSolvers are a first-order, a second-order and a multistep ODE sampler, and one with noise.
var standardSolvers = []string{"euler", "heun", "dpm++2m", "dpm++2m-sde"}

// samplerFlags describe a model, its sampler and its inputs.
type samplerFlags struct {
	process, head, spacing string
	inputs                 string
	solvers, columns       []string
	steps                  int
	yMean, ySD             float64
	schedule               process.Schedule
	onnx                   adapt.ONNX
}

func (f *samplerFlags) addSamplerFlags(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&f.process, "process", "", "ou, vp, cosine, sub-vp, ve or flow (required for ONNX; a table's default is ou)")
	flags.StringVar(&f.head, "head", "",
		"score, noise, -noise, denoiser, v, velocity or edm (required for ONNX; a table's default is score)")
	flags.StringVar(&f.inputs, "inputs", "", "a `file` with a row for each x, or - for standard input")
	flags.StringSliceVar(&f.columns, "columns", nil, "the `columns` that make x, in the model's order (default: all but the target)")
	flags.StringSliceVar(&f.solvers, "solver", nil, "the `solvers`, named as for predict (default euler,heun,dpm++2m,dpm++2m-sde)")
	flags.IntVar(&f.steps, "steps", 32, "the number of steps")
	flags.Float64Var(&f.schedule.From, "from", 0,
		"where sampling starts, in the process's own time (default: the usual, or a table's last)")
	flags.Float64Var(&f.schedule.To, "to", 0, "where it ends (default: the usual, or a table's first)")
	flags.StringVar(&f.spacing, "spacing", "", "uniform, edm or log-snr (default: uniform, and edm for ou and ve)")
	flags.Float64Var(&f.yMean, "y-mean", 0, "the mean that standardized the model's y")
	flags.Float64Var(&f.ySD, "y-sd", 1, "the standard deviation that did")
	flags.Float64SliceVar(&f.onnx.XScale.Mean, "x-mean", nil, "the `means` that standardize x for an ONNX model")
	flags.Float64SliceVar(&f.onnx.XScale.SD, "x-sd", nil, "the standard `deviations` that do")
	flags.StringVar(&f.onnx.T, "t-name", "t", "the ONNX model's input for the time")
	flags.StringVar(&f.onnx.Y, "y-name", "y", "its input for y")
	flags.StringVar(&f.onnx.X, "x-name", "x", "its input for x")
	flags.Float64Var(&f.onnx.TimeScale, "time-scale", 1, "multiplies the time for an ONNX model that counts it in steps")
}

func (f *inspectFlags) run(cmd *cobra.Command, path string) error {
	if f.steps < 1 || f.steps > regress.MaxSteps {
		return usageErrorf("--steps %d must be from 1 to %d", f.steps, regress.MaxSteps)
	}
	m, err := f.open(cmd, path)
	if err != nil {
		return err
	}
	if len(f.solvers) == 0 {
		f.solvers = m.standard
	}
	solvers, err := named(m.process, f.solvers)
	if err != nil {
		return usageError{err}
	}
	var names []string
	var results chart.Table
	if f.inputs != "" {
		table, err := m.read(cmd, f.inputs)
		if err != nil {
			return err
		}
		if results, err = predictions(cmd.Context(), m, table, solvers); err != nil {
			return err
		}
		names = table.Names()
	}
	if f.heldOut != "" {
		if err := f.reportOn(cmd, m, solvers, names); err != nil {
			return err
		}
	}
	if f.inputs == "" {
		return nil
	}
	text, err := results.CSV()
	if err == nil {
		_, err = cmd.OutOrStdout().Write(text)
	}
	return err
}

// named returns solvers under the names that they were asked for by.
func named(on process.Process, names []string) ([]solver.Solver, error) {
	var solvers []solver.Solver
	for i, name := range names {
		s, err := solver.NamedOn(on, name)
		if err != nil {
			return nil, err
		} else if slices.Contains(names[:i], name) {
			return nil, fmt.Errorf("the solver %q is given twice", name)
		}
		s.Name = name
		solvers = append(solvers, s)
	}
	return solvers, nil
}

func predictions(ctx context.Context, m inspected, table *regress.Table, solvers []solver.Solver) (chart.Table, error) {
	means, variances, err := m.predict(ctx, table, solvers)
	results := chart.Table{Header: []string{"row", "solver", "mean", "var"}}
	for i := 0; i < table.Len() && err == nil; i++ {
		for s, method := range solvers {
			results.Rows = append(results.Rows, []any{i + 1, method.Name, strconv.FormatFloat(means[s][i], 'g', 10, 64), variances[s][i]})
		}
	}
	return results, err
}

// reportOn reads the held-out rows, and makes a sampler of each solver.
func (f *inspectFlags) reportOn(cmd *cobra.Command, m inspected, solvers []solver.Solver, names []string) (err error) {
	h := heldOutModel{name: m.name, scale: m.scale, units: m.units, fitted: m.fitted}
	if h.table, err = m.read(cmd, f.heldOut); err != nil {
		return err
	}
	p, err := m.problem(f.steps)
	if err != nil {
		return err
	}
	if p.Score, h.rows, h.inputs, err = m.heldOut(cmd.Context(), h.table, names); err != nil {
		return fmt.Errorf("%s: %w", f.heldOut, err)
	}
	standard, err := named(m.process, m.standard)
	if err != nil {
		return err
	}
	for _, method := range solvers {
		p.Solvers = append([]solver.Solver{method}, standard...)
		s, err := sampler.Chain{Problem: p, Regrid: m.problem, Process: m.process,
			Head: process.Head(strings.ToLower(f.head)), TimeScale: f.onnx.TimeScale}.Sampler()
		if err != nil {
			return err
		}
		h.samplers = append(h.samplers, s)
	}
	return f.report(cmd, h)
}
