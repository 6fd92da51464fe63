package study

import (
	"cmp"
	"context"
	"fmt"

	"github.com/varpath/varpath/internal/measure"
	"github.com/varpath/varpath/internal/overall"
	"github.com/varpath/varpath/lib/oracle"
)

// Study returns the outcome of every run of a task, and trains and measures whatever is not stored.
func (lab *Lab) Study(ctx context.Context, task oracle.Task, protocol Protocol) ([]Outcome, error) {
	if lab == nil {
		return nil, errNoLab
	}
	if lab.Budget.Runs < 1 {
		return nil, fmt.Errorf("the budget's Runs = %d must be at least 1", lab.Budget.Runs)
	}
	runs := make([]Outcome, lab.Budget.Runs)
	ctx, eachRun := overall.Each(ctx, overall.Runs, runs)
	for i := range eachRun {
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
	if lab == nil {
		return Outcome{}, errNoLab
	}
	b := lab.Budget
	chains, err := b.Chains()
	if err := cmp.Or(err, measure.CheckScalar(task)); err != nil {
		return Outcome{}, err
	}
	if protocol == Exact {
		return exactPiece.On(ctx, lab, b.Subject(task, number), chains)
	}
	return lab.withBaselines(ctx, b.Subject(task, number), sampledSettings{Chains: chains, Draws: b.draws()})
}

// Endpoint is [Lab.Piece] under the Sampled protocol, for a figure that shows only what the network predicts. It takes less than
// half the time, and of each solver's findings it is sure to set only Scores, Var, HighRatio and Panel.
func (lab *Lab) Endpoint(ctx context.Context, task oracle.Task, number int) (Outcome, error) {
	if lab == nil {
		return Outcome{}, errNoLab
	}
	chains, err := lab.Budget.Chains()
	if err := cmp.Or(err, measure.CheckScalar(task)); err != nil {
		return Outcome{}, err
	}
	// A whole piece serves if it is stored, and this part is never stored in its place.
	part := sampledPiece
	part.Measure = func(ctx context.Context, s sampledSettings, run Run) (Outcome, error) {
		o, err := measureEndpoint(ctx, s, run)
		return o, cmp.Or(err, errPartial)
	}
	return part.On(ctx, lab, lab.Budget.Subject(task, number), sampledSettings{Chains: chains, Draws: lab.Budget.draws()})
}

func (lab *Lab) withBaselines(ctx context.Context, s Subject, settings sampledSettings) (Outcome, error) {
	outcome, err := sampledPiece.On(ctx, lab, s, settings)
	if err != nil {
		return Outcome{}, err
	}
	if outcome.Baselines, err = lab.Baselines(ctx, s.Task, s.Number); err != nil {
		return Outcome{}, fmt.Errorf("the baselines of %w", err)
	}
	return outcome, nil
}
