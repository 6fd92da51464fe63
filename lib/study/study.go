package study

import (
	"context"
	"fmt"

	"github.com/varpath/varpath/lib/metric"
	"github.com/varpath/varpath/lib/oracle"
)

// Outcomes is the runs of one task under one protocol.
type Outcomes []Outcome

// Spread returns the mean and standard deviation over the runs of a value taken from each.
// The values of an outcome are finite, and with no runs the spread is zero.
func (runs Outcomes) Spread(value func(Outcome) float64) metric.Spread {
	values := make([]float64, len(runs))
	for i, run := range runs {
		values[i] = value(run)
	}
	spread, _ := metric.MeanSD(values)
	return spread
}

// Study returns the outcome of every run of a task, and trains and measures whatever is not stored.
func (lab *Lab) Study(ctx context.Context, task oracle.Task, protocol Protocol) (Outcomes, error) {
	if lab.Budget.Runs < 1 {
		return nil, fmt.Errorf("the budget's Runs = %d must be at least 1", lab.Budget.Runs)
	}
	runs := make(Outcomes, lab.Budget.Runs)
	for i := range runs {
		var err error
		if runs[i], err = lab.Piece(ctx, task, i+1, protocol); err != nil {
			return nil, err
		}
	}
	return runs, nil
}

// Piece does one run of the study and returns its outcome. Pieces are independent and resumable,
// so many processes can fill one store.
func (lab *Lab) Piece(ctx context.Context, task oracle.Task, number int, protocol Protocol) (Outcome, error) {
	// The settings decide the outcome, so a stored one is found without drawing data or reading a network.
	b := lab.Budget
	parts := []any{task, number, protocol, trainingVersion, b.Sizes, b.Recipe(task, number), b.Rule, b.Samples, b.Repetitions, b.PathInputs}
	outcome, err := Remember(ctx, lab, "piece", parts, func() (Outcome, error) {
		run, err := lab.Run(ctx, task, number)
		if err != nil {
			return Outcome{}, err
		}
		return lab.measure(ctx, run, protocol)
	})
	if err == nil && protocol == Sampled {
		outcome.Baselines, err = lab.Baselines(ctx, task, number)
	}
	if err != nil {
		return Outcome{}, fmt.Errorf("%s, run %d: %w", task.Name, number, err)
	}
	return outcome, nil
}
