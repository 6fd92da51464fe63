// Package description checks what a user says about a network: its process, head, time and units.
//
// A model that is badly calibrated disagrees with the data, and so does one that is wrongly described. Only the second also
// disagrees with itself. A denoiser is the mean of the data given the noisy value, so its own samples, once noised, must give
// it no error that could be predicted. A description is therefore refused only if the network contradicts itself under it,
// and does not under a neighbouring one. Held-out rows are a second witness, which lets a smaller contradiction count.
package description

import (
	"context"
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/varpath/varpath/internal/denoise"
	"github.com/varpath/varpath/internal/seed"
	"github.com/varpath/varpath/lib/dataset"
)

// Reading is one way to describe a network.
type Reading struct {
	// Changes are the options in which it differs from what the user gave.
	Changes   []string
	Network   denoise.Network
	TimeScale float64
	// Nearest returns the level whose σ/α is nearest to a ratio, among those at which the network may be asked.
	Nearest func(ratio float64) denoise.Level
}

// The ladder of noise levels, in σ/α.
const (
	lowestRung, highestRung = 1e-3, 1e4
	rungs                   = 50
)

// ladder returns the reading's levels, from the least noisy.
func (r Reading) ladder() []denoise.Level {
	var levels []denoise.Level
	for _, ratio := range floats.LogSpan(make([]float64, rungs), lowestRung, highestRung) {
		level := r.Nearest(ratio)
		last := len(levels) - 1
		if last < 0 || denoise.Ratio(level) > 1.1*denoise.Ratio(levels[last]) {
			levels = append(levels, level)
		}
	}
	return levels
}

// Plan is the second-order SDE sampler on the whole ladder. Its noise forgets a network's errors at high noise,
// so its samples show the law that the network holds, and not what the user's sampler makes of it.
func (r Reading) Plan(int) (denoise.Plan, error) {
	levels := append([]denoise.Level{{Alpha: 1}}, r.ladder()...)
	top := levels[len(levels)-1]
	step := func(c *denoise.Chain, k int) {
		at, next := levels[k], levels[k-1]
		now := denoise.Memory{Level: at, Denoised: c.Denoise(at, c.Y)}
		denoised := now.Denoised
		if k > 1 && len(c.Past) > 0 {
			h := math.Log(denoise.Ratio(at) / denoise.Ratio(next))
			ahead := h / 2 / math.Log(denoise.Ratio(c.Past[0].Level)/denoise.Ratio(at))
			denoised = denoise.Sum(1+ahead, denoised, -ahead, c.Past[0].Denoised)
		}
		kept := math.Pow(denoise.Ratio(next)/denoise.Ratio(at), 2)
		c.Y = denoise.Sum(kept*next.Alpha/at.Alpha, c.Y, (1-kept)*next.Alpha, denoised)
		c.AddNoise(next.Sigma * math.Sqrt(1-kept))
		c.Remember(now, 1)
	}
	return denoise.Plan{Name: "of the check", Levels: levels, StartSD: math.Hypot(top.Alpha, top.Sigma), Step: step}, nil
}

// Variants makes a reading a [denoise.Method]. It has none.
func (Reading) Variants() []denoise.Method { return nil }

// samples returns the model's own samples at each input.
func (r Reading) samples(ctx context.Context, inputs [][]float64, each int) ([][]float64, error) {
	s, err := denoise.New(r.Network, r.TimeScale, r, 0)
	if err != nil {
		return nil, err
	}
	return s.Balanced(ctx, inputs, each, 0)
}

// trial is some clean points with noise added, and the network's output at them. All lie end to end.
type trial struct{ clean, noise, y, output []float64 }

