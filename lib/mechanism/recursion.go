package mechanism

import (
	"fmt"
	"slices"
)

// Steps returns K, the number of steps.
func (p Path) Steps() int { return max(len(p.Time)-1, 0) }

// Validate reports the first thing wrong with p. Time, Var, J, Injected and Remainder are
// required. The other fields may be empty, so a path can be written out by hand.
func (p Path) Validate() error {
	n := len(p.Time)
	if err := checkGrid(p.Time); err != nil {
		return err
	}
	if err := checkVariances(n, column{"Var", p.Var}, column{"Injected", p.Injected}); err != nil {
		return err
	}
	optional := slices.DeleteFunc([]column{
		{"Mean", p.Mean}, {"Centre", p.Centre}, {"MeanRemainder", p.MeanRemainder},
		{"ScoreVar", p.ScoreVar}, {"ScoreCov", p.ScoreCov}, {"MeanErr", p.MeanErr}, {"VarErr", p.VarErr},
	}, func(c column) bool { return len(c.values) == 0 })
	return checkColumns(n, append(optional, column{"J", p.J}, column{"Remainder", p.Remainder})...)
}

// PredictedVar returns what equation 8 makes of each variance from the one before it.
// It lines up with Var; entry K, which no step leads to, is Var[K].
func (p Path) PredictedVar() ([]float64, error) {
	if err := p.Validate(); err != nil {
		return nil, err
	}
	v := slices.Clone(p.Var)
	for k := p.Steps(); k >= 1; k-- {
		v[k-1] = p.J[k]*p.J[k]*p.Var[k] + p.Injected[k] + p.Remainder[k]
	}
	return v, checkOverflow(v)
}

// VarResidual returns Var minus [Path.PredictedVar]: zero but for sampling or quadrature error.
func (p Path) VarResidual() ([]float64, error) {
	residual, err := p.PredictedVar()
	if err != nil {
		return nil, err
	}
	for k, predicted := range residual {
		residual[k] = p.Var[k] - predicted
	}
	return residual, nil
}

// PredictedMean returns what equation 7 makes of each mean from the one before it.
// It lines up with Mean; entry K is Mean[K].
func (p Path) PredictedMean() ([]float64, error) {
	err := checkColumns(len(p.Time), column{"Mean", p.Mean}, column{"Centre", p.Centre}, column{"MeanRemainder", p.MeanRemainder})
	if err != nil {
		return nil, fmt.Errorf("mean recursion: %w", err)
	}
	m := slices.Clone(p.Mean)
	for k := p.Steps(); k >= 1; k-- {
		m[k-1] = p.Centre[k] + p.MeanRemainder[k]
	}
	return m, nil
}
