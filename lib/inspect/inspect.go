// Package inspect finds and repairs a sampler's errors with held-out rows, and no oracle.
//
// [Check] says whether any model's samples can be trusted, [Restart] at which steps a solver goes wrong, and [Fit] mends the score.
// [Inspect] and [FitSampler] do the same for any [Sampler], and package report adds the remedies.
package inspect

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/varpath/varpath/internal/sampler"
	"github.com/varpath/varpath/internal/verdict"
	"github.com/varpath/varpath/lib/dataset"
)

// Limits on the held-out rows of a sampler.
const (
	MinRows = verdict.MinRows
	MaxRows = 20_000
)

type (
	// Sampler is a model together with one way of sampling it.
	Sampler = sampler.Sampler
	// Chain describes the Sampler of a chain.Problem: inspect.Chain{Problem: p}.Sampler().
	Chain = sampler.Chain
	// Samples holds the responses Y of some held-out rows and a model's Samples at each, and optionally their inputs X and Groups.
	Samples = verdict.Data
	// Verdict is sound, faulty or undecided. It prints as a sentence that says why.
	Verdict = verdict.Verdict
	// Estimate is a Value and its standard error Err.
	Estimate = verdict.Estimate
)

// Check judges any model by its samples.
func Check(ctx context.Context, samples Samples) (Verdict, error) { return verdict.Judge(ctx, samples) }

// HeldOut is rows that a model was not trained on, in the data's units.
type HeldOut struct {
	dataset.Set
	// Scale is what the model standardizes y by. Results are standardized too.
	Scale dataset.Scale
	// Groups, if it is set, labels the rows. Those with one label may depend on each other.
	Groups []string
	// Inputs and Responses name the columns of X and Y. They are optional.
	Inputs, Responses []string
}

// targets checks the rows against a sampler, and returns their standardized responses.
func (h HeldOut) targets(s Sampler, fewest int) (targets [][]float64, _ error) {
	if s == nil {
		return nil, errors.New("there is no sampler")
	}
	if n := h.Len(); n < fewest || n > MaxRows || len(h.Y) != n {
		return nil, fmt.Errorf("there are %d held-out inputs and %d responses: they must be equally many, from %d to %d",
			n, len(h.Y), MinRows, MaxRows)
	}
	if h.Groups != nil && len(h.Groups) != h.Len() {
		return nil, fmt.Errorf("there are %d held-out rows and %d labels of groups", h.Len(), len(h.Groups))
	}
	dim := s.About().Dim
	if err := h.Scale.Validate(dim); err != nil {
		return nil, fmt.Errorf("the scale does not fit the model's response: %w", err)
	}
	for i, y := range h.Y {
		if err := cmp.Or(dataset.CheckRow(y, dim), dataset.CheckRow(h.X[i], len(h.X[0]))); err != nil {
			return nil, fmt.Errorf("held-out row %d: %w", i+1, err)
		}
		targets = append(targets, h.Scale.Standardize(y))
	}
	return targets, nil
}

// A verdict takes verdictSamples at each row, or fewer if all rows together would hold more than mostValues.
const verdictSamples, mostValues = 200, 1 << 24

// draw samples at the held-out inputs.
func draw(ctx context.Context, s Sampler, rows HeldOut, seed uint64) (Samples, error) {
	targets, err := rows.targets(s, MinRows)
	if err != nil {
		return Samples{}, err
	}
	dim := s.About().Dim
	count := min(verdictSamples, mostValues/(rows.Len()*dim))
	if err := verdict.CheckSize(rows.Len(), count, dim); err != nil {
		return Samples{}, err
	}
	samples, err := s.Sample(ctx, rows.X, count, seed)
	return Samples{Y: targets, Samples: samples, X: rows.X, Groups: rows.Groups,
		Inputs: rows.Inputs, Responses: rows.Responses, Scale: rows.Scale}, err
}