// try noises each input's points twice, with opposite noise. The same key gives the same noise.
func (r Reading) try(ctx context.Context, network denoise.Bound, at denoise.Level, points [][]float64, key int) (t trial, err error) {
	random := seed.New(0, seed.Validation, key, 0)
	var owners []int32
	for i, clean := range points {
		noise := make([]float64, 2*len(clean))
		for n := range clean {
			noise[n] = random.NormFloat64()
			noise[len(clean)+n] = -noise[n]
		}
		if len(clean) > r.Network.Dim() { // many points can have the exact variance too
			floats.Scale(math.Sqrt(float64(len(noise)))/floats.Norm(noise, 2), noise)
		}
		t.clean = append(t.clean, slices.Repeat(clean, 2)...)
		t.noise = append(t.noise, noise...)
		owners = append(owners, slices.Repeat([]int32{int32(i)}, len(noise)/r.Network.Dim())...)
	}
	t.y = denoise.Sum(at.Alpha, t.clean, at.Sigma, t.noise)
	t.output, err = network.Output(ctx, r.TimeScale*at.Time, t.y, owners)
	if err == nil && dataset.CheckRow(t.output, len(t.y)) != nil {
		err = errors.New("the output is not finite")
	}
	return t, err
}

const (
	// A contradiction is measured at this many inputs, samples of each, and levels.
	ownInputs, ownSamples, ownLevels = 6, 233, 8
	// Past this σ/α, the noisy value of any usual data is nearly all noise.
	allNoise = 20
)

// contradiction is the part of a network's squared error on its own samples that a line in y would remove.
type contradiction struct {
	// size is a mean over all levels. Its unit is the variance of the head's target on standardized data.
	size float64
	// share is a share of the whole error, at the levels whose noise is about as wide as the samples. A reading under which
	// the samples collapse has a small size, but no small share.
	share float64
	// start is the part of size that the noisiest level shows without any samples.
	start float64
}

// endless is the contradiction of a reading that cannot run.
var endless = contradiction{size: math.Inf(1), share: math.Inf(1)}

// examine measures the contradiction. It gives up, and returns endless, once the size is sure to pass a limit.
func (r Reading) examine(ctx context.Context, inputs [][]float64, limit float64) contradiction {
	// A contradiction shows best where the mean is far from zero, so the inputs should cover their range.
	inputs = spread(slices.SortedFunc(slices.Values(inputs), slices.Compare), ownInputs)
	network, err := r.Network.At(inputs)
	if err != nil {
		return endless
	}
	defer network.Close()
	levels := spread(r.ladder(), ownLevels)
	start := r.startMiss(ctx, network, levels[len(levels)-1], len(inputs))
	if !(start < limit) {
		return endless
	}
	samples, err := r.samples(ctx, inputs, ownSamples)
	if err != nil {
		return endless
	}
	errorsAt := func(at denoise.Level) (predictable, whole float64) {
		t, err := r.try(ctx, network, at, samples, 0)
		if err != nil {
			return math.Inf(1), 1
		}
		target := denoise.Sum(at.Clean, t.clean, at.Noise, t.noise)
		residual := denoise.Sum(1, target, -1, t.output)
		return explained(residual, t.y, len(inputs), r.Network.Dim()), floats.Dot(residual, residual) / float64(len(residual))
	}

	c := contradiction{size: start, start: start}
	for _, at := range levels {
		predictable, _ := errorsAt(at)
		c.size += predictable / (at.Clean*at.Clean + at.Noise*at.Noise) / float64(len(levels))
		if !(c.size < limit) {
			return endless
		}
	}
	sd := spreadOf(samples, r.Network.Dim())
	factors := []float64{1.0 / 3, 1, 3}
	for _, factor := range factors {
		predictable, whole := errorsAt(r.Nearest(factor * sd))
		c.share += predictable / whole / float64(len(factors))
	}
	return c
}

// ignoresTime says that the output is nearly the same at the reading's two ends, as it is under far too small a time scale.
// Any network then looks like the v head of N(0, 1), which never contradicts itself.
func (r Reading) ignoresTime(ctx context.Context, x []float64) bool {
	network, err := r.Network.At([][]float64{x})
	if err != nil {
		return true
	}
	defer network.Close()
	y := slices.Concat(slices.Repeat([]float64{-1}, r.Network.Dim()), slices.Repeat([]float64{1}, r.Network.Dim()))
	cleanest, cleanErr := network.Output(ctx, r.TimeScale*r.Nearest(lowestRung).Time, y, []int32{0, 0})
	noisiest, noisyErr := network.Output(ctx, r.TimeScale*r.Nearest(highestRung).Time, y, []int32{0, 0})
	return cleanErr != nil || noisyErr != nil || floats.Distance(cleanest, noisiest, 2) < 0.1*floats.Norm(y, 2)
}

