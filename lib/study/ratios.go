package study

import (
	"cmp"
	"context"
	"math"

	"github.com/varpath/varpath/lib/chain"
	"github.com/varpath/varpath/lib/oracle"
	"github.com/varpath/varpath/lib/scorenet"
)

// Ratios returns each solver's variance over the true one, for one run of a task under a recipe. It is the geometric mean over a few
// even inputs, with twenty times the budget's Samples at each: quadrature would refuse the roughest networks. They are not shipped.
func (lab *Lab) Ratios(ctx context.Context, task oracle.Task, number int, recipe scorenet.Recipe) ([]float64, error) {
	chains, err := lab.sideChains(recipe)
	if err := cmp.Or(err, checkScalar(task)); err != nil {
		return nil, err
	}
	return ratios.On(ctx, lab.apart(lab.Budget), Subject{task, number, recipe}, ratioSettings{chains, 20 * lab.Budget.Samples})
}

type ratioSettings struct {
	Chains  Chains
	Samples int
}

var ratios = Experiment[ratioSettings, []float64]{"ratios", 1, func(ctx context.Context, s ratioSettings, run Run) ([]float64, error) {
	p := s.Chains.Problem(run, run.Network.Score())
	results, err := chain.Sample(ctx, p, chain.Sampling{Samples: s.Samples, Seed: run.Seed})
	means := make([]float64, len(results))
	for n, result := range results {
		for _, excess := range run.relativeErrors(p.Inputs, result.Vars()) {
			means[n] += math.Log1p(excess) / float64(len(p.Inputs))
		}
		means[n] = math.Exp(means[n])
	}
	return means, err
}}
