package study

import (
	"context"
	"fmt"

	"github.com/varpath/varpath/lib/oracle"
)

// Outcomes is the runs of one task under one protocol.
type Outcomes []Outcome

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
	b := lab.Budget
	settings := []any{protocol, b.Rule, b.Samples, b.Repetitions, b.PathInputs}
	outcome, err := examine(ctx, lab, "piece", subject{task, number, b.Recipe(task, number)}, settings,
		func(run Run) (Outcome, error) { return lab.measure(ctx, run, protocol) })
	if err != nil || protocol != Sampled {
		return outcome, err
	}
	if outcome.Baselines, err = lab.Baselines(ctx, task, number); err != nil {
		return Outcome{}, fmt.Errorf("the baselines of %s, run %d: %w", task.Name, number, err)
	}
	return outcome, nil
}
