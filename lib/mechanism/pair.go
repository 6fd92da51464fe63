package mechanism

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/varpath/varpath/internal/kernel"
	"github.com/varpath/varpath/lib/ou"
	"github.com/varpath/varpath/lib/solver"
)

// Pair is two chains at one input that differ in their score alone. Both start from N(0, 1).
type Pair struct {
	Learned, True solver.Field
	Solver        solver.Solver
	Grid          ou.Grid
	// Resolution multiplies the number of nodes, from 0.25 to 16. The default is 1.
	Resolution float64
}

// Steps walks the oracle chain down the grid, and records where each score takes its nodes, for [Attribute].
func (p Pair) Steps() ([]kernel.Step, error) {
	if p.Learned == nil || p.True == nil || p.Solver.Step == nil {
		return nil, errors.New("a pair needs two scores and a solver with a Step: chain.Attribute takes multistep solvers too")
	}
	resolution := cmp.Or(p.Resolution, 1)
	if !(resolution >= 0.25 && resolution <= 16) {
		return nil, fmt.Errorf("the setting Resolution = %g must be from 0.25 to 16", resolution)
	}
	if err := p.Grid.Validate(); err != nil {
		return nil, err
	}
	descent := kernel.NewDescent(0, 1, p.Solver.Noise != nil, resolution)
	for k := p.Grid.Steps(); k >= 1; k-- {
		t, next, noise := p.Grid[k], p.Grid[k-1], 0.0
		if p.Solver.Raise != nil {
			t = p.Solver.Raise(t, p.Grid.Steps())
			factor := cmp.Or(p.Solver.RaiseNoise, 1)
			if err := descent.Raise(ou.Decay(t-p.Grid[k]), factor*factor*ou.NoiseVar(t-p.Grid[k])); err != nil {
				return nil, err
			}
		}
		if p.Solver.Noise != nil {
			noise = p.Solver.Noise(t, next)
		}
		learned, truth := make([]float64, len(descent.Y)), make([]float64, len(descent.Y))
		for j, y := range descent.Y {
			learned[j] = p.Solver.Step(p.Learned, t, next, y)
			truth[j] = p.Solver.Step(p.True, t, next, y)
		}
		if err := descent.Step(p.Grid[k], learned, truth, noise); err != nil {
			return nil, err
		}
	}
	return descent.Finish(p.Grid[0]), nil
}
