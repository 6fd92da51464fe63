package chain

import (
	"errors"
	"math"

	"gonum.org/v1/gonum/stat"

	"github.com/varpath/varpath/lib/ou"
	"github.com/varpath/varpath/lib/solver"
)

// Algorithm1 is the paper's sampler at one input, for one sample. It returns y at every time of the grid,
// so the sample is entry 0. The function normal draws from N(0, 1).
func Algorithm1(s solver.Field, method solver.Solver, grid ou.Grid, normal func() float64) ([]float64, error) {
	if s != nil && normal != nil && (method.Multistep != nil || method.Raise != nil) {
		return withPastOrRaise(s, method, grid, normal)
	}
	if s == nil || method.Step == nil || normal == nil || grid.Validate() != nil {
		return nil, errors.Join(errors.New("algorithm 1 needs a score, a solver with a Step, a grid and random numbers"), grid.Validate())
	}
	K := grid.Steps()
	y := make([]float64, K+1)
	y[K] = normal()
	for k := K; k >= 1; k-- {
		t, next := grid[k], grid[k-1]
		y[k-1] = method.Step(s, t, next, y[k])
		if method.Noise != nil {
			y[k-1] += math.Sqrt(method.Noise(t, next)) * normal()
		}
	}
	return y, finite(y)
}

// Algorithm2 summarizes one input's trajectories from [Algorithm1]. For every time of the grid it returns
// v = Var(Y), u = Var(s) and c = Cov(Y, s).
func Algorithm2(s solver.Field, grid ou.Grid, trajectories [][]float64) (v, u, c []float64, err error) {
	if s == nil || len(trajectories) < 2 {
		return nil, nil, nil, errors.New("algorithm 2 needs a score and at least two trajectories")
	}
	for k, t := range grid {
		var y, g []float64
		for _, trajectory := range trajectories {
			if len(trajectory) != len(grid) {
				return nil, nil, nil, errors.New("a trajectory needs one value for each time of the grid")
			}
			y, g = append(y, trajectory[k]), append(g, s(t, trajectory[k]))
		}
		v, u, c = append(v, stat.Variance(y, nil)), append(u, stat.Variance(g, nil)), append(c, stat.Covariance(y, g, nil))
	}
	return v, u, c, finite(v, u, c)
}
