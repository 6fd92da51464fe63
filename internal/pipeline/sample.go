package pipeline

import (
	"context"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/varpath/varpath/internal/seed"
	"github.com/varpath/varpath/lib/chain"
)

// minRanked is the fewest joint draws whose ranks carry the dependence between targets.
const minRanked = 64

// sample draws from each law. The draws of several targets are then put in the order of the joint network's,
// so that they keep their own laws and take on its dependence.
func (m *Model) sample(ctx context.Context, predictions []Prediction, x [][]float64, first int, solving Solving) error {
	draws, targets := solving.Samples, len(m.Targets)
	var joint [][]float64
	if m.Joint != nil {
		draws = max(draws, minRanked)
		var err error
		sampling := chain.Sampling{Samples: draws, Seed: solving.Seed, FirstInput: first}
		if joint, err = m.sampleJoint(ctx, predictions, x, solving, sampling); err != nil {
			return err
		}
	}
	for i := range predictions {
		for t, law := range predictions[i].Laws {
			random, samples := seed.New(solving.Seed, seed.Predict, first+i, t), make([]float64, draws)
			for j := range samples {
				samples[j] = law.valueAt(random.NormFloat64())
			}
			if joint != nil {
				guide := make([]float64, draws)
				for j := range guide {
					guide[j] = joint[i][j*targets+t]
				}
				reorder(samples, guide)
			}
			predictions[i].Samples = append(predictions[i].Samples, samples[:solving.Samples])
		}
	}
	return nil
}

func (m *Model) sampleJoint(
	ctx context.Context, predictions []Prediction, x [][]float64, solving Solving, sampling chain.Sampling,
) ([][]float64, error) {
	conditions := make([][]float64, len(x))
	for i, p := range predictions {
		var guesses []logistic
		for _, law := range p.Laws {
			guesses = append(guesses, law.plain)
		}
		conditions[i] = condition(x[i], guesses...)
	}
	problem, err := solving.problem(m.Joint, conditions)
	if err != nil {
		return nil, err
	}
	results, err := chain.Sample(ctx, problem, sampling)
	if err != nil {
		return nil, err
	}
	return results[0].Samples, nil
}

// reorder gives the samples the ranks that guide has. It sorts guide.
func reorder(samples, guide []float64) {
	order := make([]int, len(guide))
	floats.Argsort(guide, order)
	for rank, v := range slices.Sorted(slices.Values(samples)) {
		samples[order[rank]] = v
	}
}
