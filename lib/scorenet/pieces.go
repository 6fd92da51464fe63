package scorenet

import (
	"math"
	"slices"

	"github.com/gomlx/gomlx/pkg/core/dtypes"
	"github.com/gomlx/gomlx/pkg/core/graph"

	"github.com/varpath/varpath/lib/ou"
)

// For a scalar y, the y block relu(y·w + b)·W is exactly piecewise linear, with a knot where each
// encoder unit switches on or off. Looking up the piece replaces a quarter of a sample's matrix work.

// responsePieces returns the sorted knots, and the slopes and intercepts of the pieces between them.
func responsePieces(w, b, block []float32) []ou.Weight {
	width := len(w)
	knotOf := make([]float32, width)
	for unit := range width {
		knotOf[unit] = math.MaxFloat32 // a unit that ignores y never switches
		if w[unit] != 0 {
			knotOf[unit] = max(-math.MaxFloat32, min(-b[unit]/w[unit], math.MaxFloat32))
		}
	}
	knots := slices.Sorted(slices.Values(knotOf))
	var slopes, intercepts []float32
	for piece := range width + 1 {
		slope, intercept := make([]float64, width), make([]float64, width)
		for unit := range width {
			pastKnot := piece > 0 && knotOf[unit] <= knots[piece-1]
			if on := w[unit] > 0 && pastKnot || w[unit] < 0 && !pastKnot || w[unit] == 0 && b[unit] > 0; !on {
				continue
			}
			for j, v := range block[unit*width : (unit+1)*width] {
				slope[j] += float64(w[unit]) * float64(v)
				intercept[j] += float64(b[unit]) * float64(v)
			}
		}
		for j := range width {
			slopes, intercepts = append(slopes, float32(slope[j])), append(intercepts, float32(intercept[j]))
		}
	}
	return []ou.Weight{
		{Dims: []int{1, width}, Values: knots},
		{Dims: []int{width + 1, width}, Values: slopes},
		{Dims: []int{width + 1, width}, Values: intercepts},
	}
}

// lookUpPiece returns the y block for a column of y.
func lookUpPiece(pieces []*graph.Node, y *graph.Node) *graph.Node {
	knots, slopes, intercepts := pieces[0], pieces[1], pieces[2]
	passed := graph.ConvertDType(graph.GreaterThan(graph.StopGradient(y), knots), dtypes.Int32)
	piece := graph.InsertAxes(graph.ReduceSum(passed, 1), -1)
	return graph.Add(graph.Mul(graph.Gather(slopes, piece), y), graph.Gather(intercepts, piece))
}
