// Package measure holds a chain's results against the law of its task. It does the arithmetic of the study's experiments.
package measure

import (
	"errors"
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/varpath/varpath/lib/dataset"
	"github.com/varpath/varpath/lib/oracle"
)

// Truth is a task, with the scale in which a run's chains see its response.
type Truth struct {
	Task  oracle.Task
	Scale dataset.Scale
}

// RelativeErrors returns v/σ²(x) − 1 for standardized variances v at some inputs.
func (t Truth) RelativeErrors(inputs [][]float64, variances []float64) []float64 {
	errs := t.Scale.RestoreVar(variances)
	for i, truth := range t.Task.Vars(inputs) {
		errs[i] = errs[i]/truth - 1
	}
	return errs
}

// MeanErrors returns (m − μ(x))/σ(x) for standardized means m at some inputs.
func (t Truth) MeanErrors(inputs [][]float64, means []float64) []float64 {
	errs := t.Scale.Restore(means)
	for i, x := range inputs {
		errs[i] = (errs[i] - t.Task.Mean(x[0])) / math.Sqrt(t.Task.Var(x[0]))
	}
	return errs
}

// MeanAbs is the mean of the absolute values.
func MeanAbs(values []float64) float64 { return floats.Norm(values, 1) / float64(len(values)) }

// RootMeanSquare is the square root of the mean of the squares.
func RootMeanSquare(values []float64) float64 {
	return floats.Norm(values, 2) / math.Sqrt(float64(len(values)))
}

// ErrScalar refuses a vector response.
var ErrScalar = errors.New("the study's measurements need a scalar response")

// CheckScalar refuses a vector task before any training.
func CheckScalar(task oracle.Task) error {
	if task.Law == nil {
		return nil // drawing its data says so
	}
	law := task.Law((task.Min + task.Max) / 2)
	if len(law) > 0 && law.Dim() > 1 {
		return fmt.Errorf("%s: %w", task.Name, ErrScalar)
	}
	return nil
}
