package solver

import (
	"math"

	"gonum.org/v1/gonum/integrate/quad"

	"github.com/varpath/varpath/lib/ou"
)

// The samplers of this file work on X = Y/a in λ = log(a/ϑ), where the ODE is dX/dλ = ŷ₀ − X on every process.
// They solve its linear part exactly, and extrapolate ŷ₀ from earlier steps, so a step costs one evaluation.
//
// Their last step does not extrapolate. On most grids it is by far the longest in λ, and a line carried so far overshoots.

// The reverse SDE pulls X towards ŷ₀ twice as fast as the ODE does.
const odeRate, sdeRate = 1, 2

// DPMPP2M is DPM-Solver++(2M): DDIM with ŷ₀ carried on to the middle of the step (Lu et al. 2022, arXiv:2211.01095).
var DPMPP2M = Solver{
	Name: "DPM++2M", Order: 2, Memory: 1,
	Multistep: func(s Field, t, next, y float64, past []Point) float64 {
		denoised := halfway(at(s, t, y), next, past)
		return relax(t, next, y, denoised, odeRate)
	},
	Last: func(s Field, t, next, y float64, _ []Point) float64 {
		return relax(t, next, y, at(s, t, y).denoised(), odeRate)
	},
}

// DPMPP2MSDE is SDE-DPM-Solver++(2M), of the same paper.
var DPMPP2MSDE = Solver{
	Name: "DPM++2M-SDE", Order: 2, Memory: 1,
	Multistep: func(s Field, t, next, y float64, past []Point) float64 {
		denoised := halfway(at(s, t, y), next, past)
		return relax(t, next, y, denoised, sdeRate)
	},
	Last: func(s Field, t, next, y float64, _ []Point) float64 {
		return relax(t, next, y, at(s, t, y).denoised(), sdeRate)
	},
	Noise: func(t, next float64) float64 {
		h := lambda(next) - lambda(t)
		return -ou.NoiseVar(next) * math.Expm1(-2*h)
	},
}

// UniPC is UniPC-2 in its data form, with B(h) = e^h − 1 (Zhao et al. 2023, arXiv:2302.04867). It predicts as DPM++2M does.
// But the score at the predicted y first corrects the step that led there, at no further cost. Without Last, its order is 3.
var UniPC = Solver{
	Name: "UniPC", Order: 2, Memory: 2,
	Multistep: func(s Field, t, next, y float64, past []Point) float64 {
		now := at(s, t, y)
		denoised := halfway(now, next, past)
		return relax(t, next, corrected(now, past), denoised, odeRate)
	},
	Last: func(s Field, t, next, y float64, past []Point) float64 {
		now := at(s, t, y)
		return relax(t, next, corrected(now, past), now.denoised(), odeRate)
	},
}

// corrected returns the y that the previous step would have reached, had it known ŷ₀ at its end too.
func corrected(now Point, past []Point) float64 {
	if len(past) == 0 {
		return now.Y
	}
	previous := past[0]
	used := halfway(previous, now.T, past[1:])
	better := (previous.denoised() + now.denoised()) / 2
	if len(past) > 1 {
		// The step's exact solution takes a mean of ŷ₀ with the weight e^λ.
		from, to := lambda(previous.T), lambda(now.T)
		lambdas := []float64{to, from, lambda(past[1].T)}
		parabola := polynomial(lambdas, []float64{now.denoised(), previous.denoised(), past[1].denoised()})
		weighted := func(l float64) float64 { return math.Exp(l-to) * parabola(l) }
		better = integral(weighted, from, to) / -math.Expm1(from-to)
	}
	return now.Y + relax(previous.T, now.T, 0, better-used, odeRate)
}

func lambda(t float64) float64 { return -math.Log(math.Expm1(t)) / 2 }

// relax solves dX/dλ = rate·(denoised − X) over a step.
func relax(t, next, y, denoised, rate float64) float64 {
	x := y / ou.Decay(t)
	h := lambda(next) - lambda(t)
	share := -math.Expm1(-rate * h)
	return ou.Decay(next) * (x + share*(denoised-x))
}

// halfway extrapolates ŷ₀ to the middle of a step, along the line from the step before it if there is one.
func halfway(now Point, next float64, past []Point) float64 {
	if len(past) == 0 {
		return now.denoised()
	}
	slope := (now.denoised() - past[0].denoised()) / (lambda(now.T) - lambda(past[0].T))
	h := lambda(next) - lambda(now.T)
	return now.denoised() + slope*h/2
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

// integral is Gauss–Legendre quadrature. Its ends may come in either order.
func integral(f func(float64) float64, from, to float64) float64 {
	onUnit := func(u float64) float64 { return f(from + u*(to-from)) }
	return (to - from) * quad.Fixed(onUnit, 0, 1, 12, quad.Legendre{}, 0)
}
