package process

import (
	"fmt"
	"math"
	"slices"

	"github.com/gomlx/gomlx/pkg/core/graph"

	"github.com/varpath/varpath/lib/ou"
)

// Head names what a network's output estimates, given Y = α·Y₀ + σ·Z.
type Head string

// The heads.
const (
	Score      Head = "score"    // −Z/σ, whose mean is the score itself
	Noise      Head = "noise"    // Z
	MinusNoise Head = "-noise"   // −Z, the paper's
	Denoiser   Head = "denoiser" // Y₀
	V          Head = "v"        // α·Z − σ·Y₀
	Velocity   Head = "velocity" // Z − Y₀, a rectified flow's
	// EDM is the inner network of EDM's preconditioning, for data of unit variance. On the OU process it is −v.
	EDM Head = "edm"
)

// Target returns the head's target, p·Y₀ + q·Z.
func (h Head) Target(alpha, sigma float64) (p, q float64, err error) {
	switch h {
	case Score:
		p, q = 0, -1/sigma
	case Noise:
		p, q = 0, 1
	case MinusNoise:
		p, q = 0, -1
	case Denoiser:
		p, q = 1, 0
	case V:
		p, q = -sigma, alpha
	case Velocity:
		p, q = -1, 1
	case EDM:
		p, q = sigma/math.Hypot(alpha, sigma), -alpha/math.Hypot(alpha, sigma)
	default:
		return 0, 0, fmt.Errorf("the head %q must be score, noise, -noise, denoiser, v, velocity or edm", string(h))
	}
	if !(alpha > 0 && sigma > 0) || math.IsInf(alpha+sigma, 0) {
		return 0, 0, fmt.Errorf("a head needs a finite α > 0 and σ > 0, but they are %g and %g", alpha, sigma)
	}
	return p, q, nil
}

// Score returns the OU score of a model that was trained on the process with a head.
//
// The model has the form of a score, but it is asked at the process's own time s and Y_s, and answers with the head's output.
func (p Process) Score(head Head, model ou.Score) ou.Score {
	if model.Validate() != nil {
		return model
	}
	const s, c, ofOutput, ofY, inner = 0, 1, 2, 3, 4 // places in the clock
	score := model
	score.Clock = func(t float64) ([]float64, error) {
		time, scale, err := p.FromOU(t)
		if err != nil {
			return nil, err
		}
		alpha, sigma := p.Alpha(time), p.Sigma(time)
		clean, noise, err := head.Target(alpha, sigma)
		if err != nil {
			return nil, err
		}
		// Y and the output are two equations for Y₀ and Z. The score of Y_s is −Z/σ, and that of Y^OU is c times it.
		factor := scale / (sigma * (alpha*noise - sigma*clean))
		clock := []float64{s: time, c: scale, ofOutput: -factor * alpha, ofY: factor * clean}
		if model.Clock == nil {
			return clock, nil
		}
		own, err := model.Clock(time)
		return append(clock, own...), err
	}
	score.Graph = func(q ou.Query) *graph.Node {
		clock := q.Clock
		q.T, q.Y, q.Clock = clock[s], graph.Mul(clock[c], q.Y), clock[inner:]
		return graph.Add(graph.Mul(clock[ofOutput], model.Graph(q)), graph.Mul(clock[ofY], q.Y))
	}
	if model.Plain != nil {
		score.Plain = func(_ float64, clock, y, x []float64) []float64 {
			y = slices.Clone(y)
			for j := range y {
				y[j] *= clock[c]
			}
			return model.Plain(clock[s], clock[inner:], y, x)
		}
	}
	return score
}
