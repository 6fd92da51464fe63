package study

import (
	"context"

	"github.com/varpath/varpath/lib/mechanism"
	"github.com/varpath/varpath/lib/metric"
	"github.com/varpath/varpath/lib/oracle"
	"github.com/varpath/varpath/lib/ou"
)

// CalibratedGrid returns the grid for the calibrated recipe: the study's, with twice the steps.
// With a score this good, the step error of EM and ExpInt on the study's grid would be the larger error.
func (b Budget) CalibratedGrid() (ou.Grid, error) {
	grid, err := b.Grid()
	if err != nil {
		return nil, err
	}
	return b.Schedule.Grid(2 * grid.Steps())
}

// Cure is what one calibrated network scores by the paper's protocol (D.5), in the data's units.
type Cure struct {
	// VarMSE is the endpoint variance MSE on the test inputs, for each of the budget's solvers.
	VarMSE []float64
	// Floor is what the protocol's sampling noise would give a perfect model.
	Floor float64
}

// Cure measures one run of a task with the budget's calibrated recipe, on the calibrated grid.
func (lab *Lab) Cure(ctx context.Context, task oracle.Task, number int) (Cure, error) {
	chains, err := lab.calibratedChains()
	if err != nil {
		return Cure{}, err
	}
	return cure.On(ctx, lab, Subject{task, number, lab.Budget.Calibrated}, cureSettings{chains, lab.Budget.draws()})
}

func (lab *Lab) calibratedChains() (Chains, error) {
	if lab == nil {
		return Chains{}, errNoLab
	}
	grid, err := lab.Budget.CalibratedGrid()
	return Chains{Solvers: lab.Budget.StudySolvers(), Grid: grid, Inputs: lab.Budget.sideInputs()}, err
}

type cureSettings struct {
	Chains Chains
	Draws  draws
}

var cure = Experiment[cureSettings, Cure]{"cure", 1, func(ctx context.Context, s cureSettings, run Run) (cure Cure, err error) {
	p := s.Chains.Problem(run, run.Network.Score())
	p.Inputs = run.Data.Test.X
	_, variances, err := s.Draws.repeat(ctx, p, run.Seed)
	if err != nil {
		return Cure{}, err
	}
	truth := run.Task.Vars(p.Inputs)
	cure.VarMSE = make([]float64, len(variances))
	for n, v := range variances {
		if cure.VarMSE[n], err = metric.VarianceMSE(run.Data.YScale.RestoreVar(v), truth); err != nil {
			return Cure{}, err
		}
	}
	cure.Floor, err = mechanism.MonteCarloFloor(truth, s.Draws.Repetitions, s.Draws.Samples)
	return cure, err
}}
