package chain

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/varpath/varpath/lib/ou"
	"github.com/varpath/varpath/lib/solver"
)

// refined returns the problem with every step halved.
func (p Problem) refined() Problem {
	grid := ou.Grid{p.Grid[0]}
	for k := 1; k < len(p.Grid); k++ {
		grid = append(grid, (p.Grid[k-1]+p.Grid[k])/2, p.Grid[k])
	}
	p.Grid = grid
	return p
}

// integrateTwice runs both grids in one walk of the refined one, so that they share the score's table
// and its compiled program. On a few inputs, compiling takes longer than the quadrature.
func integrateTwice(ctx context.Context, problem Problem) (v twoGrids, err error) {
	if problem.Score.Dim > 1 {
		return v, errors.New("quadrature needs a scalar response")
	}
	given, err := newPlan(problem, 2)
	if err != nil {
		return v, err
	}
	p, err := newPlan(problem.refined(), 2)
	if err != nil {
		return v, err
	}
	// A step of the given grid is taken at once, and followed by one that stays where it is.
	for _, steps := range given.steps {
		spaced := []solver.Tableau{steps[0]}
		for k, step := range steps[1:] {
			spaced = append(spaced, stayAt(given.Grid[k]), step)
		}
		p.steps = append(p.steps, spaced)
	}
	p.Solvers = slices.Repeat(p.Solvers, 2)
	all, slopes := table2D[float64](len(p.Solvers), len(p.Inputs)), make([]float64, len(p.Inputs))
	err = p.walk(ctx, "diagnosis", lawNodes, func(d *device, b block) (method, []*track) {
		q := &integrator{mover: &tableMover{table: newTable(d, b, exactTolerance)}, plan: p, device: d, block: b, resolution: 1}
		return endpoints{q, all, slopes}, q.begin()
	})
	return twoGrids{refined: all[:len(all)/2], given: all[len(all)/2:], slopes: slopes}, err
}

// endpoints is quadrature that records only the two ends of the chain, and so needs no derivative.
type endpoints struct {
	*integrator
	variances [][]float64
	slopes    []float64
}

func (e endpoints) record(ctx context.Context, k int, tracks []*track) error {
	if k == e.plan.Grid.Steps() {
		slopes, err := slopeErrors(ctx, e.device, e.block, e.plan.Grid[k])
		copy(e.slopes[e.block.first:], slopes)
		return err
	}
	for s := 0; k == 0 && s < len(e.variances); s++ {
		for i := range e.block.size {
			_, fine := tracks[2*s].clouds[i].moments()
			_, coarse := tracks[2*s+1].clouds[i].moments()
			if !(math.Abs(fine-coarse) < worstError*fine) {
				return errors.New("quadrature cannot resolve the chain")
			}
			e.variances[s][e.block.first+i] = fine
		}
	}
	return nil
}

// sampleTwice gives both grids the same noise, so that they differ by little but their step error.
func sampleTwice(ctx context.Context, p Problem, settings Sampling) (v twoGrids, err error) {
	if v.given, err = sampleVariances(ctx, p, settings, true); err == nil {
		v.refined, err = sampleVariances(ctx, p.refined(), settings, false)
	}
	if err != nil {
		return v, err
	}
	conditions, err := condition(p.Score, p.Inputs)
	if err != nil {
		return v, err
	}
	d, err := newDevice(p.Score, conditions)
	if err != nil {
		return v, err
	}
	defer d.close()
	v.slopes, err = slopeErrors(ctx, d, block{0, len(conditions)}, p.Grid[p.Grid.Steps()])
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
func slopeErrors(ctx context.Context, d *device, b block, horizon float64) ([]float64, error) {
	dim := d.score.Dim
	slopes := make([]float64, b.size*dim)
	var at points
	for j := range slopes {
		ends := make([]float64, 2*dim)
		ends[j%dim], ends[dim+j%dim] = 1, -1
		at.add(b.first+j/dim, dim, ends...)
	}
	scores, err := d.valuesAt(ctx, horizon, at)
	if err != nil {
		return nil, err
	}
	for j := range slopes {
		ends := scores[2*dim*j:]
		if slopes[j] = 1 + (ends[j%dim]-ends[dim+j%dim])/2; math.IsNaN(slopes[j]) || math.IsInf(slopes[j], 0) {
			return nil, fmt.Errorf("the Score is not finite at input %d, t = %.4g", b.first+j/dim, horizon)
		}
	}
	return slopes, nil
}
