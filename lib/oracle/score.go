package oracle

import (
	"math"

	"github.com/varpath/varpath/internal/misuse"
	"github.com/varpath/varpath/lib/ou"
)

// Field returns the true score s*(t, y) of a scalar law, in plain arithmetic (D.2). [Task.Score] is the same for XLA.
//
// At time t each component is N(a·μ, a²σ² + ϑ²), whose score is −(y − a·μ) / (a²σ² + ϑ²).
// The mixture's score is the average of those, each weighted by its chance of having produced y.
func (l Law) Field() func(t, y float64) float64 {
	misuse.Check(l.Validate())
	misuse.If(l.Dim() != 1, "a plain score needs a scalar response, and this law has %d coordinates", l.Dim())
	return func(t, y float64) float64 {
		score := 0.0
		logTotal := math.Inf(-1) // in logarithms, because far from the mean every density underflows
		for _, c := range l {
			mean, variance := ou.Moments(t, c.Mean[0], c.Cov[0][0])
			pull := -(y - mean) / variance
			if len(l) == 1 {
				return pull
			}
			logDensity := logWeight(c) + (pull*(y-mean)-math.Log(variance))/2
			logTotal = max(logTotal, logDensity) + math.Log1p(math.Exp(-math.Abs(logTotal-logDensity)))
			chance := math.Exp(logDensity - logTotal) // among the components so far
			score += chance * (pull - score)
		}
		return score
	}
}

// logWeight is finite even for a component with no weight.
func logWeight(c Component) float64 { return math.Log(max(c.Weight, 1e-300)) }
