package chain

import (
	"github.com/varpath/varpath/lib/chain/plain"
	"github.com/varpath/varpath/lib/ou"
	"github.com/varpath/varpath/lib/solver"
)

// Algorithm1 is the paper's sampler for one sample. The loop stands in [plain.Algorithm1], which needs no XLA.
func Algorithm1(s solver.Field, method solver.Solver, grid ou.Grid, normal func() float64) ([]float64, error) {
	return plain.Algorithm1(s, method, grid, normal)
}

// Algorithm2 takes the moments of trajectories at every time. The loop stands in [plain.Algorithm2].
func Algorithm2(s solver.Field, grid ou.Grid, trajectories [][]float64) (v, u, c []float64, err error) {
	return plain.Algorithm2(s, grid, trajectories)
}
