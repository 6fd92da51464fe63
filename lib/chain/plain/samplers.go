package plain

import (
	"cmp"
	"math"

	"github.com/varpath/varpath/lib/ou"
	"github.com/varpath/varpath/lib/solver"
)

// otherSampler is Algorithm1 for the samplers that the paper does not have: those that use earlier steps,
// and those that add noise before a step.
func otherSampler(s solver.Field, method solver.Solver, grid ou.Grid, normal func() float64) ([]float64, error) {
	if _, err := method.Tableaux(grid); err != nil {
		return nil, err
	}
	K := grid.Steps()
	y := make([]float64, K+1)
	y[K] = normal()
	var past []solver.Point // the latest first
	for k := K; k >= 1; k-- {
		t, next := grid[k], grid[k-1]
		if method.Raise != nil {
			t = method.Raise(t, K)
			noisier := ou.Perturb(t-grid[k], y[k], cmp.Or(method.RaiseNoise, 1)*normal())
			y[k-1] = method.Step(s, t, next, noisier)
		} else {
			step := method.Multistep
			if k == 1 && method.Last != nil {
				step = method.Last
			}
			y[k-1] = step(s, t, next, y[k], past)
			start := solver.Point{T: t, Y: y[k], Score: s(t, y[k])}
			kept := past[:min(len(past), method.Memory-1)]
			past = append([]solver.Point{start}, kept...)
		}
		if method.Noise != nil {
			sigma := math.Sqrt(method.Noise(t, next))
			y[k-1] += sigma * normal()
		}
	}
	return y, finite(y)
}
