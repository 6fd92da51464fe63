package solver

import "github.com/varpath/varpath/lib/ou"

// Point is where a step began: the time, y, and the score there.
type Point struct{ T, Y, Score float64 }

// at evaluates the score once.
func at(s Field, t, y float64) Point { return Point{T: t, Y: y, Score: s(t, y)} }

// denoised is ŷ₀ = E[Y₀ | y], by Tweedie's formula.
func (pt Point) denoised() float64 { return (pt.Y + ou.NoiseVar(pt.T)*pt.Score) / ou.Decay(pt.T) }

// noise is ẑ = E[Z | y].
func (pt Point) noise() float64 { return -ou.NoiseSD(pt.T) * pt.Score }
