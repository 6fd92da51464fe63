package chain

import (
	"context"
	"fmt"

	"github.com/varpath/varpath/internal/seed"
	"github.com/varpath/varpath/internal/walk"
)

// MaxSamples is the most samples for one input.
const MaxSamples = walk.MaxSamples

// Sampling holds the settings of Sample and MonteCarlo.
//
// A sample's noise depends on Seed, its input's index and its own index, and on nothing else. So two
// scores that are run with the same settings have common noise; see Independent for the opposite.
type Sampling struct {
	// Samples is M, the number of samples for each input.
	Samples int
	Seed    uint64
	// FirstInput is added to each input's index, so that a long list can be run in parts.
	FirstInput int
	// Direct runs every step as a GoMLX graph that evaluates the score at every sample. By default a scalar
	// response's score is tabulated and interpolated, which is many times faster. The table is
	// checked against the score, and an input at which it fails is sampled directly.
	Direct bool
	// Trajectories keeps the samples at every time.
	Trajectories bool
}

// Independent returns the same settings with unrelated noise.
func (s Sampling) Independent() Sampling {
	s.Seed = seed.New(s.Seed, seed.Chain, -1, 0).Uint64()
	return s
}

// Sample is [Algorithm1] for many inputs and solvers at once. It returns each solver's samples at t_0.
func Sample(ctx context.Context, p Problem, settings Sampling) ([]Result, error) {
	return simulate(ctx, p, settings.engine())
}

// MonteCarlo is [Algorithm2] in the same way. It returns each solver's moment paths, estimated from samples
// as in the paper, with their standard errors. Variances divide by M − 1.
func MonteCarlo(ctx context.Context, p Problem, settings Sampling) ([]Result, error) {
	paths := settings.engine()
	paths.Paths = true
	return simulate(ctx, p, paths)
}

func (s Sampling) engine() walk.Sampling {
	return walk.Sampling{Samples: s.Samples, Seed: s.Seed, FirstInput: s.FirstInput, Direct: s.Direct, Trajectories: s.Trajectories}
}

func simulate(ctx context.Context, p Problem, settings walk.Sampling) ([]Result, error) {
	dim, minSamples, perChain := p.Score.Dim, 1, settings.Samples*p.Score.Dim
	if settings.Paths {
		minSamples, perChain = dim+1, 12*dim*dim*len(p.Grid)
	}
	if err := checkSamples(settings.Samples, minSamples); err != nil {
		return nil, err
	}
	if settings.Trajectories {
		perChain += settings.Samples * dim * len(p.Grid)
	}
	plan, err := p.plan(perChain)
	if err != nil {
		return nil, err
	}
	return p.results(plan.Sample(ctx, settings))
}

func checkSamples(samples, least int) error {
	if samples < least || samples > MaxSamples {
		return fmt.Errorf("the setting Samples = %d must be from %d to %d", samples, least, MaxSamples)
	}
	return nil
}
