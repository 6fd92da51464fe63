package process

import (
	"fmt"
	"math"

	"github.com/gomlx/gomlx/pkg/core/graph"
	"gonum.org/v1/gonum/floats"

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
	// The score's clock holds the model's time, the factor c, the weights of the output and of Y_s, and then the model's own clock.
	const time, scale, ofOutput, ofY, inner = 0, 1, 2, 3, 4
	score := model
	score.Clock = func(t float64) ([]float64, error) {
		s, c, err := p.FromOU(t)
		if err != nil {
			return nil, err
		}
		alpha, sigma := p.Alpha(s), p.Sigma(s)
		ofData, ofNoise, err := head.Target(alpha, sigma)
		if err != nil {
			return nil, err
		}
		if p.Reversed {
			s = p.End - s
		}
		if p.Reversed && head == Velocity {
			ofData, ofNoise = -ofData, -ofNoise
		}
		// Y and the output are two equations for Y₀ and Z. The score of Y_s is −Z/σ, and that of Y^OU is c times it.
		factor := c / (sigma * (alpha*ofNoise - sigma*ofData))
		clock := []float64{time: s, scale: c, ofOutput: -factor * alpha, ofY: factor * ofData}
		if model.Clock == nil {
			return clock, nil
		}
		own, err := model.Clock(s)
		return append(clock, own...), err
	}
	score.Graph = func(q ou.Query) *graph.Node {
		clock := q.Clock
		q.T = clock[time]
		q.Y = graph.Mul(clock[scale], q.Y)
		q.Clock = clock[inner:]
		output := model.Graph(q)
		return graph.Add(graph.Mul(clock[ofOutput], output), graph.Mul(clock[ofY], q.Y))
	}
	if model.Plain != nil {
		score.Plain = func(_ float64, clock, y []float64, conditions [][]float64) ([]float64, error) {
			scaled := floats.ScaleTo(make([]float64, len(y)), clock[scale], y)
			return model.Plain(clock[time], clock[inner:], scaled, conditions)
		}
	}
	return score
}
