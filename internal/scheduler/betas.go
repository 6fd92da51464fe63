package scheduler

import (
	"math"
	"slices"
)

// single rounds to float32, in which diffusers keeps its schedule. That can decide which whole timestep a σ belongs to.
func single(v float64) float64 { return float64(float32(v)) }

// linspace returns n values from one end to the other, with NumPy's rounding.
func linspace(from, to float64, n int) []float64 {
	values := make([]float64, n)
	values[0] = from
	for i := 1; i < n; i++ {
		step := (to - from) / float64(n-1)
		values[i] = float64(float64(i)*step) + from // the conversion keeps the product from being fused with the sum
	}
	if n > 1 {
		values[n-1] = to
	}
	return values
}

// betas returns the variance that each step of the forward process adds.
func (c config) betas() []float64 {
	if c.TrainedBetas != nil {
		return slices.Clone(c.TrainedBetas)
	}
	betas := linspace(0, 1, c.TrainSteps)
	for t, share := range betas {
		switch c.BetaSchedule {
		case "linear":
			betas[t] = c.BetaStart + share*(c.BetaEnd-c.BetaStart)
		case "scaled_linear":
			root := (1-share)*math.Sqrt(c.BetaStart) + share*math.Sqrt(c.BetaEnd)
			betas[t] = root * root
		case "sigmoid":
			betas[t] = c.BetaStart + (c.BetaEnd-c.BetaStart)/(1+math.Exp(6-12*share))
		case "squaredcos_cap_v2": // Nichol and Dhariwal, ICML 2021
			alpha := func(t int) float64 { return math.Cos((float64(t)/float64(c.TrainSteps) + 0.008) / 1.008 * math.Pi / 2) }
			kept := alpha(t+1) / alpha(t)
			betas[t] = min(1-kept*kept, 0.999)
		}
	}
	return betas
}

// alphaBars returns ᾱ = α² at each timestep of training.
func (c config) alphaBars() []float64 {
	bars := c.betas()
	product := 1.0
	for t, beta := range bars {
		product *= single(1 - single(beta))
		bars[t] = single(product)
	}
	if !c.ZeroSNR {
		return bars
	}
	// Zero terminal SNR moves α so that it ends at 0 and starts where it did (arXiv:2305.08891).
	first, last := math.Sqrt(bars[0]), math.Sqrt(bars[len(bars)-1])
	for t, bar := range bars {
		alpha := (math.Sqrt(bar) - last) * first / (first - last)
		bars[t] = single(alpha * alpha)
	}
	if !c.is(DDPM, DDIM) {
		bars[len(bars)-1] = 0x1p-24 // these classes work with σ/α, which must stay finite
	}
	return bars
}

// ratios returns σ/α at each timestep of training. That is what diffusers calls a sigma, except on a flow.
func ratios(alphaBars []float64) []float64 {
	ratios := make([]float64, len(alphaBars))
	for t, bar := range alphaBars {
		ratios[t] = single(math.Sqrt(single(single(1-bar) / bar)))
	}
	return ratios
}
