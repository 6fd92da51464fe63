package inspect

import (
	"context"
	"math"

	"gonum.org/v1/gonum/stat"

	"github.com/varpath/varpath/internal/walk"
	"github.com/varpath/varpath/lib/chain"
	"github.com/varpath/varpath/lib/dataset"
	"github.com/varpath/varpath/lib/ou"
	"github.com/varpath/varpath/lib/progress"
	"github.com/varpath/varpath/lib/solver"
)

// restartAll returns the moments by solver, coordinate and row, and which solvers were sampled.
func restartAll(ctx context.Context, p chain.Problem, targets [][]float64,
	seed uint64) (moments [][][]walk.Moments, sampled []bool, err error) {
	moments, sampled = make([][][]walk.Moments, len(p.Solvers)), make([]bool, len(p.Solvers))
	var integrated []solver.Solver
	for s, method := range p.Solvers {
		if sampled[s] = p.Score.Dim > 1 || method.Multistep != nil; !sampled[s] {
			integrated = append(integrated, method)
		} else if moments[s], err = sampleRestarts(ctx, p, method, targets, seed); err != nil {
			return nil, nil, err
		}
	}
	if integrated == nil {
		return moments, sampled, nil
	}
	plan, err := walk.NewPlan(p.Score, p.Inputs, integrated, p.Grid)
	if err != nil {
		return nil, nil, err
	}
	plan.Start = func(int) (mean, sd float64) { return p.Start[0].Mean, math.Sqrt(p.Start[0].Var) }
	results, err := plan.Restart(ctx, dataset.Column(targets, 0))
	for s := 0; s < len(moments) && err == nil; s++ {
		if !sampled[s] {
			moments[s], results = [][]walk.Moments{results[0].Restarts}, results[1:]
		}
	}
	return moments, sampled, err
}

// A sampled restart takes about restartSamples over all rows, and the prediction itself endSamples at each.
const restartSamples, endSamples = 10_000, 400

// sampleRestarts runs the solver once from each time. One with a past begins each run without any.
func sampleRestarts(ctx context.Context, p chain.Problem, method solver.Solver, targets [][]float64,
	seed uint64) ([][]walk.Moments, error) {
	whole, err := walk.NewPlan(p.Score, p.Inputs, []solver.Solver{method}, p.Grid)
	if err != nil {
		return nil, err
	}
	dim, quiet := p.Score.Dim, progress.With(ctx, nil)
	moments := walk.Matrix[walk.Moments](dim, len(targets))
	add := func(result chain.Result) {
		for j := range dim {
			for i, samples := range result.Coordinate(j).Samples {
				mean, variance := stat.PopMeanVariance(samples, nil)
				moments[j][i] = walk.Moments{Mean: append(moments[j][i].Mean, mean), Var: append(moments[j][i].Var, variance)}
			}
		}
	}
	for k, t := range p.Grid {
		plan := *whole
		plan.Grid, plan.Steps = p.Grid[:k+1], [][]solver.Tableau{whole.Steps[0][:k+1]}
		if method.Multistep != nil && k > 0 {
			if plan.Steps[0], err = method.Tableaux(plan.Grid); err != nil {
				return nil, err
			}
			plan.Steps[0][0] = whole.Steps[0][0]
		}
		plan.Start = func(int) (mean, sd float64) { return 0, ou.NoiseSD(t) }
		plan.Offset = func(input, j int) float64 { return ou.Decay(t) * targets[input][j] }
		results, err := plan.Sample(quiet, walk.Sampling{Samples: max(2, restartSamples/len(targets)), Seed: seed, Direct: true})
		if err != nil {
			return nil, err
		}
		add(chain.Result{Samples: results[0].Samples, Dim: dim})
		progress.Report(ctx, progress.Event{Task: "restarting " + method.Name, Done: (k + 1) * (k + 1), Total: len(p.Grid) * len(p.Grid)})
	}
	p.Solvers = []solver.Solver{method}
	results, err := chain.Sample(ctx, p, chain.Sampling{Samples: endSamples, Seed: seed}.Independent())
	if err != nil {
		return nil, err
	}
	add(results[0])
	return moments, nil
}
