package exercise

import (
	"fmt"
	"math"

	"github.com/varpath/varpath/lib/oracle"
	"github.com/varpath/varpath/lib/ou"
	"github.com/varpath/varpath/lib/solver"
)

// Response marks a draw from Sine-Hetero (notebook 1).
func Response(answer func(x, eps float64) float64) string {
	type f = func(x, eps float64) float64
	mean, variance := oracle.Sine.Mean, oracle.Sine.Var
	return mark(answer, func(x, eps float64) float64 { return mean(x) + math.Sqrt(variance(x))*eps },
		func(answer f, n float64) (float64, string) {
			return answer(n/10, n-2.5), fmt.Sprintf("x = %g and ε = %g", n/10, n-2.5)
		},
		mistake[f]{func(x, eps float64) float64 { return mean(x) + variance(x)*eps }, "The noise is scaled by σ, and not by σ²."},
		mistake[f]{func(x, eps float64) float64 { return mean(x) + eps }, "The size of the noise depends on x."},
		mistake[f]{func(x, _ float64) float64 { return mean(x) }, "That is the mean alone."})
}

// Forward marks a sample of the forward process (notebook 2).
func Forward(answer func(t, y0, z float64) float64) string {
	type f = func(t, y0, z float64) float64
	return mark(answer, ou.Perturb,
		func(answer f, n float64) (float64, string) {
			return answer(n/2, 1.5, n-2.5), fmt.Sprintf("t = %g, y0 = 1.5 and z = %g", n/2, n-2.5)
		},
		mistake[f]{func(t, y0, z float64) float64 { return ou.Decay(t)*y0 + ou.NoiseVar(t)*z },
			"1 − e⁻ᵗ is the variance of the noise. Z needs its square root."},
		mistake[f]{func(t, y0, z float64) float64 { return math.Exp(-t)*y0 + ou.NoiseSD(t)*z }, "The signal decays at the rate 1/2."},
		mistake[f]{func(t, y0, z float64) float64 { return y0 + ou.NoiseSD(t)*z }, "The signal shrinks as the noise grows."})
}

// Loss marks one example's term of the weighted score-matching loss (notebook 3).
func Loss(answer func(t, score, z, gamma float64) float64) string {
	type f = func(t, score, z, gamma float64) float64
	// The weight is ϑ^(weight·γ), and the target is sign·z/ϑ^power.
	loss := func(weight, sign, power float64) f {
		return func(t, score, z, gamma float64) float64 {
			miss := score - sign*z/math.Pow(ou.NoiseSD(t), power)
			return math.Pow(ou.NoiseSD(t), weight*gamma) * miss * miss
		}
	}
	return mark(answer, loss(2, -1, 1),
		func(answer f, n float64) (float64, string) {
			return answer(n/4, 0.8, n-2.5, n/2), fmt.Sprintf("t = %g, score = 0.8, z = %g and γ = %g", n/4, n-2.5, n/2)
		},
		mistake[f]{loss(2, 1, 1), "The target is −Z/ϑ: the score points back against the noise."},
		mistake[f]{loss(0, -1, 1), "The weight is missing."},
		mistake[f]{loss(1, -1, 1), "The weight's power is 2γ."},
		mistake[f]{loss(2, -1, 0), "The target divides Z by ϑ."},
		mistake[f]{loss(2, -1, 2), "The target divides Z by ϑ, and not by ϑ²."})
}

// Midpoint marks a step of the midpoint method on the probability-flow ODE, from t down to t − h (notebook 4).
func Midpoint(answer func(s solver.Field, t, h, y float64) float64) string {
	type f = func(s solver.Field, t, h, y float64) float64
	// The velocity is read after the shares dt and dy of a step, in t and in y.
	step := func(sign, dt, dy float64) f {
		return func(s solver.Field, t, h, y float64) float64 {
			u := func(t, y float64) float64 { return sign * (y + s(t, y)) / 2 }
			return y + h*u(t-dt*h, y+dy*h*u(t, y))
		}
	}
	return mark(answer, step(1, 0.5, 0.5),
		func(answer f, n float64) (float64, string) {
			s := func(t, y float64) float64 { return -y - math.Sin(y)/t }
			return answer(s, n, 0.5, 1.5), fmt.Sprintf("s = −y − sin(y)/t, t = %g, h = 0.5 and y = 1.5", n)
		},
		mistake[f]{step(1, 0, 0), "That is Euler's step. Read the velocity half way."},
		mistake[f]{step(1, 0, 0.5), "Half way, the time has changed too."},
		mistake[f]{step(1, -0.5, 0.5), "Time falls, so half way is t − h/2."},
		mistake[f]{step(1, 0.5, 0), "Half way, y has moved too."},
		mistake[f]{step(-1, 0.5, 0.5), "Time falls, so the step goes against dy/dt: it adds h·u."})
}
