package walk

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/varpath/varpath/internal/device"
	"github.com/varpath/varpath/internal/scoretable"
	"github.com/varpath/varpath/internal/seed"
	"github.com/varpath/varpath/lib/mechanism"
)

// batches is the number of interleaved groups of points whose spread gives a standard error.
const batches = 16

// MinSwapSamples leaves each batch enough points for a variance.
const MinSwapSamples = 4 * batches

// runHybrids attributes one solver's gap by running every chain H_k, with common noise. That takes K²/2 steps,
// but it needs no outlook, and so serves a vector response and a solver with a past.
func (p *Plan) runHybrids(ctx context.Context, trueDevice *device.Device, settings Swapping, result *Result) error {
	points := settings.Samples * p.Score.Dim * len(p.Grid)
	if points > MaxSamples {
		return fmt.Errorf("the parts of %s need a chain from each of %d times, and with Samples = %d those would hold %d numbers "+
			"at one input, past the limit of %d: use fewer Samples or steps", p.Names[0], len(p.Grid), settings.Samples, points, MaxSamples)
	}
	result.Sampled = true
	return p.walk(ctx, "attributing "+p.Names[0], points, scoretable.Lattice{}, func(d *device.Device, b block) (method, []*track) {
		h := &hybrids{plan: p, block: b, result: result}
		h.learned = &directMover{device: d, block: b}
		h.truth = &directMover{device: trueDevice, block: b}
		if p.Score.Dim == 1 && b.level == 0 {
			_, table := p.refinement(0, settings.Resolution, swapTolerance)
			h.learned = &tableMover{table: scoretable.New(d, b.inputs, table)}
			h.truth = &tableMover{table: scoretable.New(trueDevice, b.inputs, table)}
		}
		return h, h.begin(settings)
	})
}

// hybrids is the method of runHybrids for one block. Its one track is the oracle chain.
type hybrids struct {
	twoScores
	plan   *Plan
	block  block
	result *Result
	// forks are the chains that have changed to the learned score: H_K first.
	forks  []*track
	random []*rand.Rand
}

func (h *hybrids) begin(settings Swapping) []*track {
	oracle, dim := h.plan.newTrack(0, h.block), h.plan.Score.Dim
	for i, input := range h.block.inputs {
		h.random = append(h.random, seed.New(settings.Seed, seed.Chain, input, 0))
		start := equallyWeighted(h.draw(i, settings.Samples*dim), dim)
		if dim == 1 && !noisy(oracle.steps) {
			// The start decides the whole chain, so evenly spaced points do far better than random ones.
			start = normalNodes(settings.Samples)
		}
		mean, sd := h.plan.Start(input)
		floats.Scale(sd, start.y)
		floats.AddConst(mean, start.y)
		oracle.clouds[i] = start
	}
	return []*track{oracle}
}

func (h *hybrids) draw(i, n int) []float64 {
	z := make([]float64, n)
	for j := range z {
		z[j] = h.random[i].NormFloat64()
	}
	return z
}

func (h *hybrids) unresolved() []bool { return h.missed() }

func (h *hybrids) move(ctx context.Context, k int, oracle []*track) error {
	if k == 0 {
		return nil
	}
	h.forks = append(h.forks, oracle[0].fork())
	if step := oracle[0].steps[k]; step.Raised > 0 {
		decay, noise := raise(step, h.plan.Grid[k])
		h.withNoise(oracle, func(c *cloud, z []float64) {
			floats.Scale(decay, c.y)
			floats.AddScaled(c.y, math.Sqrt(noise), z)
		})
	}
	return h.moveBoth(ctx, k, h.forks, oracle)
}

func (h *hybrids) inject(_ context.Context, k int, oracle []*track) error {
	sd := math.Sqrt(oracle[0].steps[k].Noise)
	h.withNoise(oracle, func(c *cloud, z []float64) {
		c.remember(oracle[0].memory)
		floats.AddScaledTo(c.y, c.moved, sd, z)
	})
	return nil
}

// withNoise changes every chain's cloud, with draws z that all chains at an input share.
func (h *hybrids) withNoise(oracle []*track, change func(c *cloud, z []float64)) {
	for i := range h.block.inputs {
		z := h.draw(i, len(oracle[0].clouds[i].y))
		for _, tr := range slices.Concat(oracle, h.forks) {
			change(&tr.clouds[i], z)
		}
	}
}

// fork returns a track that goes on from the same points and the same past.
func (tr *track) fork() *track {
	other := *tr
	other.clouds = make([]cloud, len(tr.clouds))
	for i, c := range tr.clouds {
		other.clouds[i] = cloud{y: slices.Clone(c.y), weight: c.weight, unbias: c.unbias}
		for _, array := range c.past {
			other.clouds[i].past = append(other.clouds[i].past, slices.Clone(array))
		}
	}
	return &other
}

func (h *hybrids) record(_ context.Context, k int, oracle []*track) error {
	if k > 0 {
		return nil
	}
	chains := slices.Concat(h.forks, oracle)
	slices.Reverse(chains) // H_k is now at entry k
	dim := h.plan.Score.Dim
	for i, input := range h.block.inputs {
		for j := range dim {
			means, variances := make([]batched, len(chains)), make([]batched, len(chains))
			for k, tr := range chains {
				means[k], variances[k] = tr.clouds[i].batchedMoments(j, dim)
			}
			h.result.Attributions[j][input] = mechanism.Attribution{Mean: h.ledger(means), Var: h.ledger(variances)}
		}
	}
	return nil
}

// batched is a moment of all the points, and of each batch of them.
type batched struct {
	whole float64
	each  [batches]float64
}

func (c *cloud) batchedMoments(coordinate, dim int) (mean, variance batched) {
	var mass [batches]float64
	for n, weight := range c.weight {
		mean.whole += weight * c.y[n*dim+coordinate]
		mass[n%batches] += weight
	}
	for n, weight := range c.weight {
		y, b := c.y[n*dim+coordinate], n%batches
		square := c.unbias * (y - mean.whole) * (y - mean.whole)
		variance.whole += weight * square
		mean.each[b] += weight / mass[b] * y
		variance.each[b] += weight / mass[b] * square
	}
	return mean, variance
}

// ledger takes one moment of each chain H_k.
func (h *hybrids) ledger(moments []batched) mechanism.Ledger {
	learned := moments[len(moments)-1]
	l := mechanism.Ledger{Time: h.plan.Grid, Learned: learned.whole, Oracle: moments[0].whole}
	for k := range moments {
		previous := moments[max(k-1, 0)]
		past := floats.SubTo(make([]float64, batches), learned.each[:], previous.each[:])
		l.Parts = append(l.Parts, moments[k].whole-previous.whole)
		l.Err = append(l.Err, stat.StdErr(stat.StdDev(past, nil), batches))
	}
	return l
}
