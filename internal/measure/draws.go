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

// Repeat draws all repetitions, from the problem's laws if there are any, and otherwise by one walk.
// It returns the first repetition's samples and the protocol's variances, by solver and input.
func (d Draws) Repeat(ctx context.Context, p chain.Problem, laws FinalLaws, seed uint64) (
	first [][][]float64, variances [][]float64, err error,
) {
	if err := d.Check(); err != nil {
		return nil, nil, err
	}
	if p.Score.Dim > 1 {
		return nil, nil, ErrScalar
	}
	first, variances = make([][][]float64, len(p.Solvers)), make([][]float64, len(p.Solvers))
	keep := func(s int, samples []float64) {
		first[s] = append(first[s], slices.Clone(samples[:d.Samples]))
		variances[s] = append(variances[s], d.RepeatedVar(samples))
	}
	if len(laws.X) > 0 {
		for i, input := range p.Inputs {
			for s, samples := range laws.sample(input[0], i, d.Total(), seed) {
				keep(s, samples)
			}
		}
		return first, variances, nil
	}
	results, err := chain.Sample(ctx, p, chain.Sampling{Samples: d.Total(), Seed: seed})
	for s, result := range results {
		for _, samples := range result.Samples {
			keep(s, samples)
		}
	}
	return first, variances, err
}

// Total is the number of samples at each input.
func (d Draws) Total() int { return d.Samples * d.Repetitions }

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
