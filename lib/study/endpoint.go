package study

import (
	"context"
	"fmt"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/varpath/varpath/lib/chain"
)

// EndpointVars returns, for each solver and input, the standardized variance at t_0 by the paper's protocol
// (D.5): the mean of Repetitions estimates from Samples samples each. It stores nothing.
func (lab *Lab) EndpointVars(ctx context.Context, p chain.Problem, seed uint64) ([][]float64, error) {
	_, variances, err := lab.Budget.repeat(ctx, p, chain.Sampling{Seed: seed})
	return variances, err
}

// repeat draws all repetitions at once, so that one score table serves them all.
// It returns the first repetition's samples and the protocol's variances, by solver and input.
func (b Budget) repeat(ctx context.Context, p chain.Problem, settings chain.Sampling) (first [][][]float64, variances [][]float64, err error) {
	if err := b.checkSampling(); err != nil {
		return nil, nil, err
	}
	settings.Samples = b.Samples * b.Repetitions
	results, err := chain.Sample(ctx, p, settings)
	if err != nil {
		return nil, nil, err
	}
	first, variances = make([][][]float64, len(results)), make([][]float64, len(results))
	for s, result := range results {
		for _, samples := range result.Samples {
			first[s], variances[s] = append(first[s], samples[:b.Samples]), append(variances[s], b.repeatedVar(samples))
		}
	}
	return first, variances, nil
}

// repeatedVar is the mean of the variances of Repetitions lots of samples that lie end to end.
func (b Budget) repeatedVar(samples []float64) float64 {
	total := 0.0
	for lot := range slices.Chunk(samples, b.Samples) {
		total += stat.Variance(lot, nil)
	}
	return total / float64(b.Repetitions)
}

func (b Budget) checkSampling() error {
	if b.Samples < 2 || b.Repetitions < 1 {
		return fmt.Errorf("the budget needs Samples ≥ 2 and Repetitions ≥ 1, but they are %d and %d", b.Samples, b.Repetitions)
	}
	return nil
}
