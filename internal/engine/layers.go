package engine

import (
	"math"
	"math/rand/v2"

	"github.com/gomlx/gomlx/pkg/core/dtypes"
	"github.com/gomlx/gomlx/pkg/core/graph"
	"github.com/gomlx/gomlx/pkg/core/shapes"
	"github.com/gomlx/gomlx/pkg/ml/layers/activations"
)

// Shape describes one matrix of weights. A bias is a matrix with one row.
type Shape struct {
	Rows, Cols int
	// Bound is the half-width of the uniform law that the entries start from.
	Bound float64
}

// Layout lists a network's matrices in the order in which they lie in its flat weight vector.
type Layout []Shape

// Linear returns the matrix and bias of a layer, started at ±1/√inputs.
func Linear(inputs, outputs int) Layout {
	bound := 1 / math.Sqrt(float64(inputs))
	return Layout{{inputs, outputs, bound}, {1, outputs, bound}}
}

// Size returns the number of weights.
func (l Layout) Size() int {
	size := 0
	for _, shape := range l {
		size += shape.Rows * shape.Cols
	}
	return size
}

// Split cuts a flat weight vector into its matrices, without copying.
func (l Layout) Split(flat []float32) [][]float32 {
	parts := make([][]float32, len(l))
	for i, shape := range l {
		parts[i], flat = flat[:shape.Rows*shape.Cols], flat[shape.Rows*shape.Cols:]
	}
	return parts
}

// Unpack is Split inside a graph.
func (l Layout) Unpack(flat *graph.Node) []*graph.Node {
	parts, start := make([]*graph.Node, len(l)), 0
	for i, shape := range l {
		end := start + shape.Rows*shape.Cols
		parts[i] = graph.Reshape(graph.Slice(flat, graph.AxisRange(start, end)), shape.Rows, shape.Cols)
		start = end
	}
	return parts
}

// Random returns starting weights.
func (l Layout) Random(random *rand.Rand) []float32 {
	flat := make([]float32, l.Size())
	for i, part := range l.Split(flat) {
		for j := range part {
			part[j] = float32(l[i].Bound * (2*random.Float64() - 1))
		}
	}
	return flat
}

// Affine returns x·W + b.
func Affine(x, w, b *graph.Node) *graph.Node {
	return addBias(graph.DotProduct(x, w), b)
}

// addBias adds a row to every row of x. It is written as a product with a column of ones because its
// gradient is then a product too, which XLA's CPU compiler vectorizes and a sum down columns it does not.
func addBias(x, b *graph.Node) *graph.Node {
	ones := graph.Ones(x.Graph(), shapes.Make(x.DType(), x.Shape().Dim(0), 1))
	return graph.Add(x, graph.DotProduct(ones, b))
}

// Relu returns max(x, 0).
func Relu(x *graph.Node) *graph.Node { return activations.Relu(x) }

// Dropout zeroes each entry of h with the given chance and scales the others up to keep the mean.
// The mask is a hash of each row's uint32 seed, the column and the layer: that costs a few integer
// operations an entry, far fewer than GoMLX's generator, and gives one mask on every backend.
func Dropout(h, rowSeeds *graph.Node, layer int, rate float64) *graph.Node {
	g, width := h.Graph(), h.Shape().Dim(1)
	columns := make([]uint32, width)
	salt := rand.New(rand.NewPCG(uint64(layer), 0))
	for j := range columns {
		columns[j] = salt.Uint32()
	}
	bits := graph.BitwiseXor(rowSeeds, graph.Const(g, [][]uint32{columns}))
	bits = graph.Mul(bits, graph.Const(g, uint32(0x7feb352d)))
	bits = graph.BitwiseXor(bits, graph.Div(bits, graph.Const(g, uint32(1<<15)))) // the pure Go backend has no shift
	bits = graph.Mul(bits, graph.Const(g, uint32(0x846ca68b)))
	keep := graph.GreaterOrEqual(bits, graph.Const(g, uint32(rate*(1<<32))))
	return graph.Mul(h, graph.StopGradient(graph.MulScalar(graph.ConvertDType(keep, dtypes.Float32), 1/(1-rate))))
}

// RepeatRows returns x with each row repeated.
func RepeatRows(x *graph.Node, times int) *graph.Node {
	rows, cols := x.Shape().Dim(0), x.Shape().Dim(1)
	return graph.Reshape(graph.BroadcastToDims(graph.Reshape(x, rows, 1, cols), rows, times, cols), rows*times, cols)
}
