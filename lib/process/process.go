// Package process relates other forward processes, and other outputs of a network, to the OU score that the solvers take.
//
// Any process Y_s = α_s·Y₀ + σ_s·Z is the OU process in other coordinates: with c = √(α² + σ²)
// and t = log(1 + σ²/α²), Y_s = c·Y_t^OU. So one oracle and one set of engines serve them all.
package process

import (
	"errors"
	"fmt"
	"math"

	"gonum.org/v1/gonum/diff/fd"

	"github.com/varpath/varpath/internal/misuse"
)

// Process is a forward process Y_s = α_s·Y₀ + σ_s·Z, in its own time s from 0 to End. The ratio σ/α must rise with s.
type Process struct {
	Name         string
	Alpha, Sigma func(s float64) float64
	End          float64
	// From and To are the times between which it is usually sampled, and Spacing is its usual grid.
	From, To float64
	Spacing  Spacing
	// Exploding says that a chain starts from N(0, σ²), and not from N(0, 1).
	Exploding bool
	// Reversed says that its networks count time from the noise. They are told End − s, and their velocity has the other sign.
	Reversed bool

	// known holds the closed forms of one of this package's processes.
	known *formulas
}

// formulas are α, σ, their derivatives, and the time at which σ/α has a given value.
type formulas struct {
	alpha, sigma func(s float64) float64
	derivatives  func(s float64) (dAlpha, dSigma float64)
	timeAt       func(ratio float64) float64
}

// with returns the process that some formulas define.
func (p Process) with(f formulas) Process {
	p.Alpha, p.Sigma = f.alpha, f.sigma
	p.known = &f
	return p
}

// knownAt says whether the closed forms hold at s. They do not for a copy whose Alpha or Sigma was replaced.
func (p Process) knownAt(s float64) bool {
	return p.known != nil && p.known.alpha(s) == p.Alpha(s) && p.known.sigma(s) == p.Sigma(s)
}

// Derivatives returns dα/ds and dσ/ds at s > 0. For a process of your own they are central differences.
func (p Process) Derivatives(s float64) (dAlpha, dSigma float64) {
	misuse.Check(p.validate())
	misuse.If(!(s > 0 && s <= p.End), "the derivatives of the process %q need s above 0 and at most %g, not %g", p.Name, p.End, s)
	if p.knownAt(s) {
		return p.known.derivatives(s)
	}
	central := &fd.Settings{Formula: fd.Central, Step: 1e-5 * s}
	return fd.Derivative(p.Alpha, s, central), fd.Derivative(p.Sigma, s, central)
}

// ToOU returns the OU time t and the factor c with Y_s = c·Y_t^OU. It needs α > 0, so a flow must stay below s = 1.
func (p Process) ToOU(s float64) (t, c float64, err error) {
	if err := p.validate(); err != nil {
		return 0, 0, err
	}
	alpha, sigma := p.Alpha(s), p.Sigma(s)
	if !(s >= 0 && s <= p.End && alpha > 0 && sigma >= 0) || math.IsInf(alpha+sigma, 0) {
		return 0, 0, fmt.Errorf("the process %q has α = %g and σ = %g at s = %g: it needs α > 0, σ ≥ 0 and s from 0 to %g",
			p.Name, alpha, sigma, s, p.End)
	}
	t = math.Log1p(sigma / alpha * sigma / alpha)
	return t, math.Hypot(alpha, sigma), nil
}

// FromOU is the inverse of ToOU: it returns the process's own time, and c, at the OU time t.
func (p Process) FromOU(t float64) (s, c float64, err error) {
	if err := p.validate(); err != nil {
		return 0, 0, err
	}
	ratio := math.Sqrt(math.Expm1(t))
	s = p.timeAt(ratio)
	reached, c, err := p.ToOU(s)
	if err != nil || !(math.Abs(reached-t) <= 1e-6*t) || math.IsInf(t, 0) {
		return 0, 0, fmt.Errorf("the process %q does not reach the OU time t = %.6g, where σ/α = %.6g, between s = 0 and %g: "+
			"shorten the Grid, or check that σ/α rises", p.Name, t, ratio, p.End)
	}
	return s, c, nil
}

// timeAt returns the time at which σ/α has a given value: in closed form, or else by bisection.
func (p Process) timeAt(ratio float64) float64 {
	if p.known != nil {
		s := max(0, min(p.known.timeAt(ratio), p.End)) // rounding may pass an end
		if p.knownAt(s) {
			return s
		}
	}
	low, high := 0.0, p.End
	for {
		middle := (low + high) / 2
		switch {
		case middle <= low || middle >= high:
			return middle
		case p.Sigma(middle) < ratio*p.Alpha(middle):
			low = middle
		default:
			high = middle
		}
	}
}

func (p Process) validate() error {
	if p.Alpha == nil || p.Sigma == nil || !(p.End > 0) || math.IsInf(p.End, 0) {
		return errors.New("a process needs Alpha, Sigma and a positive End: take one of process.All, or write your own")
	}
	return nil
}
