// Package walk holds the fast engines behind package chain. All walk the same loop over a weighted cloud of
// points, a block of inputs at a time: they differ in how the cloud starts and how it takes up noise.
package walk

import (
	"github.com/varpath/varpath/internal/device"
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
	Start func(input int) (mean, sd float64)
	// Offset, if it is set, is added to each coordinate of the samples' start.
	Offset     func(input, coordinate int) float64
	Regression bool
}

// NewPlan conditions the inputs and reads the steps. The caller sets the start.
func NewPlan(score ou.Score, inputs [][]float64, solvers []solver.Solver, grid ou.Grid) (*Plan, error) {
	conditions, err := device.Condition(score, inputs)
	if err != nil {
		return nil, err
	}
	plan := &Plan{Score: score, Conditions: conditions, Grid: grid}
	for _, method := range solvers {
		steps, err := method.Tableaux(grid)
		if err != nil {
			return nil, err
		}
		steps[0] = StayAt(grid[0])
		plan.Names = append(plan.Names, method.Name)
		plan.Steps = append(plan.Steps, steps)
	}
	return plan, nil
}

// Result is what one solver gave, as in chain.Result.
type Result struct {
	Samples      [][]float64
	Paths        []mechanism.Path
	MatrixPaths  []mechanism.MatrixPath
	Trajectories [][][]float64
	Final        []Nodes
	Laws         [][]Nodes
	Restarts     []Moments
	// Attributions are indexed by the coordinate, and then the input.
	Attributions [][]mechanism.Attribution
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
