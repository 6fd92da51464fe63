package study

import (
	"context"
	"fmt"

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
	if b.Samples < 2 || b.Repetitions < 1 {
		return nil, nil, fmt.Errorf("the budget needs Samples ≥ 2 and Repetitions ≥ 1, but they are %d and %d", b.Samples, b.Repetitions)
	}
	settings.Samples = b.Samples * b.Repetitions
	results, err := chain.Sample(ctx, p, settings)
	if err != nil {
		return nil, nil, err
	}
	first, variances = make([][][]float64, len(results)), make([][]float64, len(results))
	for s, result := range results {
		for _, samples := range result.Samples {
			total := 0.0
			for r := range b.Repetitions {
				total += stat.Variance(samples[r*b.Samples:(r+1)*b.Samples], nil)
			}
			first[s], variances[s] = append(first[s], samples[:b.Samples]), append(variances[s], total/float64(b.Repetitions))
		}
	}
	return first, variances, nil
}
