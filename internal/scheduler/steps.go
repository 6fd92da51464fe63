package scheduler

import (
	"math"
	"slices"

	"github.com/varpath/varpath/internal/denoise"
)

// Each step takes a chain from levels[k] to levels[k−1].

// ddpmStep draws from the forward process's posterior: equations 6 and 7 of Ho et al. 2020, arXiv:2006.11239.
func (s Scheduler) ddpmStep(c *denoise.Chain, levels []denoise.Level, k int) {
	at, next := levels[k], levels[k-1]
	denoised := s.limited(c.Denoise(at, c.Y), c.Dim)
	decay := at.Alpha / next.Alpha
	beta := 1 - decay*decay
	noiseKept := next.Sigma * next.Sigma / (at.Sigma * at.Sigma)
	c.Y = denoise.Sum(next.Alpha*beta/(at.Sigma*at.Sigma), denoised, decay*noiseKept, c.Y)
	switch {
	case at.Time == 0:
	case s.Variance == "fixed_large":
		c.AddNoise(math.Sqrt(beta))
	default:
		c.AddNoise(math.Sqrt(beta * noiseKept))
	}
}

// ddimStep is equations 12 and 16 of Song, Meng and Ermon 2020, arXiv:2010.02502. The noise is that of the unclipped ŷ₀.
func (s Scheduler) ddimStep(c *denoise.Chain, levels []denoise.Level, k int) {
	at := levels[k]
	next := s.ddimTarget(at, len(levels)-1)
	denoised := c.Denoise(at, c.Y)
	noise := denoise.Noise(at, c.Y, denoised)
	decay := at.Alpha / next.Alpha
	freshSD := s.Eta * next.Sigma / at.Sigma * math.Sqrt(max(0, 1-decay*decay))
	keptSD := math.Sqrt(max(0, next.Sigma*next.Sigma-freshSD*freshSD))
	c.Y = denoise.Sum(next.Alpha, s.limited(denoised, c.Dim), keptSD, noise)
	c.AddNoise(freshSD)
}

// ddimTarget returns the level that a step aims at. In diffusers that is a fixed stride down, whatever the next timestep is.
func (s Scheduler) ddimTarget(at denoise.Level, steps int) denoise.Level {
	time := at.Time - float64(s.TrainSteps/steps)
	if time < 0 && s.AlphaToOne {
		return s.preserving(0, 1)
	}
	return s.LevelAt(max(0, time))
}

// eulerStep is Euler's method on a flow, or on y/α in σ/α (Karras et al. 2022, arXiv:2206.00364). Both keep ŷ₀ and ẑ fixed.
// A flow's stochastic sampling draws the noise anew instead.
func (s Scheduler) eulerStep(c *denoise.Chain, levels []denoise.Level, k int) {
	at, next := levels[k], levels[k-1]
	denoised := c.Denoise(at, c.Y)
	noise := denoise.Noise(at, c.Y, denoised)
	if s.is(FlowEuler) && s.Stochastic {
		c.Y = denoise.Sum(next.Alpha, denoised, 0, noise)
		c.AddNoise(next.Sigma)
		return
	}
	c.Y = denoise.Sum(next.Alpha, denoised, next.Sigma, noise)
}

// limited returns ŷ₀ after thresholding or clipping.
func (c config) limited(denoised []float64, dim int) []float64 {
	if !c.Thresholding && !c.Clip {
		return denoised
	}
	limited := slices.Clone(denoised)
	if !c.Thresholding {
		clip(limited, c.ClipRange)
		return limited
	}
	// Dynamic thresholding clips each point at a quantile of its own sizes, and scales that back to 1 (arXiv:2205.11487).
	sizes := make([]float64, dim)
	for point := range slices.Chunk(limited, dim) {
		for j, value := range point {
			sizes[j] = math.Abs(value)
		}
		threshold := min(max(quantile(sizes, c.ThresholdRatio), 1), c.ThresholdMax)
		clip(point, threshold)
		for j := range point {
			point[j] /= threshold
		}
	}
	return limited
}

func clip(values []float64, bound float64) {
	for i, value := range values {
		values[i] = max(-bound, min(value, bound))
	}
}

// quantile sorts the values, and interpolates as PyTorch does. Gonum's rule is another.
func quantile(values []float64, p float64) float64 {
	slices.Sort(values)
	place := p * float64(len(values)-1)
	below := int(place)
	above := min(below+1, len(values)-1)
	return values[below] + (place-float64(below))*(values[above]-values[below])
}
