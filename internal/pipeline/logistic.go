package pipeline

import (
	"math"

	"gonum.org/v1/gonum/mathext"
)

// logistic is a row's first guess at the law of u: centre + scale·sinh(tail·r)/tail, for a standard logistic r.
// A tail near 0 gives the logistic law itself, and a larger one tails that fall like the power 1/tail.
// It forgives an outlier, and a cell's probability has a closed form.
type logistic struct{ centre, scale, tail float64 }

// These are the standard deviation and the mean absolute value of a logistic law of unit scale.
var logisticSD, logisticMeanSize = math.Pi / math.Sqrt(3), 2 * math.Ln2

// widened adds an independent error of some scale.
func (l logistic) widened(scale float64) logistic {
	l.scale = math.Hypot(l.scale, scale)
	return l
}

// shareOf returns the share of a wider guess's variance that this one has, and at most 1.
func (l logistic) shareOf(wider logistic) float64 {
	ratio := l.scale / wider.scale
	return min(1, ratio*ratio)
}

// stretched returns sinh(tail·r) at u, cut off where squares would overflow.
func (l logistic) stretched(u float64) float64 {
	return clamp(l.tail*(u-l.centre)/l.scale, -1e100, 1e100)
}

// standard returns r at u.
func (l logistic) standard(u float64) float64 { return math.Asinh(l.stretched(u)) / l.tail }

// logSigmoid is the logarithm of the standard logistic distribution function.
func logSigmoid(r float64) float64 { return min(r, 0) - math.Log1p(math.Exp(-math.Abs(r))) }

func (l logistic) logDensity(u float64) float64 {
	r := l.standard(u)
	return 2*logSigmoid(-math.Abs(r)) + math.Abs(r) - math.Log(l.scale*math.Hypot(1, l.stretched(u)))
}

// logLikelihood returns the logarithm of a cell's probability, or of a point's density.
func (l logistic) logLikelihood(at atom) float64 {
	if !at.isCell() {
		return l.logDensity(at.Middle)
	}
	low, high := l.standard(at.Low), l.standard(at.High)
	return logSigmoid(high) + logSigmoid(-low) + math.Log(max(-math.Expm1(low-high), 1e-300))
}

// normalScore returns the z at which a standard normal law has as much below it as this one has below u.
func (l logistic) normalScore(u float64) float64 {
	r := l.standard(u)
	if size := math.Abs(r); size > 700 { // The tail underflows here, so solve φ(z)/z = e^(−r).
		return math.Copysign(math.Sqrt(2*size-math.Log(4*math.Pi*size)), r)
	}
	return math.Copysign(mathext.NormalQuantile(math.Exp(logSigmoid(-math.Abs(r)))), r)
}

// at is the inverse of normalScore.
func (l logistic) at(z float64) float64 {
	beyond := max(normalCDF(-math.Abs(z)), 1e-300)
	r := math.Copysign(math.Log((1-beyond)/beyond), z)
	return l.centre + l.scale*math.Sinh(l.tail*r)/l.tail
}

// drawScore returns a point's normal score. For a cell it turns a uniform number into a score within the cell,
// spread as the guess expects. A smooth law can then fit the scores of a discrete target.
func (l logistic) drawScore(at atom, uniform float64) float64 {
	low, high := l.normalScore(at.Low), l.normalScore(at.High)
	if !at.isCell() {
		return low
	}
	side := 1.0
	if low > 0 { // The lower tail keeps its digits.
		side, low, high = -1, -high, -low
	}
	p := (1-uniform)*normalCDF(low) + uniform*normalCDF(high)
	if p == 0 {
		return side * high
	}
	return side * clamp(mathext.NormalQuantile(min(p, 1)), low, high)
}

func normalCDF(z float64) float64 { return math.Erfc(-z/math.Sqrt2) / 2 }
