package regress

import (
	"github.com/varpath/varpath/internal/misuse"
	"github.com/varpath/varpath/internal/pipeline"
)

// Law is the predicted law of one target at one row, in the target's own units.
//
// A count or a rating gets a law on whole steps. A much repeated value, such as the zero of a dry day,
// gets a probability of its own beside the density of the others.
type Law struct{ law pipeline.Law }

// Mean returns the expected value.
func (l Law) Mean() float64 { return l.predicted().Mean() }

// SD returns the standard deviation.
func (l Law) SD() float64 { return l.predicted().SD() }

// Quantile returns the least value with a probability of p at or below it. It keeps p within 10⁻¹⁵ of 0 and 1.
func (l Law) Quantile(p float64) float64 { return l.predicted().Quantile(p) }

// CDF returns the probability of a value of at most y.
func (l Law) CDF(y float64) float64 { return l.predicted().CDF(y) }

// Probability returns the probability of exactly y. It is zero unless y has one of its own.
func (l Law) Probability(y float64) float64 { return l.predicted().Probability(y) }

// Density returns the density at y of the values that have no probability of their own.
// For a count it is the nearest whole number's probability.
func (l Law) Density(y float64) float64 { return l.predicted().Density(y) }

func (l Law) predicted() pipeline.Law {
	misuse.If(l.law.IsZero(), "the law is empty: get one from Model.Predict")
	return l.law
}
