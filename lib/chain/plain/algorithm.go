// Package plain holds the paper's Algorithms 1 and 2 as plain loops over one sample at a time.
//
// They need no XLA, so they also run in a browser. The tests hold the fast engines of package chain to them.
package plain

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/varpath/varpath/lib/dataset"
	"github.com/varpath/varpath/lib/ou"
	"github.com/varpath/varpath/lib/solver"
)

// Algorithm1 is the paper's sampler at one input, for one sample. It returns y at every time of the grid,
// so the sample is entry 0. The function normal draws from N(0, 1).
func Algorithm1(s solver.Field, method solver.Solver, grid ou.Grid, normal func() float64) ([]float64, error) {
	if s == nil || normal == nil {
		return nil, errors.New("algorithm 1 needs a score and random numbers")
	}
	if err := grid.Validate(); err != nil {
		return nil, err
	}
	if method.Multistep != nil || method.Raise != nil {
		return otherSampler(s, method, grid, normal)
	}
	if method.Step == nil {
		return nil, errors.New("algorithm 1 needs a solver with a Step")
	}

	K := grid.Steps()
	y := make([]float64, K+1)
	y[K] = normal()
	for k := K; k >= 1; k-- {
		t, next := grid[k], grid[k-1]
		y[k-1] = method.Step(s, t, next, y[k])
		if method.Noise != nil {
			sigma := math.Sqrt(method.Noise(t, next))
			y[k-1] += sigma * normal()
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
	y := make([]float64, len(trajectories))
	score := make([]float64, len(trajectories))
	for k, t := range grid {
		for m, trajectory := range trajectories {
			if len(trajectory) != len(grid) {
				return nil, nil, nil, errors.New("a trajectory needs one value for each time of the grid")
			}
			y[m] = trajectory[k]
			score[m] = s(t, y[m])
		}
		v = append(v, stat.Variance(y, nil))
		u = append(u, stat.Variance(score, nil))
		c = append(c, stat.Covariance(y, score, nil))
	}
	return v, u, c, finite(slices.Concat(v, u, c))
}

// finite reports a chain that has left the finite numbers.
func finite(values []float64) error {
	if err := dataset.CheckRow(values, len(values)); err != nil {
		return fmt.Errorf("the chain diverged: %w", err)
	}
	return nil
}
