// Package adapt makes a score from a plain Go function, a table of values or an ONNX file, and runs the schedulers of diffusers.
//
// A function or a table is taken as the OU score of the standardized response. If it is another head, or belongs to
// another process, pass the result through that process's Score method.
package adapt

import (
	"fmt"

	"github.com/gomlx/gomlx/pkg/core/graph"

	"github.com/varpath/varpath/lib/dataset"
	"github.com/varpath/varpath/lib/ou"
)

// Func returns the score s(t, y, x) of a scalar response. Its slope in y is a central difference.
//
// Several goroutines call s at once, and it must not change x. No key can stand for a function,
// so a lab computes its results each time.
func Func(s func(t, y float64, x []float64) float64) ou.Score {
	if s == nil {
		return ou.Score{}
	}
	return VectorFunc(1, func(t float64, y, x []float64) []float64 { return []float64{s(t, y[0], x)} })
}

// VectorFunc is Func for a response with dim coordinates.
func VectorFunc(dim int, s func(t float64, y, x []float64) []float64) ou.Score {
	if s == nil {
		return ou.Score{}
	}
	return ou.Score{
		Dim:       dim,
		Condition: func(x []float64) ([]float64, error) { return x, dataset.CheckRow(x, len(x)) },
		Graph:     func(q ou.Query) *graph.Node { return q.Plain },
		Plain: func(t float64, _, y []float64, inputs [][]float64) ([]float64, error) {
			scores := make([]float64, 0, len(y))
			row := make([]float64, dim) // a copy, which s may change
			for i, x := range inputs {
				copy(row, y[i*dim:])
				score := s(t, row, x)
				if len(score) != dim {
					return nil, fmt.Errorf("it returned %d values for a y of %d", len(score), dim)
				}
				scores = append(scores, score...)
			}
			return scores, nil
		},
	}
}
