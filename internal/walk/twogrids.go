package walk

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/varpath/varpath/internal/device"
	"github.com/varpath/varpath/lib/solver"
)

// TwoGrids holds variances at t_0 on a grid and on its refinement, which halves every step.
// The first index is the solver, and the second runs over the coordinates of each input in turn.
type TwoGrids struct {
	Given, Refined [][]float64
	// Sampled marks the solvers that quadrature had to sample.
	Sampled []bool
}

// IntegrateTwice runs the plan and its refinement by quadrature.
func (p *Plan) IntegrateTwice(ctx context.Context, refined *Plan) (TwoGrids, error) {
	if p.Score.Dim > 1 {
		return TwoGrids{}, errors.New("quadrature needs a scalar response")
	}
	integrate := p.integrateTogether
	if slices.ContainsFunc(p.Steps, func(steps []solver.Tableau) bool { return raises(steps) || memory(steps) > 0 }) {
		integrate = p.integrateApart
	}
	onGiven, onRefined, err := integrate(ctx, refined)
	if err != nil {
		return TwoGrids{}, err
	}
	var v TwoGrids
	for s := range p.Steps {
		v.Given = append(v.Given, onGiven[s].finalVariances())
		v.Refined = append(v.Refined, onRefined[s].finalVariances())
		v.Sampled = append(v.Sampled, onGiven[s].Sampled)
	}
	return v, nil
}

// integrateTogether runs both grids in one walk of the refined one, so that they share the score's table
// and its compiled program. On a few inputs, compiling takes longer than the quadrature.
func (p *Plan) integrateTogether(ctx context.Context, refined *Plan) (onGiven, onRefined []Result, _ error) {
	both := *refined
	both.Names = slices.Concat(refined.Names, p.Names)
	both.Steps = slices.Clone(refined.Steps)
	// A step of the given grid is taken at once, and followed by one that stays where it is.
	for _, steps := range p.Steps {
		spaced := []solver.Tableau{steps[0]}
		for k, step := range steps[1:] {
			spaced = append(spaced, StayAt(p.Grid[k]), step)
		}
		both.Steps = append(both.Steps, spaced)
	}
	results, err := both.Integrate(ctx, Quadrature{Resolution: 1, MomentsOnly: true})
	if err != nil {
		return nil, nil, err
	}
	return results[len(p.Steps):], results[:len(p.Steps)], nil
}

// integrateApart is for steps that depend on their grid, and so cannot be taken on another.
func (p *Plan) integrateApart(ctx context.Context, refined *Plan) (onGiven, onRefined []Result, err error) {
	onGiven, err = p.Integrate(ctx, Quadrature{Resolution: 1})
	if err != nil {
		return nil, nil, err
	}
	onRefined, err = refined.Integrate(ctx, Quadrature{Resolution: 1})
	return onGiven, onRefined, err
}

func (r Result) finalVariances() (variances []float64) {
	for _, path := range r.Paths {
		variances = append(variances, path.Var[0])
	}
	return variances
}

// SampleTwice gives the plan and its refinement the same noise, so that they differ by little but their step error.
func (p *Plan) SampleTwice(ctx context.Context, refined *Plan, settings Sampling) (TwoGrids, error) {
	paired := settings
	paired.Paired = true
	onGiven, err := p.sampleVariances(ctx, paired)
	if err != nil {
		return TwoGrids{}, err
	}
	onRefined, err := refined.sampleVariances(ctx, settings)
	return TwoGrids{Given: onGiven, Refined: onRefined, Sampled: slices.Repeat([]bool{true}, len(p.Steps))}, err
}

func (p *Plan) sampleVariances(ctx context.Context, settings Sampling) ([][]float64, error) {
	results, err := p.Sample(ctx, settings)
	if err != nil {
		return nil, err
	}
	dim := p.Score.Dim
	variances, coordinate := make([][]float64, len(results)), make([]float64, settings.Samples)
	for s, result := range results {
		for i, samples := range result.Samples {
			for j := range dim {
				for m := range coordinate {
					coordinate[m] = samples[m*dim+j]
				}
				variance := stat.Variance(coordinate, nil)
				if !(variance > 0) {
					return nil, fmt.Errorf("the %s chain collapses to a point at input %d, so its variance has no relative error",
						p.Names[s], i)
				}
				variances[s] = append(variances[s], variance)
			}
		}
	}
	return variances, nil
}

// SlopeErrors returns 1 + (s(e) − s(−e))/2 at the horizon, along each axis e of each input in turn.
func (p *Plan) SlopeErrors(ctx context.Context) ([]float64, error) {
	d, err := device.New(p.Score, p.Conditions)
	if err != nil {
		return nil, err
	}
	defer d.Close()
	dim, horizon := p.Score.Dim, p.Grid[p.Grid.Steps()]
	slopes := make([]float64, len(p.Conditions)*dim)
	var at device.Points
	for j := range slopes {
		ends := make([]float64, 2*dim)
		ends[j%dim] = 1
		ends[dim+j%dim] = -1
		at.Add(j/dim, dim, ends...)
	}
	scores, err := d.Values(ctx, horizon, at)
	if err != nil {
		return nil, err
	}
	for j := range slopes {
		ends := scores[2*dim*j:]
		slopes[j] = 1 + (ends[j%dim]-ends[dim+j%dim])/2
		if math.IsNaN(slopes[j]) || math.IsInf(slopes[j], 0) {
			return nil, fmt.Errorf("the Score is not finite at input %d, t = %.4g", j/dim, horizon)
		}
	}
	return slopes, nil
}
