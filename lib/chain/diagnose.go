package chain

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/varpath/varpath/lib/ou"
	"github.com/varpath/varpath/lib/solver"
)

// Diagnosis says how far one solver's variances can be trusted. Each slice has an entry for each input.
// For a vector response, the entries are those of the coordinate with the largest Error.
type Diagnosis struct {
	Solver string
	// Var is the solver's variance at t_0, in standardized units.
	Var []float64
	// Error estimates |v/σ² − 1|, the relative error of that variance. It is √(Disagreement² + Slope²).
	Error []float64

	// Disagreement is v/v_ref − 1. The reference is the reverse SDE with no step error, extrapolated from
	// EM on the grid and on the refined grid: of all solvers, the SDE forgets most of a score's errors.
	Disagreement []float64
	// Refinement is v/v_refined − 1, where the refined grid halves every step. It is the part of the
	// disagreement that twice the steps would remove.
	Refinement []float64
	// Slope is 1 + ∂s/∂y at the horizon, between y = ±1. It is zero for a true score. A network that is
	// too flat there tends to be too flat throughout, which widens the reference too.
	Slope []float64

	// Sampled says that the variances came from samples and not from quadrature.
	// They then put about 2/√Samples of noise into Error.
	Sampled bool
}

// Diagnose estimates the relative error of each solver's variance at each input, from the score alone.
//
// It finds what the score or the grid makes inconsistent. It cannot see an error that all solvers share:
// a network that has learned the wrong law, from too little data or training or at an input unlike its
// examples, is still the exact score of some law, and passes. So a large Error is a reason for distrust,
// and a small one is no guarantee. It says nothing about the mean or the shape.
//
// It costs about three runs of Exact. A vector response, or a score that quadrature cannot resolve,
// is sampled with the settings; their Samples defaults to 2,000.
func Diagnose(ctx context.Context, problem Problem, settings Sampling) ([]Diagnosis, error) {
	if err := problem.Validate(); err != nil {
		return nil, err
	}
	settings = Sampling{Samples: cmp.Or(settings.Samples, 2_000), Seed: settings.Seed, FirstInput: settings.FirstInput, Direct: settings.Direct}
	if settings.Samples < 2 || settings.Samples > MaxSamples {
		return nil, fmt.Errorf("the setting Samples = %d must be from 2 to %d", settings.Samples, MaxSamples)
	}
	diagnoses := make([]Diagnosis, len(problem.Solvers))
	problem.Solvers = append(slices.Clip(problem.Solvers), solver.EM)
	slopes, err := slopeErrors(ctx, problem)
	if err != nil {
		return nil, err
	}
	v, err := integrateTwice(ctx, problem)
	sampled := err != nil
	if sampled {
		if v, err = sampleTwice(ctx, problem, settings); err != nil {
			return nil, err
		}
	}
	for s := range diagnoses {
		diagnoses[s] = v.diagnose(s, slopes, problem.Score.Dim)
		diagnoses[s].Solver, diagnoses[s].Sampled = problem.Solvers[s].Name, sampled
	}
	return diagnoses, nil
}

// twoGrids holds variances at t_0 on a grid and on its refinement. The first index is the solver, with
// EM last, and the second runs over the coordinates of each input in turn.
type twoGrids struct{ given, refined [][]float64 }

func (v twoGrids) diagnose(s int, slopes []float64, dim int) (d Diagnosis) {
	em := len(v.given) - 1
	disagreement, errs := make([]float64, len(slopes)), make([]float64, len(slopes))
	for j, slope := range slopes {
		// EM's error halves with the step. Extrapolating log v keeps the reference positive.
		reference := v.refined[em][j] * v.refined[em][j] / v.given[em][j]
		disagreement[j] = v.given[s][j]/reference - 1
		errs[j] = math.Hypot(disagreement[j], slope)
	}
	for first := 0; first < len(errs); first += dim {
		j := first + floats.MaxIdx(errs[first:first+dim])
		d.Var, d.Error, d.Slope = append(d.Var, v.given[s][j]), append(d.Error, errs[j]), append(d.Slope, slopes[j])
		d.Disagreement, d.Refinement = append(d.Disagreement, disagreement[j]), append(d.Refinement, v.given[s][j]/v.refined[s][j]-1)
	}
	return d
}

