package solver

import (
	"fmt"
	"math"

	"github.com/varpath/varpath/lib/ou"
)

// The solvers of this file split y into the denoised value and the noise,
// y = a·ŷ₀ + ϑ·ẑ with ẑ = −ϑ·s, and put the two together again at the next time.

// DDPM is ancestral sampling: it draws from the forward process's posterior, given y and ŷ₀ (Ho et al. 2020, arXiv:2006.11239).
var DDPM = renamed("DDPM", Eta(1))

// DDIM is the first-order exponential step of the probability-flow ODE (Song, Meng and Ermon 2020, arXiv:2010.02502).
var DDIM = renamed("DDIM", Eta(0))

// Eta returns a member of the DDIM paper's family. It runs from DDIM, which adds no noise (eta = 0), to DDPM,
// which adds the reverse SDE's (eta = 1). Outside that range, Tableau returns an error.
func Eta(eta float64) Solver {
	freshVar := func(t, next float64) float64 {
		if eta < 0 || eta > 1 {
			return math.NaN()
		}
		return eta * eta * ou.NoiseVar(t-next) * ou.NoiseVar(next) / ou.NoiseVar(t)
	}
	return Solver{
		Name: fmt.Sprintf("η = %g", eta), Order: 1, Noise: freshVar,
		Step: func(s Field, t, next, y float64) float64 {
			noise := at(s, t, y).noise()
			return renoise(t, next, y, noise, freshVar(t, next))
		},
	}
}

// DPM2 is the second-order exponential ODE solver DPM-Solver-2 (Lu et al. 2022, arXiv:2206.00927):
// a DDIM step that takes its ẑ from the midpoint in λ = log(a/ϑ).
var DPM2 = Solver{
	Name: "DPM-2", Order: 2,
	Step: func(s Field, t, next, y float64) float64 {
		middle := math.Log1p(math.Sqrt(math.Expm1(t) * math.Expm1(next))) // e^t − 1 is e^(−2λ)
		guess := DDIM.Step(s, t, middle, y)
		noise := at(s, middle, guess).noise()
		return renoise(t, next, y, noise, 0)
	},
}

// renoise moves y to the next time along a given noise, and leaves room for fresh noise of the variance freshVar.
func renoise(t, next, y, noise, freshVar float64) float64 {
	denoised := (y - ou.NoiseSD(t)*noise) / ou.Decay(t)
	keptSD := math.Sqrt(max(0, ou.NoiseVar(next)-freshVar))
	return ou.Decay(next)*denoised + keptSD*noise
}
