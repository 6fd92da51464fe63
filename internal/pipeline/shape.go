package pipeline

import (
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/mathext"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/varpath/varpath/internal/learner"
	"github.com/varpath/varpath/internal/seed"
)

// shape is the law that all rows' normal scores share, where that is far from normal: Φ(W[i]) of it lies below Z[i].
// A network needs thousands of rows to empty the gap between two modes. This needs a hundred, and leaves it the rest.
type shape struct {
	Z []float32 `json:"z"`
	W []float32 `json:"w"`
}

const (
	// A shape is kept if it gains this much log likelihood a row over the normal law, and more on few rows.
	shapeGain = 0.15
	// normalShare of the mass stays normal, so that no value is impossible.
	normalShare = 0.02
)

// fitShape may also replace the blend. Between far modes the learners chase each row's mode, and their noise would smear the shape.
// So the two that minimize a squared error are also tried alone, with one scale, and the best held-out likelihood wins.
func (g *Marginal) fitShape(d learner.Data, t heldOutTarget, bases []basePrediction) heldOutTarget {
	var best float64
	t.shape, best = newShape(t, d.Seed)
	for _, k := range []int{byRidge, byBoost} {
		alone, size := *g.Blend, 0.0
		for i, base := range bases {
			size += math.Abs(base.means[k]-d.Y[i]) / float64(len(bases))
		}
		alone.Coefficients = [coefficients]float64{logScale: math.Log(max(size, minScale) / alone.Unit / math.Log(4)), tailWeight: -5}
		alone.Coefficients[k] = 30
		other := heldOutTarget{places: t.places}
		for _, base := range bases {
			other.guesses = append(other.guesses, alone.guess(base))
		}
		var likelihood float64
		if other.shape, likelihood = newShape(other, d.Seed); other.shape != nil && likelihood > best {
			t, best, g.Blend = other, likelihood, &alone
		}
	}
	g.Shape = t.shape
	return t
}

// newShape smooths the held-out scores with the kernel that best predicts each from the others.
// It also returns the mean log likelihood of the targets, under the guesses and the shape together.
func newShape(t heldOutTarget, randomSeed uint64) (_ *shape, likelihood float64) {
	var z []float64
	for i, guess := range t.guesses {
		likelihood += guess.logLikelihood(t.places[i]) / float64(len(t.guesses))
	}
	random := seed.New(randomSeed, seed.Example, -2, 0)
	for _, i := range learner.EveryFew(len(t.places), 600) {
		z = append(z, clamp(t.guesses[i].drawScore(t.places[i], random.Float64()), -maxScore, maxScore))
	}
	z = slices.Compact(slices.Sorted(slices.Values(z))) // a copy would predict its twin
	n := float64(len(z))
	mixture := func(f func(distuv.Normal, float64) float64, at, width float64, without int) (sum float64) {
		for j, centre := range z {
			if j != without {
				sum += f(distuv.Normal{Mu: centre, Sigma: width}, at) / n
			}
		}
		return (1-normalShare)*sum + normalShare*f(distuv.UnitNormal, at)
	}
	best, bestGain := 0.0, shapeGain+10/n
	for _, width := range []float64{0.025, 0.05, 0.1, 0.2} {
		gain := 0.0
		for i, at := range z {
			gain += (math.Log(mixture(distuv.Normal.Prob, at, width, i)) - distuv.UnitNormal.LogProb(at)) / n
		}
		if gain > bestGain {
			best, bestGain = width, gain
		}
	}
	if best == 0 {
		return nil, likelihood
	}
	s := new(shape)
	for at := -5.0; at <= 5; at += best / 2 {
		if w := float32(mathext.NormalQuantile(min(mixture(distuv.Normal.CDF, at, best, -1), 1-1e-12))); s.W == nil || w > s.W[len(s.W)-1] {
			s.Z, s.W = append(s.Z, float32(at)), append(s.W, w)
		}
	}
	return s, likelihood + bestGain
}

// apply makes a score normal, and undo is its inverse. Without a shape they do nothing.
func (s *shape) apply(z float64) float64 {
	if s != nil {
		z, _ = across(s.Z, s.W, z)
	}
	return z
}

func (s *shape) undo(w float64) float64 {
	if s != nil {
		w, _ = across(s.W, s.Z, w)
	}
	return w
}

func (s *shape) validate() error {
	rises := func(v []float32) bool { return slices.IsSorted(v) && len(slices.Compact(slices.Clone(v))) == len(s.Z) }
	if s != nil && (len(s.Z) < 2 || len(s.W) != len(s.Z) || !rises(s.Z) || !rises(s.W)) {
		return errors.New("a target's shape does not rise")
	}
	return nil
}
