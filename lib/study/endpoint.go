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
	if lab == nil {
		return nil, errNoLab
	}
	_, variances, err := lab.Budget.draws().repeat(ctx, p, seed)
	return variances, err
}

// draws are the settings of the paper's protocol.
type draws struct{ Samples, Repetitions int }

func (b Budget) draws() draws { return draws{b.Samples, b.Repetitions} }

// repeat draws all repetitions at once, so that one score table serves them all.
// It returns the first repetition's samples and the protocol's variances, by solver and input.
func (d draws) repeat(ctx context.Context, p chain.Problem, seed uint64) (first [][][]float64, variances [][]float64, err error) {
	if err := d.check(); err != nil {
		return nil, nil, err
	}
	if p.Score.Dim > 1 {
		return nil, nil, errScalar
	}
	results, err := chain.Sample(ctx, p, chain.Sampling{Samples: d.Samples * d.Repetitions, Seed: seed})
	if err != nil {
		return nil, nil, err
	}
	first, variances = make([][][]float64, len(results)), make([][]float64, len(results))
	for s, result := range results {
		for _, samples := range result.Samples {
			first[s], variances[s] = append(first[s], samples[:d.Samples]), append(variances[s], d.repeatedVar(samples))
		}
	}
	return first, variances, nil
}

// repeatedVar is the mean of the variances of Repetitions lots of samples that lie end to end.
func (d draws) repeatedVar(samples []float64) float64 {
	total := 0.0
	for lot := range slices.Chunk(samples, d.Samples) {
		total += stat.Variance(lot, nil)
	}
	return total / float64(d.Repetitions)
}

func (d draws) check() error {
	if d.Samples < 2 || d.Repetitions < 1 {
		return fmt.Errorf("the budget needs Samples ≥ 2 and Repetitions ≥ 1, but they are %d and %d", d.Samples, d.Repetitions)
	}
	return nil
}
