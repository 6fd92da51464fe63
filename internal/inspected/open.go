package inspected

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/varpath/varpath/internal/denoise"
	"github.com/varpath/varpath/internal/onnx"
	"github.com/varpath/varpath/internal/scheduler"
	"github.com/varpath/varpath/lib/adapt"
	"github.com/varpath/varpath/lib/progress"
)

// standardSolvers are a first-order, a second-order and a multistep ODE sampler, and one with noise.
var standardSolvers = []string{"euler", "heun", "dpm++2m", "dpm++2m-sde"}

func openTable(ctx context.Context, path string, o Options) (Model, error) {
	table, err := adapt.ReadTable(ctx, path)
	if err != nil {
		return nil, err
	}
	score, err := table.Score()
	if err != nil {
		return nil, err
	}
	n := &network{options: o, network: denoise.Graph{Score: score}, condition: score.Condition}
	n.times = []float64{table.T[0], table.T[len(table.T)-1]}
	return n, n.addSolvers()
}

func openONNX(ctx context.Context, path string, o Options) (Model, error) {
	n := &network{options: o}
	if err := n.readDescription(); err != nil {
		return nil, err
	}
	var err error
	dim := max(len(o.Targets), len(o.YScale.Mean), len(o.YScale.SD))
	if n.file, err = onnx.Open(path, o.Names, dim); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	plain, err := n.file.Standardizing(o.XScale)
	if err != nil {
		return nil, Mistake{err}
	}
	n.network, n.condition = plain, plain.Condition
	if n.scheduler != nil {
		err = n.add(*n.scheduler)
	} else {
		err = n.addSolvers()
	}
	if err != nil {
		return nil, err
	}
	if err := n.checkWholeTime(ctx); err != nil {
		return nil, err
	}
	n.sayAssumptions(ctx)
	return n, nil
}

// readDescription checks what can be checked before the file is loaded, and reads any scheduler.
func (n *network) readDescription() error {
	o := n.options
	switch {
	case !(o.TimeScale > 0) || math.IsInf(o.TimeScale, 0):
		return mistakef("--time-scale %g must be positive", o.TimeScale)
	case len(o.XScale.Mean) != len(o.XScale.SD):
		return mistakef("--x-mean has %d numbers and --x-sd has %d: each needs one for every input", len(o.XScale.Mean), len(o.XScale.SD))
	case o.Scheduler != "":
	case o.Process == "" || o.Head == "" && o.processName() != "cfm":
		return mistakef("an ONNX file does not say how it was trained: give --scheduler, or --process and --head")
	default:
		return o.refuse("is only for a --scheduler of DDIM", "eta")
	}
	described := slices.Concat(gridFlags, solverFlags)
	if err := o.refuse("does not go with --scheduler, whose file describes the sampler", described...); err != nil {
		return err
	}
	settings, err := scheduler.Read(o.Scheduler)
	if err != nil {
		return err
	}
	method, err := scheduler.New(settings)
	if err != nil {
		return err
	}
	if o.Given("eta") && (method.Class != scheduler.DDIM || !(o.Eta >= 0 && o.Eta <= 1)) {
		return mistakef("--eta must be from 0 to 1, and is only for a --scheduler of DDIM")
	}
	method.Eta = o.Eta
	n.scheduler = &method
	return nil
}

func (n *network) addSolvers() error {
	method, err := n.options.solving(n.times)
	if err != nil {
		return err
	}
	solvers, err := n.options.solvers(method.Process, standardSolvers)
	if err != nil {
		return err
	}
	for _, s := range solvers {
		if method.Solvers, err = n.options.withVariants(s, method.Process, standardSolvers); err != nil {
			return err
		}
		if err := n.add(method); err != nil {
			return err
		}
	}
	return nil
}

func (n *network) add(method denoise.Method) (err error) {
	if n.scale, err = n.options.yScale(n.network.Dim()); err != nil {
		return err
	}
	s, err := denoise.New(n.network, n.options.TimeScale, method, n.options.Steps)
	if err != nil {
		return Mistake{err}
	}
	n.samplers = append(n.samplers, s)
	return nil
}

// checkWholeTime refuses times that rounding would leave nothing of.
func (n *network) checkWholeTime(ctx context.Context) error {
	if !n.file.WholeTime() {
		return nil
	}
	var largest, rounding float64
	for _, level := range n.samplers[0].About().Asked {
		time := n.options.TimeScale * level.Time
		largest = max(largest, math.Abs(time))
		rounding = max(rounding, math.Abs(time-math.Round(time)))
	}
	switch {
	case largest < 2 && rounding > 1e-3:
		return mistakef("the model's time %q is a whole number, and would be at most %.3g: give the number of timesteps in training, "+
			"as in --time-scale 1000, or give --scheduler", n.file.Names().Time, largest)
	case rounding > 1e-3:
		progress.Notify(ctx, fmt.Sprintf("The model's time %q is a whole number, so the sampler's times are rounded for it.",
			n.file.Names().Time))
	}
	return nil
}

// sayAssumptions names what an ONNX file leaves open and the user did not say.
func (n *network) sayAssumptions(ctx context.Context) {
	o, names := n.options, n.file.Names()
	say := func(holds bool, format string, args ...any) {
		if holds {
			progress.Notify(ctx, fmt.Sprintf(format, args...))
		}
	}
	say(!o.Given("y-mean") && !o.Given("y-sd"), "The model's y is taken to be in the data's units. "+
		"If training standardized it, give --y-mean and --y-sd.")
	say(n.scheduler != nil && !o.Given("steps"), "A scheduler's file does not hold the number of steps, so this takes %d. "+
		"Give your own with --steps.", o.Steps)
	say(len(names.X) == 0, "The model has no input for x, so every row gets the same law.")
	say(len(names.X) > 1 && o.Names.X == nil, "The columns of x go to the model's inputs %q in turn. --x-name changes their order.",
		names.X)
	say(n.file.FixedRows() > 0 && n.file.FixedRows() < 64, "The model was exported for %d rows at a time. "+
		"With a dynamic first axis it would run faster.", n.file.FixedRows())
}
