package inspected

import (
	"context"
	"slices"
	"strings"

	"github.com/varpath/varpath/internal/denoise"
	"github.com/varpath/varpath/internal/remedy"
	"github.com/varpath/varpath/internal/sampler"
	"github.com/varpath/varpath/lib/chain"
	"github.com/varpath/varpath/lib/chart"
	"github.com/varpath/varpath/lib/dataset"
	"github.com/varpath/varpath/lib/ou"
	"github.com/varpath/varpath/lib/process"
	"github.com/varpath/varpath/lib/progress"
	"github.com/varpath/varpath/lib/regress"
	"github.com/varpath/varpath/lib/solver"
)

// fittedSolvers begin with the one that "varpath predict" takes.
var fittedSolvers = []string{"pf-ode", "ddim", "dpm++2m", "em"}

// fitted is a model from "varpath fit", and one of its targets. It describes itself.
type fitted struct {
	*regress.Model
	options Options
	target  int
	solvers []solver.Solver
}

func openFitted(path string, o Options) (Model, error) {
	model, err := regress.Load(path)
	if err != nil {
		return nil, err
	}
	if err := o.refuse("is only for an ONNX model or a table", slices.Concat(gridFlags, networkFlags)...); err != nil {
		return nil, err
	}
	if o.LastStep == "denoise" {
		return nil, mistakef("--last-step denoise is only for an ONNX model or a table")
	}
	f := fitted{Model: model, options: o}
	if len(o.Targets) > 0 || len(model.Targets()) > 1 {
		asked := strings.Join(o.Targets, ",") // a name may have a comma
		f.target = slices.IndexFunc(model.Targets(), func(name string) bool { return strings.EqualFold(name, asked) })
	}
	if f.target < 0 {
		return nil, mistakef("--target must be one of %q", model.Targets())
	}
	f.solvers, err = o.solvers(process.VE, fittedSolvers)
	return f, err
}

func (f fitted) HeldOut(ctx context.Context, t *regress.Table, _ []string) (HeldOut, error) {
	score, rows, err := f.Diffusion(ctx, t, f.Targets()[f.target], f.options.Seed)
	if err != nil {
		return HeldOut{}, err
	}
	regrid := func(steps int) (chain.Problem, error) {
		grid, err := ou.Schedule{}.Grid(steps)
		return chain.Problem{Score: score, Grid: grid}, err
	}
	problem, err := regrid(f.options.Steps)
	if err != nil {
		return HeldOut{}, err
	}
	h := HeldOut{Rows: rows, Inputs: []string{"the first guess's centre"}, Scale: dataset.Identity(1),
		Units: "normal scores under the model's first guess", Fitted: true}
	for _, method := range f.solvers {
		if problem.Solvers, err = f.options.withVariants(method, process.VE, fittedSolvers); err != nil {
			return HeldOut{}, err
		}
		s, err := sampler.Chain{Problem: problem, Regrid: regrid, Process: process.VE}.Sampler()
		if err != nil {
			return HeldOut{}, err
		}
		h.Samplers = append(h.Samplers, s)
	}
	return h, nil
}

func (f fitted) Predict(ctx context.Context, t *regress.Table, repair *remedy.Saved) (chart.Table, error) {
	if repair != nil {
		return chart.Table{}, mistakef("--repair does not apply to the predictions of a model from fit")
	}
	var names []string
	moments := make([][]denoise.Moments, len(f.solvers))
	for s, method := range f.solvers {
		keep := func(p regress.Prediction) error {
			law := p.Laws[f.target]
			moments[s] = append(moments[s], denoise.Moments{Mean: []float64{law.Mean()}, Var: []float64{law.SD() * law.SD()}})
			return nil
		}
		if err := f.PredictEach(ctx, t, regress.Solving{Solver: method, Steps: f.options.Steps}, keep); err != nil {
			return chart.Table{}, err
		}
		names = append(names, method.Name)
		ctx = progress.WithoutNotices(ctx) // they are about the table, and the same for each solver
	}
	return results(names, f.Targets()[f.target:f.target+1], moments), nil
}
