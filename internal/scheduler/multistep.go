package scheduler

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/varpath/varpath/internal/denoise"
)

// These samplers step in λ = log(α/σ). A step of length h takes the first-order one, and adds multiples of ŷ₀'s differences.

func lambda(l denoise.Level) float64 { return -math.Log(denoise.Ratio(l)) }

// firstOrder solves the ODE (rate 1) or the SDE's mean (rate 2) with ŷ₀ held fixed.
func firstOrder(from denoise.Memory, to denoise.Level, rate float64) []float64 {
	h := lambda(to) - lambda(from.Level)
	kept := math.Exp(-rate * h)
	return denoise.Sum(kept*to.Alpha/from.Level.Alpha, from.Y, (1-kept)*to.Alpha, from.Denoised)
}

// slope returns the change of ŷ₀ in λ between two steps.
func slope(a, b denoise.Memory) []float64 {
	distance := lambda(a.Level) - lambda(b.Level)
	return denoise.Sum(1/distance, a.Denoised, -1/distance, b.Denoised)
}

// dpmStep is the multistep DPM-Solver++ and its SDE form (Lu et al. 2022, arXiv:2211.01095).
func (s Scheduler) dpmStep(c *denoise.Chain, levels []denoise.Level, k int) {
	at, next := levels[k], levels[k-1]
	now := denoise.Memory{Level: at, Y: c.Y, Denoised: s.limited(c.Denoise(at, c.Y), c.Dim)}
	rate := 1.0
	if s.isSDE() {
		rate = 2
	}
	h := lambda(next) - lambda(at)
	order := min(s.dpmOrder(k, len(levels)-1), 1+len(c.Past))
	if h == 0 { // a respaced grid may end at its own last σ
		order = 1
	}

	// The exact solution weights ŷ₀ by phi1, its slope by h·phi2, and its curvature by h²·phi3.
	phi1 := -math.Expm1(-rate * h)
	phi2 := 1 - phi1/(rate*h)
	phi3 := 0.5 - phi2/(rate*h)
	c.Y = firstOrder(now, next, rate)
	switch {
	case order == 2 && s.SolverType == "heun":
		floats.AddScaled(c.Y, next.Alpha*h*phi2, slope(now, c.Past[0]))
	case order == 2:
		floats.AddScaled(c.Y, next.Alpha*h*phi1/2, slope(now, c.Past[0]))
	case order == 3:
		newer, older := slope(now, c.Past[0]), slope(c.Past[0], c.Past[1])
		span := lambda(at) - lambda(c.Past[1].Level)
		curvature := denoise.Sum(1/span, newer, -1/span, older)
		slopeNow := denoise.Sum(1, newer, lambda(at)-lambda(c.Past[0].Level), curvature)
		if s.isSDE() {
			phi3 = phi3 - 1 // diffusers subtracts the half here
		}
		floats.AddScaled(c.Y, next.Alpha*h*phi2, slopeNow)
		floats.AddScaled(c.Y, next.Alpha*h*h*phi3, curvature)
	}
	if s.isSDE() {
		c.AddNoise(next.Sigma * math.Sqrt(phi1))
	}
	c.Remember(now, s.SolverOrder-1)
}

// dpmOrder lowers the order of the last step, and on a short grid that of the last two.
func (c config) dpmOrder(k, steps int) int {
	const shortGrid = 15
	switch {
	case c.LowerOrderFinal && steps < shortGrid:
		return min(c.SolverOrder, k)
	case k == 1 && (c.EulerAtFinal || c.FinalSigma == "zero"):
		return 1
	}
	return c.SolverOrder
}

// uniPCStep is UniPC in its data form (Zhao et al. 2023, arXiv:2302.04867). The new ŷ₀ first corrects the step that led here.
func (s Scheduler) uniPCStep(c *denoise.Chain, levels []denoise.Level, k int) {
	at := levels[k]
	now := denoise.Memory{Level: at, Y: c.Y, Denoised: s.limited(c.Denoise(at, c.Y), c.Dim)}
	previousIndex := len(levels) - 2 - k // as diffusers counts steps
	if len(c.Past) > 0 && !slices.Contains(s.DisableCorrector, previousIndex) {
		earlier := c.Past[1:min(s.uniPCOrder(k+1), len(c.Past))]
		now.Y = s.uniPCUpdate(c.Past[0], at, append([]denoise.Memory{now}, earlier...))
	}
	earlier := c.Past[:min(s.uniPCOrder(k)-1, len(c.Past))]
	c.Y = s.uniPCUpdate(now, levels[k-1], earlier)
	c.Remember(now, s.SolverOrder)
}

func (c config) uniPCOrder(k int) int {
	if c.LowerOrderFinal {
		return min(c.SolverOrder, k)
	}
	return c.SolverOrder
}

// uniPCUpdate steps to a level with the help of ŷ₀ at some others. The corrector has the step's own end among them.
func (c config) uniPCUpdate(from denoise.Memory, to denoise.Level, others []denoise.Memory) []float64 {
	y := firstOrder(from, to, 1)
	h := lambda(to) - lambda(from.Level)
	if len(others) == 0 || h == 0 {
		return y
	}
	// With one other point, the weight of its slope is B(h)/2.
	weights := []float64{-math.Expm1(-h) / 2}
	if c.SolverType == "bh1" {
		weights[0] = h / 2
	}
	if len(others) > 1 {
		places := make([]float64, len(others))
		for i, other := range others {
			places[i] = (lambda(other.Level) - lambda(from.Level)) / h
		}
		weights = exactWeights(places, h)
	}
	for i, other := range others {
		floats.AddScaled(y, to.Alpha*h*weights[i], slope(other, from))
	}
	return y
}

// exactWeights returns the weights of the slopes to some places that make a step exact for a polynomial ŷ₀.
// A place is a share of the step.
func exactWeights(places []float64, h float64) []float64 {
	n := len(places)
	powers := mat.NewDense(n, n, nil)
	integrals := mat.NewVecDense(n, nil)
	integral := -math.Expm1(-h)
	for i := range n {
		// This is the integral of h·e^(h·(u−1))·u^(i+1) over u from 0 to 1, by parts.
		integral = 1 - float64(i+1)*integral/h
		integrals.SetVec(i, integral)
		for j, place := range places {
			powers.Set(i, j, math.Pow(place, float64(i)))
		}
	}
	var weights mat.VecDense
	_ = weights.SolveVec(powers, integrals) // the places differ, so the matrix is regular
	return weights.RawVector().Data
}
