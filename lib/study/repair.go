package study

import (
	"cmp"
	"context"

	"github.com/varpath/varpath/lib/chain"
	"github.com/varpath/varpath/lib/inspect"
	"github.com/varpath/varpath/lib/metric"
)

// Repaired holds each solver's variance MSE before a repair and after it, in the data's units.
type Repaired struct{ Before, After []float64 }

// Repair fits [inspect.Fit] on a run's validation rows, and judges it against the true variances by quadrature, at up to 48 even inputs.
func (lab *Lab) Repair(ctx context.Context, s Subject) (Repaired, error) {
	if lab == nil {
		return Repaired{}, errNoLab
	}
	chains, err := lab.Budget.Chains()
	if err := cmp.Or(err, checkScalar(s.Task), s.Recipe.Validate()); err != nil {
		return Repaired{}, err
	}
	chains.Inputs = min(chains.Inputs, 48)
	return repaired.On(ctx, lab, s, chains)
}

var repaired = Experiment[Chains, Repaired]{"repair", 1, func(ctx context.Context, chains Chains, run Run) (r Repaired, _ error) {
	p := chains.Problem(run, run.Network.Score())
	errs := func(p chain.Problem) (each []float64, err error) {
		results, err := chain.Exact(ctx, p, chain.Quadrature{})
		for n := 0; n < len(results) && err == nil; n++ {
			each = append(each, 0)
			each[n], err = metric.VarianceMSE(run.Data.YScale.RestoreVar(results[n].Vars()), run.Task.Vars(p.Inputs))
		}
		return each, err
	}
	repair, err := inspect.Fit(ctx, p.Score, p.Grid, run.Data.Validation, run.Data.YScale)
	if err != nil {
		return r, err
	}
	if r.Before, err = errs(p); err != nil || !repair.Changed() {
		return Repaired{r.Before, r.Before}, err
	}
	if p.Score, err = repair.Apply(p.Score); err == nil {
		r.After, err = errs(p)
	}
	return r, err
}}
