package verdict

import (
	"fmt"
	"math"

	"github.com/varpath/varpath/lib/dataset"
)

// The limits of a verdict.
const (
	MinRows, MaxRows       = 20, 50_000
	MinSamples, MaxSamples = 2, 100_000
	MaxDim                 = 64
	MaxInputs              = 256
	// MaxValues bounds rows × samples × coordinates, and MaxResponses rows × coordinates.
	MaxValues, MaxResponses = 1 << 25, 1 << 20
	// MaxSize keeps sums of squares finite.
	MaxSize = 1e100
)

// Data is held-out rows, and what a model sampled at each.
type Data struct {
	// Y holds each row's response, and Samples its samples, end to end.
	Y, Samples [][]float64
	// X holds the rows' inputs. It is optional.
	X [][]float64
	// Groups, if it is set, labels the rows. Those with one label may depend on each other.
	Groups []string
	// Inputs and Responses name the columns of X and Y. They are optional.
	Inputs, Responses []string
	// Scale, if it is set, has standardized Y and Samples. Words and scores are then in the data's own units.
	Scale dataset.Scale
}

// units returns the mean and the standard deviation that standardized a coordinate.
func (d Data) units(j int) (mean, sd float64) {
	if d.Scale.SD == nil {
		return 0, 1
	}
	return d.Scale.Mean[j], d.Scale.SD[j]
}

func (d Data) dim() int     { return len(d.Y[0]) }
func (d Data) samples() int { return len(d.Samples[0]) / d.dim() }

// CheckSize reports a size that is past the limits.
func CheckSize(rows, samples, dim int) error {
	switch {
	case rows < MinRows || rows > MaxRows:
		return fmt.Errorf("there are %d rows, and a verdict takes %d to %d", rows, MinRows, MaxRows)
	case dim < 1 || dim > MaxDim:
		return fmt.Errorf("the response has %d numbers, and a verdict takes 1 to %d", dim, MaxDim)
	case samples < MinSamples || samples > MaxSamples:
		return fmt.Errorf("there are %d samples for each row, and a verdict takes %d to %d", samples, MinSamples, MaxSamples)
	case rows*dim > MaxResponses:
		return fmt.Errorf("the responses are %d × %d numbers, and the limit is %d: use fewer rows", rows, dim, MaxResponses)
	case rows*samples*dim > MaxValues:
		return fmt.Errorf("the samples are %d × %d × %d numbers, and the limit is %d: use fewer samples or rows",
			rows, samples, dim, MaxValues)
	}
	return nil
}

func (d Data) validate() error {
	rows := len(d.Y)
	if rows == 0 || len(d.Y[0]) == 0 || len(d.Samples) != rows {
		return fmt.Errorf("there are %d responses and %d rows of samples: they must be equally many, and not empty", rows, len(d.Samples))
	}
	if d.X != nil && len(d.X) != rows || d.Groups != nil && len(d.Groups) != rows {
		return fmt.Errorf("there are %d responses, %d inputs and %d labels of groups", rows, len(d.X), len(d.Groups))
	}
	if err := CheckSize(rows, d.samples(), d.dim()); err != nil {
		return err
	}
	if err := d.Scale.Validate(d.dim()); err != nil && d.Scale.SD != nil {
		return fmt.Errorf("the scale: %w", err)
	}
	if err := checkRows("response", d.Y, d.dim()); err != nil {
		return err
	}
	if err := checkRows("samples", d.Samples, d.samples()*d.dim()); err != nil || d.X == nil {
		return err
	}
	return checkRows("input", d.X, len(d.X[0]))
}

func checkRows(name string, rows [][]float64, length int) error {
	for i, row := range rows {
		if len(row) != length {
			return fmt.Errorf("row %d has %d numbers in its %s, and needs %d", i+1, len(row), name, length)
		}
		for _, value := range row {
			if !(math.Abs(value) < MaxSize) {
				return fmt.Errorf("row %d has %g in its %s", i+1, value, name)
			}
		}
	}
	return nil
}

func (d Data) input(j int) string    { return ColumnName(d.Inputs, "x", j, len(d.X[0])) }
func (d Data) response(j int) string { return ColumnName(d.Responses, "y", j, d.dim()) }

// ColumnName returns the name of one of an array's columns. Without one, it falls back on NumPy's way of naming it.
func ColumnName(names []string, array string, j, columns int) string {
	switch {
	case j < len(names):
		return names[j]
	case columns == 1:
		return array
	}
	return fmt.Sprintf("%s[%d]", array, j)
}
