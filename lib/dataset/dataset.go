// Package dataset holds regression examples, their three splits and their standardization (D.1).
package dataset

import (
	"fmt"
	"math"

	"github.com/varpath/varpath/internal/misuse"
)

// Set is a list of examples in the data's own units: row i of X goes with row i of Y.
type Set struct {
	X, Y [][]float64
}

// Len returns the number of examples.
func (s Set) Len() int { return len(s.X) }

// Head returns the first n examples, or all of them if there are fewer.
func (s Set) Head(n int) Set {
	misuse.If(len(s.X) != len(s.Y), "the set has %d inputs but %d responses", len(s.X), len(s.Y))
	n = max(0, min(n, s.Len()))
	return Set{X: s.X[:n], Y: s.Y[:n]}
}

// Splits is the data of one experiment.
type Splits struct {
	// Name labels progress and charts. No result depends on it.
	Name string
	// Validation and Test may be empty.
	Train, Validation, Test Set
	// XScale and YScale standardize inputs and responses.
	XScale, YScale Scale
}

// New returns the splits with scales taken from the training set.
func New(name string, train, validation, test Set) (Splits, error) {
	data := Splits{Name: name, Train: train, Validation: validation, Test: test}
	if err := data.checkSets(); err != nil {
		return Splits{}, err
	}
	data.XScale, data.YScale = ScaleOf(train.X), ScaleOf(train.Y)
	return data, data.Validate()
}

// Validate reports ragged rows, values that are not finite, and scales that do not fit the data.
func (d Splits) Validate() error {
	if err := d.checkSets(); err != nil {
		return err
	}
	if err := d.XScale.Validate(len(d.Train.X[0])); err != nil {
		return fmt.Errorf("XScale: %w", err)
	}
	if err := d.YScale.Validate(len(d.Train.Y[0])); err != nil {
		return fmt.Errorf("YScale: %w", err)
	}
	return nil
}

func (d Splits) checkSets() error {
	if d.Train.Len() < 2 || len(d.Train.Y) < 2 || len(d.Train.X[0]) == 0 || len(d.Train.Y[0]) == 0 {
		return fmt.Errorf("the training set needs at least 2 examples, each with an input and a response; it has %d", d.Train.Len())
	}
	names := []string{"training", "validation", "test"}
	for s, set := range []Set{d.Train, d.Validation, d.Test} {
		if len(set.X) != len(set.Y) {
			return fmt.Errorf("the %s set has %d inputs but %d responses", names[s], len(set.X), len(set.Y))
		}
		for i := range set.X {
			if err := CheckRow(set.X[i], len(d.Train.X[0])); err != nil {
				return fmt.Errorf("%s input %d: %w", names[s], i, err)
			}
			if err := CheckRow(set.Y[i], len(d.Train.Y[0])); err != nil {
				return fmt.Errorf("%s response %d: %w", names[s], i, err)
			}
		}
	}
	return nil
}

// CheckRow reports an error unless the row holds exactly length finite numbers.
func CheckRow(row []float64, length int) error {
	if len(row) != length {
		return fmt.Errorf("it has %d values where %d are expected", len(row), length)
	}
	for _, v := range row {
		if math.IsNaN(v) || math.IsInf(v, 0) {
			return fmt.Errorf("it holds %g, which is not a finite number", v)
		}
	}
	return nil
}

// Column returns entry j of every row.
func Column(rows [][]float64, j int) []float64 {
	column := make([]float64, len(rows))
	for i, row := range rows {
		if j < 0 || j >= len(row) {
			misuse.Check(fmt.Errorf("there is no column %d in row %d, which has %d values", j, i, len(row)))
		}
		column[i] = row[j]
	}
	return column
}

// Rows turns scalars into rows of length one.
func Rows(values ...float64) [][]float64 {
	rows := make([][]float64, len(values))
	for i, v := range values {
		rows[i] = []float64{v}
	}
	return rows
}
