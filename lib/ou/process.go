// Package ou holds the Ornstein–Uhlenbeck forward process dY = −Y/2 dt + dW (equation 1),
// the time grids on which it is reversed, and the score type that drives the reversal.
//
// The process has a closed form: Y_t = a_t·Y_0 + ϑ_t·Z with Z standard normal.
package ou

import "math"

// Decay returns a_t = e^(−t/2), the share of Y_0 that is left at time t.
func Decay(t float64) float64 { return math.Exp(-t / 2) }

// NoiseVar returns ϑ_t² = 1 − e^(−t), the variance of the noise added up to time t.
func NoiseVar(t float64) float64 { return -math.Expm1(-t) }

// NoiseSD returns ϑ_t.
func NoiseSD(t float64) float64 { return math.Sqrt(NoiseVar(t)) }

// Perturb returns Y_t, given Y_0 = y0 and the standard normal draw z.
func Perturb(t, y0, z float64) float64 { return Decay(t)*y0 + NoiseSD(t)*z }

// Moments returns the mean and variance of Y_t, given those of Y_0.
func Moments(t, mean, variance float64) (meanAtT, varianceAtT float64) {
	a := Decay(t)
	return a * mean, a*a*variance + NoiseVar(t)
}
