package solver

import (
	"fmt"
	"math"

	"github.com/varpath/varpath/lib/ou"
)

// The solvers of this file split y into a guess at the clean response and a guess at the noise,
// y = a·ŷ₀ + ϑ·ẑ with ẑ = −ϑ·s, and put the two together again at the next time.

// DDPM is ancestral sampling: it draws from the forward process's posterior, given y and ŷ₀.
var DDPM = named("DDPM", Eta(1))

// DDIM is the first-order exponential step of the probability-flow ODE.
var DDIM = named("DDIM", Eta(0))

// Eta returns the member of the family between DDIM, which adds no noise (eta = 0), and DDPM,
// which adds the reverse SDE's (eta = 1). Outside that range, Tableau returns an error.
func Eta(eta float64) Solver {
	fresh := func(t, next float64) float64 {
		if eta < 0 || eta > 1 {
			return math.NaN()
		}
		return eta * eta * ou.NoiseVar(t-next) * ou.NoiseVar(next) / ou.NoiseVar(t)
	}
	return Solver{
		Name: fmt.Sprintf("η = %g", eta), Order: 1, Noise: fresh,
		Step: func(s Field, t, next, y float64) float64 {
			return renoise(t, next, y, -ou.NoiseSD(t)*s(t, y), fresh(t, next))
		},
	}
}

// DPM2 is the second-order exponential ODE solver DPM-Solver-2: a DDIM step that takes its ẑ from
// the midpoint in λ = log(a/ϑ).
var DPM2 = Solver{
	Name: "DPM-2", Order: 2,
	Step: func(s Field, t, next, y float64) float64 {
		middle := math.Log1p(math.Sqrt(math.Expm1(t) * math.Expm1(next))) // e^t − 1 is e^(−2λ)
		guess := DDIM.Step(s, t, middle, y)
		return renoise(t, next, y, -ou.NoiseSD(middle)*s(middle, guess), 0)
	},
}

// renoise moves y to the next time along the noise z, and leaves room for fresh noise of a given variance.
func renoise(t, next, y, z, fresh float64) float64 {
	clean := (y - ou.NoiseSD(t)*z) / ou.Decay(t)
	return ou.Decay(next)*clean + math.Sqrt(max(0, ou.NoiseVar(next)-fresh))*z
}

func named(name string, s Solver) Solver {
	s.Name = name
	return s
}
