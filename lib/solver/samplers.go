package solver

import (
	"math"

	"github.com/varpath/varpath/lib/ou"
	"github.com/varpath/varpath/lib/process"
)

// The samplers of this file integrate the probability-flow ODE in a process's own time s and scale,
// dY/ds = α′·ŷ₀ + σ′·ẑ. The ODE is the same for every process, but a finite step of it is not.
// EDM is Karras et al. 2022, arXiv:2206.00364, and k-diffusion is the library github.com/crowsonkb/k-diffusion.

// Euler is Euler's method. On VE it is DDIM.
func Euler(p process.Process) Solver {
	step := func(f Field, s, next, y float64) float64 {
		return y + (next-s)*f(s, y)
	}
	return Solver{Name: "Euler", Order: 1, Process: p, Step: inOwnTime(p, step), on: Euler}
}

// Heun is Heun's method: EDM's deterministic sampler on VE, and the paper's PF-ODE on OU.
func Heun(p process.Process) Solver {
	step := func(f Field, s, next, y float64) float64 {
		h := next - s
		slope := f(s, y)
		guess := y + h*slope
		return y + h*(slope+f(next, guess))/2
	}
	return Solver{Name: "Heun", Order: 2, Process: p, Step: inOwnTime(p, step), on: Heun}
}

// Midpoint takes the slope halfway in s. [DPM2] takes it halfway in log(σ/α).
func Midpoint(p process.Process) Solver {
	step := func(f Field, s, next, y float64) float64 {
		h := next - s
		guess := y + h/2*f(s, y)
		return y + h*f((s+next)/2, guess)
	}
	return Solver{Name: "Midpoint", Order: 2, Process: p, Step: inOwnTime(p, step), on: Midpoint}
}

// LMS is the Adams–Bashforth method, as in k-diffusion: it integrates the cubic through the last four slopes.
// Its first steps have fewer, and the very first is Euler's, which holds the whole to the second order.
func LMS(p process.Process) Solver {
	step := func(s Field, t, next, y float64, past []Point) float64 {
		points := append([]Point{at(s, t, y)}, past...)
		times := make([]float64, len(points))
		slopes := make([]float64, len(points))
		for i, point := range points {
			times[i], _ = ownTime(p, point.T)
			slopes[i] = point.slope(p, times[i])
		}
		from, scale := ownTime(p, t)
		to, endScale := ownTime(p, next)
		change := integral(polynomial(times, slopes), from, to)
		return (scale*y + change) / endScale
	}
	return Solver{Name: "LMS", Order: 2, Process: p, Memory: 3, Multistep: step, on: LMS}
}

// EulerAncestral is k-diffusion's sampler of that name. It takes Euler's step too far, and lets the forward process
// bring y back to the next time. On VE it is DDPM.
func EulerAncestral(p process.Process) Solver {
	// The step goes down to where σ/α is its next value squared, over its present one.
	down := func(t, next float64) float64 { return math.Log1p(math.Expm1(next) * math.Expm1(next) / math.Expm1(t)) }
	euler := Euler(p).Step
	return Solver{
		Name: "Euler-a", Order: 1, Process: p, on: EulerAncestral,
		Step: func(s Field, t, next, y float64) float64 {
			beyond := down(t, next)
			return ou.Decay(next-beyond) * euler(s, t, beyond, y)
		},
		Noise: func(t, next float64) float64 { return ou.NoiseVar(next - down(t, next)) },
	}
}

// Churning holds the settings of EDM's stochastic sampler, which it calls S_churn, S_tmin, S_tmax and S_noise.
type Churning struct {
	// Before each of K steps, noise raises σ/α by the factor 1 + min(Amount/K, √2 − 1).
	Amount float64
	// It does so only while σ/α lies from Min to Max. A Max of 0 is no limit.
	Min, Max float64
	// Noise multiplies that noise's standard deviation. The default is 1.
	Noise float64
}

// Churn is EDM's stochastic sampler, with an amount of churn at every noise level.
func Churn(p process.Process, amount float64) Solver { return Churning{Amount: amount}.On(p) }

// On returns Heun's method on a process, with the churn before each step.
func (c Churning) On(p process.Process) Solver {
	s := renamed("Churn", Heun(p))
	s.on = c.On
	s.RaiseNoise = c.Noise
	s.Raise = func(t float64, steps int) float64 {
		const slack = 1e-9 // a limit that is a level of the grid includes it, whatever the rounding
		ratio := math.Sqrt(math.Expm1(t))
		if ratio < c.Min*(1-slack) || c.Max > 0 && ratio > c.Max*(1+slack) {
			return t
		}
		gamma := min(c.Amount/float64(steps), math.Sqrt2-1)
		return t + math.Log1p(gamma*(2+gamma)*ou.NoiseVar(t))
	}
	return s
}

// inOwnTime turns a step of dY/ds = f(s, Y), in a process's own time and scale, into a Step.
func inOwnTime(p process.Process, step func(f Field, s, next, y float64) float64) func(Field, float64, float64, float64) float64 {
	return func(score Field, t, next, y float64) float64 {
		from, scale := ownTime(p, t)
		to, endScale := ownTime(p, next)
		f := func(s, y float64) float64 {
			time, c, _ := p.ToOU(s)
			// The ends keep the grid's very times, which rounding would miss, so that steps share the score's table.
			switch s {
			case from:
				time, c = t, scale
			case to:
				time, c = next, endScale
			}
			return at(score, time, y/c).slope(p, s)
		}
		return step(f, from, to, scale*y) / endScale
	}
}

// ownTime is FromOU. Past the process's end it gives NaN, which Tableau explains.
func ownTime(p process.Process, t float64) (s, c float64) {
	s, c, err := p.FromOU(t)
	if err != nil {
		return math.NaN(), math.NaN()
	}
	return s, c
}

// slope is dY/ds at the point, whose time on the process is s.
func (pt Point) slope(p process.Process, s float64) float64 {
	if !(s > 0) {
		return math.NaN()
	}
	dAlpha, dSigma := p.Derivatives(s)
	return dAlpha*pt.denoised() + dSigma*pt.noise()
}
