package solver

import (
	"math"

	"github.com/varpath/varpath/lib/ou"
)

// The samplers of this file work on X = Y/a in λ = log(a/ϑ), where the ODE is dX/dλ = ŷ₀ − X on every process.
// They solve its linear part exactly, and extrapolate ŷ₀ from earlier steps, so a step costs one evaluation.

// Point is where an earlier step began: the time, y, and the score there.
type Point struct{ T, Y, Score float64 }

// clean is ŷ₀, by Tweedie's formula.
func (pt Point) clean() float64 { return (pt.Y + ou.NoiseVar(pt.T)*pt.Score) / ou.Decay(pt.T) }

func lambda(t float64) float64 { return -math.Log(math.Expm1(t)) / 2 }

// DPMPP2M is DPM-Solver++(2M): DDIM with ŷ₀ carried on to the middle of the step.
var DPMPP2M = Solver{Name: "DPM++2M", Order: 2, Memory: 1, Multistep: func(s Field, t, next, y float64, past []Point) float64 {
	return relax(t, next, y, halfway(Point{t, y, s(t, y)}, next, past), 1)
}}

// DPMPP2MSDE is SDE-DPM-Solver++(2M). The reverse SDE pulls X to ŷ₀ twice as fast as the ODE does, and adds noise.
var DPMPP2MSDE = Solver{
	Name: "DPM++2M-SDE", Order: 2, Memory: 1,
	Multistep: func(s Field, t, next, y float64, past []Point) float64 {
		return relax(t, next, y, halfway(Point{t, y, s(t, y)}, next, past), 2)
	},
	Noise: func(t, next float64) float64 { return -ou.NoiseVar(next) * math.Expm1(-2*(lambda(next)-lambda(t))) },
}

// UniPC is UniPC-2 in its data form, with B(h) = e^h − 1. It predicts as DPM++2M does. But the score at the predicted y
// first corrects the step that led there, at no further cost.
var UniPC = Solver{Name: "UniPC", Order: 3, Memory: 2, Multistep: func(s Field, t, next, y float64, past []Point) float64 {
	now := Point{t, y, s(t, y)}
	if len(past) > 0 {
		last, used := past[0].T, halfway(past[0], t, past[1:])
		better := (past[0].clean() + now.clean()) / 2
		if len(past) > 1 {
			from, to := lambda(last), lambda(t)
			parabola := polynomial([]float64{to, from, lambda(past[1].T)}, []float64{now.clean(), past[0].clean(), past[1].clean()})
			better = integral(func(l float64) float64 { return math.Exp(l-to) * parabola(l) }, from, to) / -math.Expm1(from-to)
		}
		y += relax(last, t, 0, better-used, 1)
	}
	return relax(t, next, y, halfway(now, next, past), 1)
}}

// relax solves dX/dλ = rate·(clean − X) over a step.
func relax(t, next, y, clean, rate float64) float64 {
	x := y / ou.Decay(t)
	return ou.Decay(next) * (x - math.Expm1(-rate*(lambda(next)-lambda(t)))*(clean-x))
}

// halfway extrapolates ŷ₀ to the middle of a step, along the line from the step before it if there is one.
func halfway(now Point, next float64, past []Point) float64 {
	if len(past) == 0 {
		return now.clean()
	}
	slope := (now.clean() - past[0].clean()) / (lambda(now.T) - lambda(past[0].T))
	return now.clean() + slope*(lambda(next)-lambda(now.T))/2
}
