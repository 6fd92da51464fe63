package scorenet

import (
	"cmp"
	"fmt"
	"math"

	"github.com/varpath/varpath/lib/ou"
	"github.com/varpath/varpath/lib/process"
)

// Objective is what a network is trained to do: the mean of Weight(t)·(output − the Head's target)², over Times.
// The network sees the OU process whatever the head, because any other is that one in other coordinates.
type Objective struct {
	Head   process.Head
	Times  TimeLaw
	Weight Weight
}

// Weight is the function a_t^(2·Signal)·ϑ_t^(2·Noise). Its zero value weighs all times alike, and {1, −1} is the signal-to-noise ratio.
type Weight struct{ Signal, Noise float64 }

// objective returns the recipe's Objective, or the one that its other fields spell out.
func (r Recipe) objective() Objective {
	switch {
	case r.Objective != Objective{}:
		return r.Objective
	case r.Preconditioned:
		return Objective{Head: process.EDM, Times: EvenInAngle}
	}
	// ϑ^(2γ)·(s + z/ϑ)² = ϑ^(2γ−2)·(ε̂ + z)², since s = ε̂/ϑ.
	return Objective{Head: process.MinusNoise, Times: r.TimeLaw, Weight: Weight{Noise: r.Gamma - 1}}
}

func (o Objective) validate() error {
	if w := o.Weight; !(math.Abs(w.Signal) <= 4 && math.Abs(w.Noise) <= 4) {
		return fmt.Errorf("the powers of the objective's Weight, %g and %g, must be from -4 to 4", w.Signal, w.Noise)
	}
	_, _, err := o.Head.Target(1, 1)
	return cmp.Or(err, o.Times.validate())
}

// moment is one training time: Y_t = a·Y₀ + noise·Z, and the target is ofClean·Y₀ + ofNoise·Z.
type moment struct{ t, a, noise, ofClean, ofNoise, weight float64 }

// drawTime turns a uniform number into a training time.
func (r Recipe) drawTime(u float64) (m moment) {
	o := r.objective()
	m.t = o.Times.quantile(u, r.Delta, r.Horizon)
	m.a, m.noise = ou.Decay(m.t), ou.NoiseSD(m.t)
	m.ofClean, m.ofNoise, _ = o.Head.Target(m.a, m.noise) // Validate has seen the head
	m.weight = math.Pow(m.a, 2*o.Weight.Signal) * math.Pow(m.noise, 2*o.Weight.Noise)
	return m
}
