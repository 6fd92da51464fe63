package mechanism

import (
	"fmt"
	"slices"

	"github.com/varpath/varpath/internal/series"
)

// Steps returns K, the number of steps.
func (p Path) Steps() int { return max(len(p.Time)-1, 0) }

// PredictedVar returns what equation 8 makes of each variance from the one before it.
// It lines up with Var, and equals it but for sampling or quadrature error. Entry K, to which no step leads, is Var[K].
func (p Path) PredictedVar() ([]float64, error) {
	if err := p.Validate(); err != nil {
		return nil, err
	}
	v := slices.Clone(p.Var)
	for k := p.Steps(); k >= 1; k-- {
		transported := p.J[k] * p.J[k] * p.Var[k]
		v[k-1] = transported + p.Injected[k] + p.Remainder[k]
	}
	return v, series.NoOverflow(v)
}

// PredictedMean returns what equation 7 makes of each mean from the one before it.
// It lines up with Mean, and entry K is Mean[K].
func (p Path) PredictedMean() ([]float64, error) {
	err := series.Finite(len(p.Time), series.Of("Mean", p.Mean), series.Of("Centre", p.Centre), series.Of("MeanRemainder", p.MeanRemainder))
	if err != nil {
		return nil, fmt.Errorf("mean recursion: %w", err)
	}
	m := slices.Clone(p.Mean)
	for k := p.Steps(); k >= 1; k-- {
		m[k-1] = p.Centre[k] + p.MeanRemainder[k]
	}
	return m, nil
}
