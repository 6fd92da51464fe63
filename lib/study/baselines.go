package study

import (
	"context"

	"github.com/varpath/varpath/lib/baseline"
	"github.com/varpath/varpath/lib/dataset"
	"github.com/varpath/varpath/lib/metric"
	"github.com/varpath/varpath/lib/oracle"
)

// Model is a baseline's name and its scores on a test set.
type Model struct {
	Name   string
	Scores metric.Scores
	// VarMSE is the mean squared error of its variances by the solvers' protocol, in the data's units.
	VarMSE float64
}

// Baselines trains the budget's baselines on the data of a run, and scores them on its test set.
func (lab *Lab) Baselines(ctx context.Context, task oracle.Task, number int) ([]Model, error) {
	b := lab.Budget
	if err := b.checkSampling(); err != nil {
		return nil, err
	}
	models := make([]Model, len(b.Baselines))
	for i, recipe := range b.Baselines {
		recipe.Seed = uint64(number)
		var err error
		models[i], err = Remember(ctx, lab, "baseline scores", []any{task, trainingVersion, b.Sizes, recipe, b.Samples, b.Repetitions},
			func() (Model, error) { return lab.scoreBaseline(ctx, task, recipe) })
		if err != nil {
			return nil, err
		}
	}
	return models, nil
}

func (lab *Lab) scoreBaseline(ctx context.Context, task oracle.Task, recipe baseline.Recipe) (Model, error) {
	b := lab.Budget
	data, err := task.Draw(b.Sizes, recipe.Seed)
	if err != nil {
		return Model{}, err
	}
	trained, err := lab.TrainBaseline(ctx, data, recipe)
	if err != nil {
		return Model{}, err
	}
	samples, err := trained.Sample(ctx, data.Test.X, b.Samples*b.Repetitions, recipe.Seed)
	if err != nil {
		return Model{}, err
	}
	variances := make([]float64, len(samples))
	for i := range samples {
		variances[i], samples[i] = b.repeatedVar(samples[i]), samples[i][:b.Samples]
	}
	model := Model{Name: recipe.Name()}
	if model.Scores, err = metric.Score(samples, dataset.Column(data.Test.Y, 0)); err != nil {
		return Model{}, err
	}
	model.VarMSE, err = metric.VarianceMSE(variances, task.Vars(data.Test.X))
	return model, err
}