// spreadOf returns the root of the mean variance of each input's samples in each coordinate.
func spreadOf(samples [][]float64, dim int) float64 {
	var variances []float64
	for _, row := range samples {
		for j := range dim {
			variances = append(variances, stat.Variance(coordinate(row, j, dim), nil))
		}
	}
	return math.Sqrt(stat.Mean(variances, nil))
}

func coordinate(points []float64, j, dim int) []float64 {
	values := make([]float64, len(points)/dim)
	for n := range values {
		values[n] = points[n*dim+j]
	}
	return values
}

// startMiss is the one check that needs no samples: at the noisiest level, the score of any sensible model is near −y/σ².
// A network that finds no noise anywhere agrees with its own, far too wide, samples, and only this shows it.
func (r Reading) startMiss(ctx context.Context, network denoise.Bound, top denoise.Level, inputs int) float64 {
	if denoise.Ratio(top) < allNoise {
		return 0
	}
	origin := make([]float64, 16*r.Network.Dim())
	t, err := r.try(ctx, network, top, slices.Repeat([][]float64{origin}, inputs), 0)
	if err != nil {
		return math.Inf(1)
	}
	found := denoise.Noise(top, t.y, denoise.Denoised(top, t.y, t.output))
	miss := 1 - floats.Dot(found, t.noise)/floats.Dot(t.noise, t.noise)
	return miss * miss / 2
}

// explained returns the mean square that a line in y explains of a residual, at each input and coordinate.
// Balanced samples and opposite noise leave next to nothing for it to explain by chance.
func explained(residual, y []float64, inputs, dim int) float64 {
	each := len(y) / inputs
	total := 0.0
	for first := 0; first < len(y); first += each {
		for j := range dim {
			own := coordinate(residual[first:first+each], j, dim)
			ownY := coordinate(y[first:first+each], j, dim)
			mean := stat.Mean(own, nil)
			covariance := stat.Covariance(own, ownY, nil)
			total += mean*mean + covariance*covariance/stat.Variance(ownY, nil)
		}
	}
	return total / float64(inputs*dim)
}

// lossRatios are the σ/α at which rows are denoised, for data of unit spread.
var lossRatios = []float64{0.05, 0.1, 0.2, 0.4, 0.8, 1.6, 3.2}

// losses returns each row's denoising loss for data of some spread, weighted as the v head's so that every level counts alike.
// It is nil for a reading that cannot run.
func (r Reading) losses(ctx context.Context, rows dataset.Set, sd float64) []float64 {
	network, err := r.Network.At(rows.X)
	if err != nil {
		return nil
	}
	defer network.Close()
	losses := make([]float64, len(rows.Y))
	for key, ratio := range lossRatios {
		at := r.Nearest(ratio * sd)
		t, err := r.try(ctx, network, at, rows.Y, key)
		if err != nil {
			return nil
		}
		weight := 1/(sd*sd) + 1/math.Pow(denoise.Ratio(at), 2)
		perRow := len(t.y) / len(losses)
		for n, denoised := range denoise.Denoised(at, t.y, t.output) {
			miss := denoised - t.clean[n]
			losses[n/perRow] += weight * miss * miss / float64(perRow*len(lossRatios))
		}
	}
	return losses
}

// ownLoss is the mean of the losses that the model expects: those on rows whose y is one of its own samples.
func (r Reading) ownLoss(ctx context.Context, rows dataset.Set) float64 {
	s, err := denoise.New(r.Network, r.TimeScale, r, 0)
	if err != nil {
		return math.NaN()
	}
	samples, err := s.Sample(ctx, rows.X, 1, 0)
	if err != nil {
		return math.NaN()
	}
	return stat.Mean(r.losses(ctx, dataset.Set{X: rows.X, Y: samples}, rowSpread(rows)), nil)
}

func rowSpread(rows dataset.Set) float64 { return stat.Mean(dataset.ScaleOf(rows.Y).SD, nil) }

// spread returns at most n of some items, evenly spaced from the first to the last.
func spread[T any](items []T, n int) []T {
	if len(items) <= n {
		return items
	}
	some := make([]T, n)
	for i := range some {
		some[i] = items[i*(len(items)-1)/(n-1)]
	}
	return some
}
