package sampler

import "math"

// OU is a level in the OU process's coordinates. There y is the model's y over Scale, and the score is
// OfOutput·output + OfY·(the model's y).
type OU struct{ T, Scale, OfOutput, OfY float64 }

// pureNoise stands in for Alpha/Sigma = 0, which no OU time has. Any small value does, as long as it is always the same.
const pureNoise = 1e-5

// OU converts a level that has Sigma > 0.
func (l Level) OU() OU {
	alpha, sigma := l.Alpha, l.Sigma
	if alpha == 0 {
		alpha = pureNoise * sigma
	}
	scale := math.Hypot(alpha, sigma)
	// The model's y and its output are two equations for Y₀ and Z, and the OU score is −scale·Z/σ.
	factor := scale / (sigma * (alpha*l.Noise - sigma*l.Clean))
	return OU{T: math.Log1p(sigma / alpha * sigma / alpha), Scale: scale, OfOutput: -factor * alpha, OfY: factor * l.Clean}
}
