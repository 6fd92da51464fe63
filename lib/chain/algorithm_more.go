package chain

import (
	"math"

	"github.com/varpath/varpath/lib/ou"
	"github.com/varpath/varpath/lib/solver"
)

// withPastOrRaise is Algorithm1 for the samplers that the paper does not have.
func withPastOrRaise(s solver.Field, method solver.Solver, grid ou.Grid, normal func() float64) ([]float64, error) {
	if _, err := method.Tableaux(grid); err != nil {
		return nil, err
	}
	K := grid.Steps()
	y := make([]float64, K+1)
	y[K] = normal()
	var past []solver.Point
	for k := K; k >= 1; k-- {
		t, next := grid[k], grid[k-1]
		if method.Raise != nil {
			t = method.Raise(t, K)
			y[k-1] = method.Step(s, t, next, ou.Perturb(t-grid[k], y[k], normal()))
		} else {
			y[k-1] = method.Multistep(s, t, next, y[k], past)
			past = append([]solver.Point{{T: t, Y: y[k], Score: s(t, y[k])}}, past[:min(len(past), method.Memory-1)]...)
		}
		if method.Noise != nil {
			y[k-1] += math.Sqrt(method.Noise(t, next)) * normal()
		}
	}
	return y, finite(y)
}
