package device

import (
	"context"
	"fmt"

	"github.com/varpath/varpath/lib/dataset"
	"github.com/varpath/varpath/lib/ou"
)

// Condition returns what a score needs to know about each input.
func Condition(score ou.Score, inputs [][]float64) ([][]float64, error) {
	conditions := make([][]float64, len(inputs))
	for i, x := range inputs {
		var err error
		if conditions[i], err = score.Condition(x); err != nil {
			return nil, fmt.Errorf("input %d: %w", i, err)
		}
		if len(conditions[i]) != len(conditions[0]) || len(conditions[i]) == 0 {
			return nil, fmt.Errorf("the score describes input 0 by %d numbers and input %d by %d: they must be equally many, "+
				"and at least one "+
				"(a task's Law needs the same number of components at every x)", len(conditions[0]), i, len(conditions[i]))
		}
	}
	return conditions, nil
}

// Time returns what a score needs to know about a time: t, and then its clock.
func Time(score ou.Score, t float64) ([]float64, error) {
	if score.Clock == nil {
		return []float64{t}, nil
	}
	clock, err := score.Clock(t)
	return append([]float64{t}, clock...), err
}

// Scalar is [New] for a scalar response's score at some inputs.
func Scalar(score ou.Score, inputs [][]float64) (*Device, error) {
	if err := score.Validate(); err != nil {
		return nil, err
	}
	if score.Dim != 1 {
		return nil, fmt.Errorf("this needs a scalar response, but the score's has %d coordinates", score.Dim)
	}
	conditions, err := Condition(score, inputs)
	if err != nil {
		return nil, err
	}
	return New(score, conditions)
}

// ScalarSlopes returns a scalar response's score and its slope, which are finite, at each point.
func (d *Device) ScalarSlopes(ctx context.Context, t float64, at Points) (values, slopes []float64, err error) {
	if !(t > 0) {
		return nil, nil, fmt.Errorf("the score is defined for t > 0, not for t = %g", t)
	}
	pairs, err := d.Slopes(ctx, t, at)
	if err != nil {
		return nil, nil, err
	}
	if dataset.CheckRow(pairs, len(pairs)) != nil {
		return nil, nil, fmt.Errorf("the score or its slope is not finite at t = %g", t)
	}
	for i := 0; i < len(pairs); i += 2 {
		values, slopes = append(values, pairs[i]), append(slopes, pairs[i+1])
	}
	return values, slopes, nil
}
