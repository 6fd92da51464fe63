package main

import (
	"context"
	"fmt"
	"slices"

	"github.com/varpath/varpath/lib/chain"
	"github.com/varpath/varpath/lib/dataset"
	"github.com/varpath/varpath/lib/inspect"
	"github.com/varpath/varpath/lib/ou"
	"github.com/varpath/varpath/lib/solver"
)

// findings are what held-out rows show of a model.
type findings struct {
	curves   []inspect.Curve
	verdicts []inspect.Verdict
	repair   inspect.Repair
	// remedies are changes to the first solver's way of sampling.
	remedies []remedy
}

type remedy struct {
	Name    string
	Verdict inspect.Verdict
}

// remedySamples leave the mean's noise at a five-hundredth of the variance.
const remedySamples = 500

func find(ctx context.Context, m inspected, score ou.Score, rows dataset.Set, solvers []solver.Solver, steps int,
	seed uint64) (f findings, _ error) {
	p, err := m.problem(steps)
	if err != nil {
		return f, err
	}
	p.Score, p.Solvers = score, solvers
	if f.curves, err = inspect.Restart(ctx, p, rows, m.scale, seed); err != nil {
		return f, err
	}
	for _, curve := range f.curves {
		verdict, err := curve.Verdict()
		if err != nil {
			return f, err
		}
		f.verdicts = append(f.verdicts, verdict)
	}
	if f.repair, err = inspect.Fit(ctx, score, p.Grid, rows, m.scale); err != nil {
		return f, err
	}
	try := func(name string, predictions []inspect.Prediction, err error) error {
		if err != nil {
			return fmt.Errorf("trying %s: %w", name, err)
		}
		verdict, err := inspect.Judge(predictions)
		f.remedies = append(f.remedies, remedy{name, verdict})
		return err
	}
	for s, method := range solvers[1:] {
		f.remedies = append(f.remedies, remedy{"the solver " + method.Name, f.verdicts[s+1]})
	}
	others, _ := named(m.process, m.standard) // they are known
	for _, method := range others {
		if !slices.ContainsFunc(solvers, func(s solver.Solver) bool { return s.Name == method.Name }) {
			predictions, err := predict(ctx, p, method, rows, m.scale, seed)
			if err := try("the solver "+method.Name, predictions, err); err != nil {
				return f, err
			}
		}
	}
	finer, err := m.problem(4 * steps)
	if err != nil {
		return f, err
	}
	predictions, err := predict(ctx, finer.With(score), solvers[0], rows, m.scale, seed)
	if err := try(fmt.Sprintf("%d steps", 4*steps), predictions, err); err != nil || !f.repair.Changed() || rows.Len() < 2*inspect.MinRows {
		return f, err
	}
	predictions, err = crossRepaired(ctx, p, rows, m.scale, seed)
	return f, try("the repair", predictions, err)
}

// crossRepaired predicts each half of the rows with the repair that the other half gives.
func crossRepaired(ctx context.Context, p chain.Problem, rows dataset.Set, scale dataset.Scale,
	seed uint64) (all []inspect.Prediction, _ error) {
	var halves [2]dataset.Set
	for i := range rows.X {
		half := &halves[i%2]
		half.X, half.Y = append(half.X, rows.X[i]), append(half.Y, rows.Y[i])
	}
	for n, half := range halves {
		repair, err := inspect.Fit(ctx, p.Score, p.Grid, halves[1-n], scale)
		if err != nil {
			return nil, err
		}
		mended, err := repair.Apply(p.Score)
		if err != nil {
			return nil, err
		}
		predictions, err := predict(ctx, p.With(mended), p.Solvers[0], half, scale, seed)
		if err != nil {
			return nil, err
		}
		all = append(all, predictions...)
	}
	return all, nil
}

func predict(ctx context.Context, p chain.Problem, method solver.Solver, rows dataset.Set, scale dataset.Scale, seed uint64) (
	predictions []inspect.Prediction, _ error,
) {
	p.Solvers, p.Inputs = []solver.Solver{method}, rows.X
	if p.Start != nil {
		p.Start = slices.Repeat(p.Start[:1], rows.Len())
	}
	results, err := chain.Sample(ctx, p, chain.Sampling{Samples: remedySamples, Seed: seed})
	if err != nil {
		return nil, err
	}
	means, variances := results[0].Means(), results[0].Vars()
	for i, x := range rows.X {
		predictions = append(predictions, inspect.Prediction{X: x, Y: scale.Standardize(rows.Y[i])[0], Mean: means[i], Var: variances[i]})
	}
	return predictions, nil
}
