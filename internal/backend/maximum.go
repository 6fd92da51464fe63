package backend

import (
	"github.com/gomlx/gomlx/pkg/core/graph"
	"github.com/gomlx/gomlx/pkg/core/shapes"
)

// generalMaxGradient is GoMLX's own rule. It goes through a sign and a product, which makes it the slowest part of a ReLU layer
// outside the matrix products.
var generalMaxGradient = graph.VJPRegistration[graph.NodeTypeMax]

func init() { graph.VJPRegistration[graph.NodeTypeMax] = maxGradient }

// maxGradient gives the same values by one comparison, and leaves operands that are broadcast to GoMLX.
func maxGradient(node *graph.Node, adjoints []*graph.Node, shape shapes.Shape) []*graph.Node {
	a, b, v := node.Inputs()[0], node.Inputs()[1], adjoints[0]
	if !a.Shape().Equal(b.Shape()) || !v.Shape().Equal(a.Shape()) {
		return generalMaxGradient(node, adjoints, shape)
	}
	first, zero := graph.GreaterOrEqual(a, b), graph.ZerosLike(v)
	return []*graph.Node{graph.Where(first, v, zero), graph.Where(first, zero, v)}
}
