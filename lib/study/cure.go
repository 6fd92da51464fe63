package study

import (
	"context"

	"github.com/varpath/varpath/lib/chain"
	"github.com/varpath/varpath/lib/mechanism"
	"github.com/varpath/varpath/lib/metric"
	"github.com/varpath/varpath/lib/oracle"
	"github.com/varpath/varpath/lib/ou"
	"github.com/varpath/varpath/lib/solver"
)

// CalibratedGrid returns the grid for the calibrated recipe: the study's, with twice the steps.
// With a score this good, the step error of EM and ExpInt on the study's grid would be the larger error.
func (b Budget) CalibratedGrid() (ou.Grid, error) {
	grid, err := b.Grid()
	if err != nil {
		return nil, err
	}
	return ou.Schedule{}.Grid(2 * grid.Steps())
}

// Cure is what one calibrated network scores by the paper's protocol (D.5), in the data's units.
type Cure struct {
	// VarMSE is the endpoint variance MSE on the test inputs, for each solver of solver.Paper.
	VarMSE []float64
	// Floor is what the protocol's sampling noise would give a perfect model.
	Floor float64
}

// Cure measures one run of a task with the budget's calibrated recipe, on the calibrated grid.
func (lab *Lab) Cure(ctx context.Context, task oracle.Task, number int) (Cure, error) {
	b := lab.Budget
	grid, err := b.CalibratedGrid()
	if err != nil {
		return Cure{}, err
	}
	settings := []any{grid, solver.Paper(), b.Samples, b.Repetitions}
	return examine(ctx, lab, "cure", subject{task, number, b.Calibrated}, settings, func(run Run) (cure Cure, err error) {
		p := chain.Problem{Score: run.Network.Score(), Solvers: solver.Paper(), Grid: grid, Inputs: run.Data.Test.X}
		variances, err := lab.EndpointVars(ctx, p, uint64(number))
		if err != nil {
			return Cure{}, err
		}
		truth := task.Vars(p.Inputs)
		cure.VarMSE = make([]float64, len(variances))
		for s, v := range variances {
			if cure.VarMSE[s], err = metric.VarianceMSE(run.Data.YScale.RestoreVar(v), truth); err != nil {
				return Cure{}, err
			}
		}
		cure.Floor, err = mechanism.MonteCarloFloor(truth, b.Repetitions, b.Samples)
		return cure, err
	})
}
