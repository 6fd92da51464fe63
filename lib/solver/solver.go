// Package solver holds one step of each reverse solver, written as in Algorithm 1.
//
// A step leads from time t down to time next: Y_next = Step(Y_t) + √Noise · Z. It is a formula in plain
// float64 arithmetic, and it stands only here. Package chain reads the formula's coefficients
// with [Solver.Tableau] and applies them to whole arrays, as a GoMLX graph or on a table of the score.
package solver

import (
	"math"

	"github.com/varpath/varpath/lib/process"
)

// Field is the score s(t, y) at one input.
type Field func(t, y float64) float64

// Solver is a way to step backwards in time.
type Solver struct {
	Name string
	// Order is the power of the step size at which the error of the mean and variance falls.
	// It is a declared fact, which the tests measure. No engine reads it.
	Order int
	// Step is the noise-free map Φ. It must be a weighted sum of y and of score values, and so must
	// every point at which it asks for the score. The weights may depend on t and next.
	Step func(s Field, t, next, y float64) float64
	// Noise returns the variance σ² that the step adds. It is nil for a deterministic solver.
	Noise func(t, next float64) float64

	// Multistep replaces Step for a solver that also uses where its last Memory steps began, the latest first.
	Multistep func(s Field, t, next, y float64, past []Point) float64
	Memory    int
	// Last, if it is set, replaces Multistep on the step that ends a grid. Set it to nil to keep the full order there.
	Last func(s Field, t, next, y float64, past []Point) float64
	// Raise, if it is set, gives the time to which the forward process takes y before each Step, on a grid of some steps.
	Raise func(t float64, steps int) float64
	// RaiseNoise, if it is set, multiplies the standard deviation of the noise that the raise adds.
	RaiseNoise float64
	// Process is set by a solver that steps in that process's own time. It must reach the grid's times.
	Process process.Process

	// on makes the same method for another process.
	on func(process.Process) Solver
}

// EM is the Euler–Maruyama step of the reverse SDE.
var EM = Solver{
	Name: "EM", Order: 1,
	Step: func(s Field, t, next, y float64) float64 {
		h := t - next
		return y + h*(y/2+s(t, y))
	},
	Noise: func(t, next float64) float64 { return t - next },
}

// ExpInt is the exponential integrator: it freezes the score and solves the rest of the SDE exactly.
var ExpInt = Solver{
	Name: "ExpInt", Order: 1,
	Step: func(s Field, t, next, y float64) float64 {
		h := t - next
		return math.Exp(h/2)*y + 2*math.Expm1(h/2)*s(t, y)
	},
	Noise: func(t, next float64) float64 { return math.Expm1(t - next) },
}

// PFODE is Heun's step of the probability-flow ODE (equation 48).
var PFODE = Solver{
	Name: "PF-ODE", Order: 2,
	Step: func(s Field, t, next, y float64) float64 {
		f := func(t, y float64) float64 { return -y/2 - s(t, y)/2 }
		h := t - next
		slope := f(t, y)
		guess := y - h*slope
		return y - h/2*(slope+f(next, guess))
	},
}

// Paper returns the three solvers of the study.
func Paper() []Solver { return []Solver{EM, ExpInt, PFODE} }
