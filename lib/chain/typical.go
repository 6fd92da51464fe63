package chain

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/varpath/varpath/internal/walk"
)

// TypicalSet is the event of section B.2: the score's slope and the noise both stay within limits at every step.
type TypicalSet struct {
	// Eta[k] is η_k, which limits step k to |∂s/∂y| ≤ 1 + η_k. Entry 0 is unused.
	Eta []float64
	// NoiseRisk is η_ξ, the chance that Lemma B.7 allows for some |ξ_k| to pass its limit.
	NoiseRisk float64
}

// Typicality says how many trajectories stay in a [TypicalSet].
type Typicality struct {
	// EtaSum is Σ η_k, the least c_η that Assumption B.2 can have. Radius is r_ξ, the limit on |ξ_k|.
	EtaSum, Radius float64
	// Transport, Noise and Both are the shares of the trajectories in T_∇, in T_ξ and in their intersection T_rev.
	Transport, Noise, Both float64
	// Bound is Lemma B.8's lower bound on Both, with 1 − Transport as η_J. It is never below 0.
	Bound float64
}

// Typical measures the probability of each set, on the trajectories that [Sample] gives for a seed.
// The problem has one input, and one solver whose step is A·y + B·s + σ·ξ.
func Typical(ctx context.Context, p Problem, samples int, randomSeed uint64, sets ...TypicalSet) ([]Typicality, error) {
	if samples < 1 || samples > MaxSamples {
		return nil, fmt.Errorf("the number of samples, %d, must be from 1 to %d", samples, MaxSamples)
	}
	plan, err := p.plan(samples * len(p.Grid))
	if err := cmp.Or(err, p.oneStep("the typical set")); err != nil {
		return nil, err
	}
	if len(p.Solvers) != 1 || len(p.Inputs) != 1 || len(sets) == 0 {
		return nil, errors.New("measuring typical sets needs at least one set, and a problem with one solver and one input")
	}
	for i, set := range sets {
		if err := set.validate(len(p.Grid)); err != nil {
			return nil, fmt.Errorf("typical set %d: %w", i, err)
		}
	}
	if slices.ContainsFunc(plan.Steps[0][1:], notGaussianStep) {
		return nil, fmt.Errorf("the typical set needs a step A·y + B·s + σ·ξ with σ > 0, which %s lacks", p.Solvers[0].Name)
	}
	traces, err := plan.Trace(ctx, samples, randomSeed)
	if err != nil {
		return nil, err
	}
	measured := make([]Typicality, len(sets))
	for i, set := range sets {
		measured[i] = set.measure(traces)
	}
	return measured, nil
}

func (set TypicalSet) validate(times int) error {
	if len(set.Eta) != times {
		return fmt.Errorf("it has %d values of Eta for a grid of %d times", len(set.Eta), times)
	}
	for k := 1; k < times; k++ {
		if !(set.Eta[k] >= 0) || math.IsInf(set.Eta[k], 0) {
			return fmt.Errorf("its Eta[%d] = %g must be finite and at least 0", k, set.Eta[k])
		}
	}
	if !(set.NoiseRisk > 0 && set.NoiseRisk < 1) {
		return fmt.Errorf("its NoiseRisk = %g must lie between 0 and 1", set.NoiseRisk)
	}
	return nil
}

// noiseRadius is r_ξ of Lemma B.7.
func noiseRadius(steps int, risk float64) float64 {
	return math.Sqrt(2 * math.Log(2*float64(steps)/risk))
}

func (set TypicalSet) measure(traces []walk.Trace) Typicality {
	radius := noiseRadius(len(set.Eta)-1, set.NoiseRisk)
	var transport, noise, both float64
	for _, trace := range traces {
		gentle, quiet := true, trace.Loudest <= radius
		for k := 1; k < len(set.Eta); k++ {
			gentle = gentle && math.Abs(trace.Slope[k]) <= 1+set.Eta[k]
		}
		if gentle {
			transport++
		}
		if quiet {
			noise++
		}
		if gentle && quiet {
			both++
		}
	}
	n := float64(len(traces))
	return Typicality{EtaSum: floats.Sum(set.Eta[1:]), Radius: radius,
		Transport: transport / n, Noise: noise / n, Both: both / n, Bound: max(0, transport/n-set.NoiseRisk)}
}
