// Package walk holds the fast engines behind package chain. All walk the same loop over a weighted cloud of
// points, a block of inputs at a time: they differ in how the cloud starts and how it takes up noise.
package walk

import (
	"github.com/varpath/varpath/lib/mechanism"
	"github.com/varpath/varpath/lib/ou"
	"github.com/varpath/varpath/lib/solver"
)

// Plan is a checked problem, with its inputs conditioned and its steps read into tableaux.
type Plan struct {
	Score      ou.Score
	Conditions [][]float64
	Grid       ou.Grid
	// Steps[s][k] leads the solver Names[s] from t_k to t_{k−1}. Entry 0 stays at t_0.
	Names []string
	Steps [][]solver.Tableau
	// Start returns the mean and standard deviation of Y_T at an input.
	Start      func(input int) (mean, sd float64)
	Regression bool
}

// Result is what one solver gave, as in chain.Result.
type Result struct {
	Samples      [][]float64
	Paths        []mechanism.Path
	MatrixPaths  []mechanism.MatrixPath
	Trajectories [][][]float64
	Final        []Nodes
	Laws         [][]Nodes
	Sampled      bool
}

// Nodes is a law as weighted points, in no order.
type Nodes struct{ Y, Weight []float64 }

// StayAt is the step that leaves y where it is, and only evaluates the score at time t.
func StayAt(t float64) solver.Tableau {
	return solver.Tableau{Stages: []solver.Stage{{Time: t, Weights: []float64{1}}}, Weights: []float64{1, 0}}
}

// checks is the number of points at which each root of a score table is audited.
// Many inputs or many steps share the search for a narrow feature, and few must each look harder.
func (p *Plan) checks() int {
	return max(1, min(4096/(len(p.Conditions)*len(p.Grid)), 64))
}

// Matrix returns rows × columns zero values.
func Matrix[T any](rows, columns int) [][]T {
	matrix := make([][]T, rows)
	for i := range matrix {
		matrix[i] = make([]T, columns)
	}
	return matrix
}
