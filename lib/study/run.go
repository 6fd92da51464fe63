package study

import (
	"context"
	"fmt"

	"github.com/varpath/varpath/lib/chain"
	"github.com/varpath/varpath/lib/dataset"
	"github.com/varpath/varpath/lib/oracle"
	"github.com/varpath/varpath/lib/scorenet"
	"github.com/varpath/varpath/lib/solver"
)

// Run is one independent piece of the study: a draw of a task's data, and a network trained on it.
type Run struct {
	Task oracle.Task
	// Number counts from 1, and is the run's seed.
	Number  int
	Data    dataset.Splits
	Network *scorenet.Network
}

// Run returns a run of a task, with the budget's network.
func (lab *Lab) Run(ctx context.Context, task oracle.Task, number int) (Run, error) {
	return lab.RunWith(ctx, task, number, lab.Budget.Recipe(task, number))
}

// RunWith is Run with any recipe. The run's number replaces the recipe's Seed.
func (lab *Lab) RunWith(ctx context.Context, task oracle.Task, number int, recipe scorenet.Recipe) (Run, error) {
	recipe.Seed = uint64(number)
	return lab.run(ctx, task, number, recipe, lab.Train)
}

// WithoutDropout returns a lab on the same store whose score networks have no dropout.
func (lab *Lab) WithoutDropout() *Lab {
	other := *lab
	other.Budget.Network.Dropout, other.Budget.XsinxNetwork.Dropout = 0, 0
	return &other
}

func (lab *Lab) run(ctx context.Context, task oracle.Task, number int, recipe scorenet.Recipe,
	obtain func(context.Context, dataset.Splits, scorenet.Recipe) (*scorenet.Network, error),
) (run Run, err error) {
	if number < 1 {
		return Run{}, fmt.Errorf("runs count from 1, so there is no run %d", number)
	}
	run = Run{Task: task, Number: number}
	if run.Data, err = task.Draw(lab.Budget.Sizes, uint64(number)); err != nil {
		return Run{}, err
	}
	run.Network, err = obtain(ctx, run.Data, recipe)
	return run, err
}

// Problem returns the run's network with the paper's three solvers, on the budget's grid.
func (lab *Lab) Problem(run Run, inputs [][]float64) (chain.Problem, error) {
	grid, err := lab.Budget.Grid()
	return chain.Problem{Score: run.Network.Score(), Solvers: solver.Paper(), Grid: grid, Inputs: inputs}, err
}

// relativeErrors returns v/σ²(x) − 1 for standardized variances v at some inputs.
func (r Run) relativeErrors(inputs [][]float64, variances []float64) []float64 {
	errs := r.Data.YScale.RestoreVar(variances)
	for i, truth := range r.Task.Vars(inputs) {
		errs[i] = errs[i]/truth - 1
	}
	return errs
}
