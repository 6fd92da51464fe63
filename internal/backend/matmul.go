package backend

import (
	"strings"

	"github.com/gomlx/gomlx/pkg/core/graph"
	"github.com/gomlx/gomlx/pkg/core/shapes"
)

// generalDotGradient is GoMLX's own rule. It broadcasts, multiplies and sums, which XLA's CPU
// compiler does not recognize as a matrix product, so training with it is some twenty times slower.
var generalDotGradient = graph.VJPRegistration[graph.NodeTypeDotGeneral]

// It is replaced here, so that GoMLX's own trainer is quick in any program that asks for the backend.
// GoMLX mends its rule in v0.28, and this file can then go.
func init() { graph.VJPRegistration[graph.NodeTypeDotGeneral] = dotGradient }

// dotGradient differentiates x·W as v·Wᵀ and xᵀ·v, and leaves other products to GoMLX.
func dotGradient(node *graph.Node, adjoints []*graph.Node, shape shapes.Shape) []*graph.Node {
	if !isMatrixProduct(node) {
		return generalDotGradient(node, adjoints, shape)
	}
	x, w, v := node.Inputs()[0], node.Inputs()[1], adjoints[0]
	return []*graph.Node{graph.DotGeneral(v, []int{1}, nil, w, []int{1}, nil), weightGradient(x, v)}
}

// weightGradient returns xᵀ·v. Where that is a vector, XLA would merge it with the loop that makes the other operand, and then walk
// down its columns one number at a time. A second column of zeros keeps it a product of matrices.
func weightGradient(x, v *graph.Node) *graph.Node {
	product := func(x, v *graph.Node) *graph.Node { return graph.DotGeneral(x, []int{0}, nil, v, []int{0}, nil) }
	padded := func(column, matrix *graph.Node) *graph.Node {
		both := graph.Concatenate([]*graph.Node{column, graph.ZerosLike(column)}, 1)
		return graph.Slice(product(both, matrix), graph.AxisElem(0))
	}
	switch {
	case x.Shape().Dim(1) == 1:
		return padded(x, v)
	case v.Shape().Dim(1) == 1:
		return graph.Reshape(padded(v, x), -1, 1)
	}
	return product(x, v)
}

func isMatrixProduct(node *graph.Node) bool {
	x, w := node.Inputs()[0], node.Inputs()[1]
	if x.Rank() != 2 || w.Rank() != 2 || node.Rank() != 2 || x.DType() != node.DType() || w.DType() != node.DType() {
		return false
	}
	// GoMLX shows the axes only in the node's description, and shapes cannot tell x·W from x·Wᵀ.
	description := node.String()
	return strings.Contains(description, "lhsContractingAxes=[1]") && strings.Contains(description, "rhsContractingAxes=[0]")
}
