package solver

import (
	"math"

	"gonum.org/v1/gonum/diff/fd"
	"gonum.org/v1/gonum/integrate/quad"

	"github.com/varpath/varpath/lib/ou"
	"github.com/varpath/varpath/lib/process"
)

// The samplers of this file integrate the probability-flow ODE in a process's own time s and scale,
// dY/ds = α′·ŷ₀ + σ′·ẑ. The ODE is the same for every process, but a finite step of it is not.

// Samplers returns the samplers that people use outside the paper, on a process.
func Samplers(p process.Process) []Solver {
	return []Solver{Euler(p), Heun(p), Midpoint(p), LMS(p), DPMPP2M, UniPC, EulerAncestral(p), DPMPP2MSDE, Churn(p, 4)}
}

// Euler is Euler's method. On VE it is DDIM.
func Euler(p process.Process) Solver {
	return Solver{Name: "Euler", Order: 1, Process: p, Step: own(p, func(f Field, s, next, y float64) float64 {
		return y + (next-s)*f(s, y)
	})}
}

// Heun is Heun's method: EDM's deterministic sampler on VE, and the paper's PF-ODE on OU.
func Heun(p process.Process) Solver {
	return Solver{Name: "Heun", Order: 2, Process: p, Step: own(p, func(f Field, s, next, y float64) float64 {
		slope := f(s, y)
		return y + (next-s)*(slope+f(next, y+(next-s)*slope))/2
	})}
}

// Midpoint takes the slope halfway in s. [DPM2] takes it halfway in log(σ/α).
func Midpoint(p process.Process) Solver {
	return Solver{Name: "Midpoint", Order: 2, Process: p, Step: own(p, func(f Field, s, next, y float64) float64 {
		return y + (next-s)*f((s+next)/2, y+(next-s)/2*f(s, y))
	})}
}

// LMS is the Adams–Bashforth method: it integrates the cubic through the last four slopes. Its first steps have fewer,
// and the very first is Euler's, which holds the whole to the second order.
func LMS(p process.Process) Solver {
	return Solver{Name: "LMS", Order: 2, Process: p, Memory: 3, Multistep: func(s Field, t, next, y float64, past []Point) float64 {
		var times, slopes []float64
		for _, point := range append([]Point{{t, y, s(t, y)}}, past...) {
			time, _ := clock(p, point.T)
			times, slopes = append(times, time), append(slopes, point.slope(p, time))
		}
		end, endScale := clock(p, next)
		_, scale := clock(p, t)
		return (scale*y + integral(polynomial(times, slopes), times[0], end)) / endScale
	}}
}

// EulerAncestral takes Euler's step too far, and lets the forward process bring y back to the next time. On VE it is DDPM.
func EulerAncestral(p process.Process) Solver {
	beyond := func(t, next float64) float64 { return math.Log1p(math.Expm1(next) * math.Expm1(next) / math.Expm1(t)) }
	euler := Euler(p).Step
	return Solver{
		Name: "Euler-a", Order: 1, Process: p,
		Step: func(s Field, t, next, y float64) float64 {
			return ou.Decay(next-beyond(t, next)) * euler(s, t, beyond(t, next), y)
		},
		Noise: func(t, next float64) float64 { return ou.NoiseVar(next - beyond(t, next)) },
	}
}

// Churn is EDM's stochastic sampler. Before each of K steps of Heun's, noise raises σ/α by the factor 1 + min(amount/K, √2 − 1).
func Churn(p process.Process, amount float64) Solver {
	s := named("Churn", Heun(p))
	s.Raise = func(t float64, steps int) float64 {
		gamma := min(amount/float64(steps), math.Sqrt2-1)
		return t + math.Log1p(gamma*(2+gamma)*ou.NoiseVar(t))
	}
	return s
}

// own turns a step of dY/ds = f(s, Y), in a process's own time and scale, into a Step.
func own(p process.Process, step func(f Field, s, next, y float64) float64) func(Field, float64, float64, float64) float64 {
	return func(score Field, t, next, y float64) float64 {
		from, scale := clock(p, t)
		to, endScale := clock(p, next)
		f := func(s, y float64) float64 {
			time, c, _ := p.ToOU(s)
			// The ends keep the grid's very times, which rounding would miss, so that steps share the score's table.
			switch s {
			case from:
				time, c = t, scale
			case to:
				time, c = next, endScale
			}
			return Point{time, y / c, score(time, y/c)}.slope(p, s)
		}
		return step(f, from, to, scale*y) / endScale
	}
}

// clock is FromOU. Past the process's end it gives NaN, which Tableau explains.
func clock(p process.Process, t float64) (s, c float64) {
	s, c, err := p.FromOU(t)
	if err != nil {
		return math.NaN(), math.NaN()
	}
	return s, c
}

// slope is dY/ds at the point, whose time on the process is s.
func (pt Point) slope(p process.Process, s float64) float64 {
	if math.IsNaN(s) {
		return s
	}
	central := &fd.Settings{Formula: fd.Central, Step: 1e-5 * s}
	return fd.Derivative(p.Alpha, s, central)*pt.clean() + fd.Derivative(p.Sigma, s, central)*-ou.NoiseSD(pt.T)*pt.Score
}

// polynomial returns the polynomial of least degree through some points, in Lagrange's form.
func polynomial(xs, ys []float64) func(float64) float64 {
	return func(x float64) (sum float64) {
		for i, term := range ys {
			for j := range xs {
				if j != i {
					term *= (x - xs[j]) / (xs[i] - xs[j])
				}
			}
			sum += term
		}
		return sum
	}
}

func integral(f func(float64) float64, from, to float64) float64 {
	return (to - from) * quad.Fixed(func(u float64) float64 { return f(from + u*(to-from)) }, 0, 1, 12, quad.Legendre{}, 0)
}
