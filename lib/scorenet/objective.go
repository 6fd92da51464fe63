package scorenet

import (
	"cmp"
	"fmt"
	"math"

	"github.com/varpath/varpath/internal/misuse"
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

// Weight is the factor a_t^(2·Signal)·ϑ_t^(2·Noise) on the head's squared error. Its zero value weighs all times alike.
type Weight struct{ Signal, Noise float64 }

// ScoreWeight is the weight that puts ϑ^(2γ) on the score's squared error, under a head that predicts the noise.
// The score is that head's output over ϑ, so the factor on the head's own error is ϑ^(2γ−2).
func ScoreWeight(gamma float64) Weight { return Weight{Noise: gamma - 1} }

// SNRWeight is the signal-to-noise ratio a²/ϑ², raised to the power γ.
func SNRWeight(gamma float64) Weight { return Weight{Signal: gamma, Noise: -gamma} }

// At returns the weight at a time.
func (w Weight) At(t float64) float64 {
	if !(t > 0) {
		misuse.Check(fmt.Errorf("a weight needs a positive time, not %g", t))
	}
	return w.at(t, math.Log(ou.NoiseSD(t)))
}

// at takes log ϑ_t as well, which training has at hand. The signal's a_t² is e^(−t).
func (w Weight) at(t, logNoise float64) float64 { return math.Exp(2*w.Noise*logNoise - w.Signal*t) }

func (o Objective) validate() error {
	if w := o.Weight; !(math.Abs(w.Signal) <= 4 && math.Abs(w.Noise) <= 4) {
		return fmt.Errorf("the powers of the objective's Weight, %g and %g, must be from -4 to 4", w.Signal, w.Noise)
	}
	_, _, err := o.Head.Target(1, 1)
	return cmp.Or(err, o.Times.validate())
}

// TrainingTime returns the time below which a share u of the training times lie.
func (r Recipe) TrainingTime(u float64) float64 {
	misuse.Check(ou.CheckInterval(r.Delta, r.Horizon))
	misuse.If(!(0 <= u && u <= 1), "the share %g must be from 0 to 1", u)
	return r.Objective.Times.quantile(u, r.Delta, r.Horizon)
}

// noiseLevel is one training time, at which Y_t = decay·Y₀ + noiseSD·Z and the head's target is ofData·Y₀ + ofNoise·Z.
type noiseLevel struct{ t, decay, noiseSD, logNoise, ofData, ofNoise, weight float64 }

// drawTime turns a uniform number into a training time.
func (r Recipe) drawTime(u float64) (level noiseLevel) {
	level.t = r.Objective.Times.quantile(u, r.Delta, r.Horizon)
	level.decay = ou.Decay(level.t)
	level.noiseSD = ou.NoiseSD(level.t)
	level.logNoise = math.Log(level.noiseSD)
	level.ofData, level.ofNoise, _ = r.Objective.Head.Target(level.decay, level.noiseSD) // Validate has seen the head
	level.weight = r.Objective.Weight.at(level.t, level.logNoise)
	return level
}
