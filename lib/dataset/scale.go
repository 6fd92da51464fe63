package dataset

import (
	"fmt"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/varpath/varpath/internal/misuse"
)

// Scale is the mean and standard deviation of each column. Its methods panic on values that do not fit it.
type Scale struct {
	Mean []float64 `json:"Mean"`
	SD   []float64 `json:"SD"`
}

// ScaleOf returns the scale of the rows. A constant column gets the standard deviation 1.
func ScaleOf(rows [][]float64) Scale {
	if len(rows) == 0 {
		return Scale{}
	}
	ragged := slices.ContainsFunc(rows, func(row []float64) bool { return len(row) != len(rows[0]) })
	misuse.If(ragged, "the rows differ in length, so they have no scale")
	scale := Identity(len(rows[0]))
	for j := range scale.Mean {
		column := Column(rows, j)
		if scale.Mean[j] = column[0]; slices.Min(column) < slices.Max(column) {
			scale.Mean[j], scale.SD[j] = stat.PopMeanStdDev(column, nil)
		}
	}
	return scale
}

// Identity returns the scale that leaves rows of the given length as they are.
func Identity(length int) Scale {
	misuse.If(length < 0, "a scale cannot have %d columns", length)
	return Scale{Mean: make([]float64, length), SD: slices.Repeat([]float64{1}, length)}
}

// Validate reports an error unless the scale can standardize rows of the given length.
func (s Scale) Validate(length int) error {
	if err := CheckRow(s.Mean, length); err != nil {
		return fmt.Errorf("the mean: %w", err)
	}
	if err := CheckRow(s.SD, length); err != nil {
		return fmt.Errorf("the standard deviation: %w", err)
	}
	if length == 0 || slices.Min(s.SD) <= 0 {
		return fmt.Errorf("the standard deviations %v must be positive", s.SD)
	}
	return nil
}

// columns returns the length of the rows that the scale is for.
func (s Scale) columns() int {
	misuse.If(len(s.Mean) != len(s.SD), "the scale has %d means but %d standard deviations", len(s.Mean), len(s.SD))
	misuse.If(len(s.Mean) == 0, "the scale is empty: get one from ScaleOf or Identity")
	return len(s.Mean)
}

func (s Scale) checkWholeRows(values []float64) {
	if n := s.columns(); len(values)%n != 0 {
		misuse.Check(fmt.Errorf("%d values are not whole rows for a scale of %d columns", len(values), n))
	}
}

// Standardize returns the row in standardized units.
func (s Scale) Standardize(row []float64) []float64 {
	misuse.If(len(row) != s.columns(), "the row has %d values, but the scale is for rows of %d", len(row), len(s.Mean))
	misuse.If(slices.Contains(s.SD, 0), "the scale has a standard deviation of zero")
	standard := make([]float64, len(row))
	for j, v := range row {
		standard[j] = (v - s.Mean[j]) / s.SD[j]
	}
	return standard
}

// Restore returns standardized values in the data's own units. They may be several rows, end to end.
func (s Scale) Restore(values []float64) []float64 {
	s.checkWholeRows(values)
	restored := make([]float64, len(values))
	for i, v := range values {
		j := i % len(s.Mean)
		restored[i] = s.Mean[j] + s.SD[j]*v
	}
	return restored
}

// RestoreVar is Restore for variances.
func (s Scale) RestoreVar(variances []float64) []float64 {
	s.checkWholeRows(variances)
	restored := make([]float64, len(variances))
	for i, v := range variances {
		sd := s.SD[i%len(s.SD)]
		restored[i] = sd * sd * v
	}
	return restored
}
