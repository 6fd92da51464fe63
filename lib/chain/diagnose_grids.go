package chain

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/varpath/varpath/internal/device"
	"github.com/varpath/varpath/internal/walk"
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
	if problem.oneStep("") != nil {
		return integrateApart(ctx, problem)
	}
	given, err := problem.plan(0)
	if err != nil {
		return v, err
	}
	p, err := problem.refined().plan(48 * len(problem.Grid))
	if err != nil {
		return v, err
	}
	// A step of the given grid is taken at once, and followed by one that stays where it is.
	for _, steps := range given.Steps {
		spaced := []solver.Tableau{steps[0]}
		for k, step := range steps[1:] {
			spaced = append(spaced, walk.StayAt(given.Grid[k]), step)
		}
		p.Steps = append(p.Steps, spaced)
	}
	p.Names = slices.Repeat(p.Names, 2)
	results, err := p.Integrate(ctx, walk.Quadrature{Resolution: 1, MomentsOnly: true})
	var all [][]float64
	for _, result := range results {
		all = append(all, Result{Paths: result.Paths}.Vars())
	}
	return twoGrids{refined: all[:len(all)/2], given: all[len(all)/2:]}, err
}

// integrateApart is for steps that depend on their grid, and so cannot be taken on another.
func integrateApart(ctx context.Context, p Problem) (v twoGrids, err error) {
	given, err := Exact(ctx, p, Quadrature{})
	if err != nil {
		return v, err
	}
	refined, err := Exact(ctx, p.refined(), Quadrature{})
	for s := range refined {
		v.given, v.refined = append(v.given, given[s].Vars()), append(v.refined, refined[s].Vars())
		v.sampled = append(v.sampled, given[s].Sampled)
	}
	return v, err
}

// sampleTwice gives both grids the same noise, so that they differ by little but their step error.
func sampleTwice(ctx context.Context, p Problem, settings Sampling) (v twoGrids, err error) {
	paired := settings.engine()
	paired.Paired = true
	if v.given, err = sampleVariances(ctx, p, paired); err == nil {
		v.refined, err = sampleVariances(ctx, p.refined(), settings.engine())
	}
	return v, err
}

func sampleVariances(ctx context.Context, p Problem, settings walk.Sampling) ([][]float64, error) {
	results, err := simulate(ctx, p, settings)
	dim := p.Score.Dim
	variances := walk.Matrix[float64](len(results), len(p.Inputs)*dim)
	for s, result := range results {
		for j := range dim {
			for i, variance := range result.Coordinate(j).Vars() {
				if variances[s][i*dim+j] = variance; !(variance > 0) {
					return nil, fmt.Errorf("the %s chain collapses to a point at input %d, so its variance has no relative error",
						result.Solver, i)
				}
			}
		}
	}
	return variances, err
}

// slopeErrors returns 1 + (s(e) − s(−e))/2 at the horizon, along each axis e of each input in turn.
func slopeErrors(ctx context.Context, p Problem) ([]float64, error) {
	conditions, err := device.Condition(p.Score, p.Inputs)
	if err != nil {
		return nil, err
	}
	d, err := device.New(p.Score, conditions)
	if err != nil {
		return nil, err
	}
	defer d.Close()
	dim, horizon := p.Score.Dim, p.Grid[p.Grid.Steps()]
	slopes := make([]float64, len(p.Inputs)*dim)
	var at device.Points
	for j := range slopes {
		ends := make([]float64, 2*dim)
		ends[j%dim], ends[dim+j%dim] = 1, -1
		at.Add(j/dim, dim, ends...)
	}
	scores, err := d.Values(ctx, horizon, at)
	if err != nil {
		return nil, err
	}
	for j := range slopes {
		ends := scores[2*dim*j:]
		if slopes[j] = 1 + (ends[j%dim]-ends[dim+j%dim])/2; math.IsNaN(slopes[j]) || math.IsInf(slopes[j], 0) {
			return nil, fmt.Errorf("the Score is not finite at input %d, t = %.4g", j/dim, horizon)
		}
	}
	return slopes, nil
}
