package measure

import (
	"context"
	"fmt"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/varpath/varpath/lib/chain"
)

// Draws are the settings of the paper's protocol.
type Draws struct{ Samples, Repetitions int }

// Repeat draws all repetitions at once, so that one score table serves them all.
// It returns the first repetition's samples and the protocol's variances, by solver and input.
func (d Draws) Repeat(ctx context.Context, p chain.Problem, seed uint64) (first [][][]float64, variances [][]float64, err error) {
	if err := d.Check(); err != nil {
		return nil, nil, err
	}
	if p.Score.Dim > 1 {
		return nil, nil, ErrScalar
	}
	results, err := chain.Sample(ctx, p, chain.Sampling{Samples: d.Samples * d.Repetitions, Seed: seed})
	if err != nil {
		return nil, nil, err
	}
	first, variances = make([][][]float64, len(results)), make([][]float64, len(results))
	for s, result := range results {
		for _, samples := range result.Samples {
			first[s] = append(first[s], samples[:d.Samples])
			variances[s] = append(variances[s], d.RepeatedVar(samples))
		}
	}
	return first, variances, nil
}

// RepeatedVar is the mean of the variances of Repetitions lots of samples that lie end to end.
func (d Draws) RepeatedVar(samples []float64) float64 {
	total := 0.0
	for lot := range slices.Chunk(samples, d.Samples) {
		total += stat.Variance(lot, nil)
	}
	return total / float64(d.Repetitions)
}

// Check refuses too few samples.
func (d Draws) Check() error {
	if d.Samples < 2 || d.Repetitions < 1 {
		return fmt.Errorf("the budget needs Samples ≥ 2 and Repetitions ≥ 1, but they are %d and %d", d.Samples, d.Repetitions)
	}
	return nil
}
