package study

import (
	"cmp"
	"context"

	"github.com/varpath/varpath/internal/measure"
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
	if lab == nil {
		return nil, errNoLab
	}
	b := lab.Budget
	if err := cmp.Or(b.draws().Check(), measure.CheckScalar(task)); err != nil {
		return nil, err
	}
	models := make([]Model, len(b.Baselines))
	for i, recipe := range b.Baselines {
		var err error
		if models[i], err = baselineScores.On(ctx, lab, Subject{Task: task, Number: number},
			baselineSettings{recipe, b.draws()}); err != nil {
			return nil, err
		}
	}
	return models, nil
}

type baselineSettings struct {
	Recipe baseline.Recipe
	Draws  measure.Draws
}

// Only the scores are shipped, because a baseline is seldom read and its network is large.
var baselineScores = Experiment[baselineSettings, Model]{Name: "baseline scores", Version: 1, record: true, Measure: scoreBaseline}

func scoreBaseline(ctx context.Context, s baselineSettings, run Run) (Model, error) {
	s.Recipe.Seed = run.Seed
	trained, err := shared(ctx).TrainBaseline(ctx, run.Data, s.Recipe)
	if err != nil {
		return Model{}, err
	}
	test := run.Data.Test
	samples, err := trained.Sample(ctx, test.X, s.Draws.Total(), run.Seed)
	if err != nil {
		return Model{}, err
	}
	variances := make([]float64, len(samples))
	for i := range samples {
		variances[i], samples[i] = s.Draws.RepeatedVar(samples[i]), samples[i][:s.Draws.Samples]
	}
	model := Model{Name: s.Recipe.Name()}
	if model.Scores, err = metric.Score(samples, dataset.Column(test.Y, 0)); err != nil {
		return Model{}, err
	}
	model.VarMSE, err = metric.VarianceMSE(variances, run.Task.Vars(test.X))
	return model, err
}