// refined returns the problem with every step halved.
func (p Problem) refined() Problem {
	grid := ou.Grid{p.Grid[0]}
	for k := 1; k < len(p.Grid); k++ {
		grid = append(grid, (p.Grid[k-1]+p.Grid[k])/2, p.Grid[k])
	}
	p.Grid = grid
	return p
}

func integrateTwice(ctx context.Context, p Problem) (v twoGrids, err error) {
	variances := func(p Problem) (bySolver [][]float64, err error) {
		results, err := Exact(ctx, p, Quadrature{})
		for _, result := range results {
			bySolver = append(bySolver, result.Vars())
		}
		return bySolver, err
	}
	if v.given, err = variances(p); err == nil {
		v.refined, err = variances(p.refined())
	}
	return v, err
}

// sampleTwice gives both grids the same noise, so that they differ by little but their step error.
func sampleTwice(ctx context.Context, p Problem, settings Sampling) (v twoGrids, err error) {
	if v.given, err = sampleVariances(ctx, p, settings, true); err == nil {
		v.refined, err = sampleVariances(ctx, p.refined(), settings, false)
	}
	return v, err
}

func sampleVariances(ctx context.Context, problem Problem, settings Sampling, paired bool) ([][]float64, error) {
	dim := problem.Score.Dim
	p, err := newPlan(problem, settings.Samples*dim)
	if err != nil {
		return nil, err
	}
	results := p.results()
	for s := range results {
		results[s].Samples = make([][]float64, len(p.Inputs))
	}
	if err := p.sample(ctx, settings, paired, results); err != nil {
		return nil, err
	}
	variances, coordinate := make([][]float64, len(results)), make([]float64, settings.Samples)
	for s, result := range results {
		for i, samples := range result.Samples {
			for j := range dim {
				for m := range coordinate {
					coordinate[m] = samples[m*dim+j]
				}
				variance := stat.Variance(coordinate, nil)
				if !(variance > 0) {
					return nil, fmt.Errorf("the %s chain collapses to a point at input %d, so its variance has no relative error", result.Solver, i)
				}
				variances[s] = append(variances[s], variance)
			}
		}
	}
	return variances, nil
}

// slopeErrors returns 1 + (s(e) − s(−e))/2 at the horizon, along each axis e of each input in turn.
func slopeErrors(ctx context.Context, problem Problem) ([]float64, error) {
	conditions, err := condition(problem.Score, problem.Inputs)
	if err != nil {
		return nil, err
	}
	d, err := newDevice(problem.Score, conditions)
	if err != nil {
		return nil, err
	}
	defer d.close()
	dim, horizon := problem.Score.Dim, problem.Grid[problem.Grid.Steps()]
	var at points
	for j := range len(conditions) * dim {
		ends := make([]float64, 2*dim)
		ends[j%dim], ends[dim+j%dim] = 1, -1
		at.add(j/dim, dim, ends...)
	}
	scores, err := d.valuesAt(ctx, horizon, at)
	if err != nil {
		return nil, err
	}
	slopes := make([]float64, len(conditions)*dim)
	for j := range slopes {
		ends := scores[2*dim*j:]
		if slopes[j] = 1 + (ends[j%dim]-ends[dim+j%dim])/2; math.IsNaN(slopes[j]) || math.IsInf(slopes[j], 0) {
			return nil, fmt.Errorf("the Score is not finite at input %d, t = %.4g", j/dim, horizon)
		}
	}
	return slopes, nil
}
