// Package process relates other forward processes, and other outputs of a network, to the OU score that the solvers take.
//
// Any process Y_s = α_s·Y₀ + σ_s·Z is the OU process in other coordinates: with c = √(α² + σ²)
// and t = log(1 + σ²/α²), Y_s = c·Y_t^OU. So one oracle and one set of engines serve them all.
package process

import (
	"errors"
	"fmt"
	"math"
)

// Process is a forward process Y_s = α_s·Y₀ + σ_s·Z, in its own time s from 0 to End. The ratio σ/α must rise with s.
type Process struct {
	Name         string
	Alpha, Sigma func(s float64) float64
	End          float64
	// From and To are the times between which it is usually sampled.
	From, To float64
	// Exploding says that a chain starts from N(0, σ²), and not from N(0, 1).
	Exploding bool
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
	return math.Log1p(sigma / alpha * sigma / alpha), math.Hypot(alpha, sigma), nil
}

// FromOU is the inverse of ToOU: it returns the process's own time, and c, at the OU time t.
func (p Process) FromOU(t float64) (s, c float64, err error) {
	if err := p.validate(); err != nil {
		return 0, 0, err
	}
	ratio, low, high := math.Sqrt(math.Expm1(t)), 0.0, p.End
	for s = high / 2; low < s && s < high; s = (low + high) / 2 {
		if p.Sigma(s) < ratio*p.Alpha(s) {
			low = s
		} else {
			high = s
		}
	}
	reached, c, err := p.ToOU(s)
	if err != nil || !(math.Abs(reached-t) <= 1e-6*t) || math.IsInf(t, 0) {
		return 0, 0, fmt.Errorf("the process %q does not reach the OU time t = %.6g, where σ/α = %.6g, between s = 0 and %g: "+
			"shorten the Grid, or check that σ/α rises", p.Name, t, ratio, p.End)
	}
	return s, c, nil
}

func (p Process) validate() error {
	if p.Alpha == nil || p.Sigma == nil || !(p.End > 0) || math.IsInf(p.End, 0) {
		return errors.New("a process needs Alpha, Sigma and a positive End: take one of process.All, or write your own")
	}
	return nil
}
