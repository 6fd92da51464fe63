package study

import (
	"context"
	"fmt"

	"github.com/varpath/varpath/lib/chain"
	"github.com/varpath/varpath/lib/dataset"
	"github.com/varpath/varpath/lib/metric"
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
	recipe := lab.Budget.Recipe(task, number)
	recipe.Dropout = 0
	return lab.run(ctx, task, number, recipe, lab.Train)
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

// Model is a baseline's name and its scores on a test set.
type Model struct {
	Name   string
	Scores metric.Scores
	// VarMSE is the mean squared error of its samples' variances, in the data's units.
	VarMSE float64
}

// Baselines trains the budget's baselines on a run's data, and scores them on its test set.
func (lab *Lab) Baselines(ctx context.Context, run Run) ([]Model, error) {
	var models []Model
	for _, recipe := range lab.Budget.Baselines {
		recipe.Seed = uint64(run.Number)
		trained, err := lab.TrainBaseline(ctx, run.Data, recipe)
		if err != nil {
			return nil, err
		}
		test, budget := run.Data.Test, lab.Budget
		parts := []any{trained, run.Task, run.Number, budget.Sizes, budget.Samples, budget.Repetitions}
		model, err := Remember(ctx, lab, "baseline scores", parts, func() (model Model, err error) {
			samples, err := trained.Sample(ctx, test.X, budget.Samples, recipe.Seed)
			if err != nil {
				return Model{}, err
			}
			model.Name = recipe.Name()
			if model.Scores, err = metric.Score(samples, dataset.Column(test.Y, 0)); err != nil {
				return Model{}, err
			}
			_, variances, err := metric.Moments(samples)
			if err != nil {
				return Model{}, err
			}
			model.VarMSE, err = metric.VarianceMSE(variances, run.Task.Vars(test.X))
			return model, err
		})
		if err != nil {
			return nil, err
		}
		models = append(models, model)
	}
	return models, nil
}
