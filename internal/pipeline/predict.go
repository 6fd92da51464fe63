package pipeline

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/varpath/varpath/internal/seed"
	"github.com/varpath/varpath/lib/chain"
	"github.com/varpath/varpath/lib/dataset"
	"github.com/varpath/varpath/lib/progress"
)

// Prediction holds each target's law and samples at one row.
type Prediction struct {
	Laws    []Law
	Samples [][]float64
}

// Rows are predicted in batches of at most so many rows, and so many samples.
const batchRows, batchSamples = 1_024, 1 << 21

// Predict hands use the prediction at each row, in order.
func (m *Model) Predict(ctx context.Context, rows Rows, solving Solving, use func(Prediction) error) error {
	if err := m.checkSteps(ctx, rows, solving); err != nil {
		return err
	}
	return m.predict(ctx, rows, solving, use)
}

func (m *Model) predict(ctx context.Context, rows Rows, solving Solving, use func(Prediction) error) error {
	x, size, first := rows.X, max(1, min(batchRows, batchSamples/max(1, solving.Samples))), 0
	for batch := range slices.Chunk(upTo(len(x)), size) {
		predictions, err := m.predictBatch(ctx, rows.Select(batch), first, len(x), solving)
		if err != nil {
			return err
		}
		for _, p := range predictions {
			if err := use(p); err != nil {
				return err
			}
		}
		first += len(batch)
	}
	progress.Report(ctx, progress.Event{Task: "predicting", Done: len(x), Total: len(x)})
	return nil
}

func (m *Model) predictBatch(ctx context.Context, rows Rows, first, total int, solving Solving) ([]Prediction, error) {
	x := rows.X
	predictions, parts := make([]Prediction, len(x)), len(m.Targets)
	if m.Joint != nil && solving.Samples > 0 {
		parts++
	}
	// part folds the progress of one of the batch's runs into that of the whole table.
	part := func(k int) context.Context {
		return progress.With(ctx, func(e progress.Event) {
			if e.Notice == "" {
				done := first + len(x)*(k*e.Total+e.Done)/(parts*e.Total)
				e = progress.Event{Task: "predicting", Done: min(done, total-1), Total: total}
			}
			progress.Report(ctx, e)
		})
	}
	for t := range m.Targets {
		laws, err := m.Targets[t].laws(part(t), rows, solving)
		if err != nil {
			return nil, fmt.Errorf("predicting %q: %w", m.Schema.TargetNames()[t], err)
		}
		for i, law := range laws {
			predictions[i].Laws = append(predictions[i].Laws, law)
		}
	}
	if solving.Samples == 0 {
		return predictions, nil
	}
	return predictions, m.sample(part(parts-1), predictions, x, first, solving)
}

// NormalScores returns held-out rows as the diffusion sees them. A value that stands for a cell is drawn within it.
func (g *Marginal) NormalScores(ctx context.Context, rows Rows, y []float64, randomSeed uint64) (dataset.Set, error) {
	guesses, conditions, err := g.guesses(ctx, rows)
	set, random := dataset.Set{X: conditions}, seed.New(randomSeed, seed.Validation, 0, 0)
	for i, guess := range guesses {
		z := guess.final.drawScore(g.Axis.place(y[i]/guess.size), random.Float64())
		set.Y = append(set.Y, []float64{clamp(g.Shape.apply(z), -maxScore, maxScore)})
	}
	return set, err
}

func (g *Marginal) laws(ctx context.Context, rows Rows, solving Solving) ([]Law, error) {
	guesses, conditions, err := g.guesses(ctx, rows)
	if err != nil {
		return nil, err
	}
	problem, err := solving.problem(g.Diffusion, conditions)
	if err != nil {
		return nil, err
	}
	finals, err := finalLaws(ctx, problem)
	if err != nil {
		return nil, err
	}
	laws := make([]Law, len(finals))
	for i, final := range finals {
		for n, w := range final.Y {
			final.Y[n] = g.Shape.undo(w)
		}
		laws[i] = g.law(guesses[i], final, rows, i)
		if !laws[i].usable() {
			return nil, errors.New("the law is not finite: the solver needs more steps, or the model is damaged")
		}
	}
	return laws, nil
}

// law joins a row's guess to the law of its normal score.
func (g *Marginal) law(guess rowGuess, score chain.Law, rows Rows, i int) Law {
	law := newLaw(&g.Axis, guess.final, score.Y, score.Below)
	law.plain, law.size = guess.plain, guess.size
	if rows.donors == nil || len(law.z) == 0 {
		return law // A model of version 1 or 2 has none of what follows.
	}
	// The shape of the usual errors says nothing about those that a new row adds.
	if share := guess.plain.shareOf(guess.final); share < 1 {
		law = law.faded(share)
		guess.inside.tail = law.guess.tail
	}
	for _, limit := range g.Axis.Soft {
		law = law.within(limit, guess.inside)
	}
	if g.Copies != nil {
		if y, isTwin := g.Copies.Targets[rows.names[i]]; isTwin {
			law = law.withCopy(y, g.Copies.Chance)
		}
	}
	return law
}

// fallbackSamples stand in for quadrature where it fails.
const fallbackSamples = 10_000

// finalLaws returns the law of the solver's last step at each input, by quadrature if it can.
func finalLaws(ctx context.Context, problem chain.Problem) ([]chain.Law, error) {
	results, cause := chain.Exact(ctx, problem, chain.Quadrature{Final: true, MomentsOnly: true})
	if cause == nil {
		return results[0].Final, nil
	}
	results, err := chain.Sample(ctx, problem, chain.Sampling{Samples: fallbackSamples})
	if err != nil {
		return nil, err
	}
	progress.Notify(ctx, fmt.Sprintf("Quadrature could not follow the solver, so the laws of %d rows come from %d samples each.",
		len(problem.Inputs), fallbackSamples))
	below, laws := make([]float64, fallbackSamples), make([]chain.Law, len(problem.Inputs))
	for j := range below {
		below[j] = (float64(j) + 0.5) / fallbackSamples
	}
	for i, samples := range results[0].Samples {
		slices.Sort(samples)
		laws[i] = chain.Law{Y: samples, Below: below}
	}
	return laws, nil
}
