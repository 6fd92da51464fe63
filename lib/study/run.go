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
	return lab.run(ctx, task, number, lab.Budget.Recipe(task, number), lab.Train)
}

// RunWithoutDropout is Run with the dropout taken out of the recipe and nothing else changed.
func (lab *Lab) RunWithoutDropout(ctx context.Context, task oracle.Task, number int) (Run, error) {
	return lab.WithoutDropout().Run(ctx, task, number)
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
