package backend

import (
	"testing"

	"github.com/gomlx/gomlx/backends/simplego"
	"github.com/gomlx/gomlx/pkg/core/graph"
	"github.com/gomlx/gomlx/pkg/core/tensors"
	"github.com/gomlx/gomlx/pkg/ml/nn"
)

func TestGradientMatchesGoMLXsOwnRule(t *testing.T) {
	device, err := simplego.New("")
	if err != nil {
		t.Fatal(err)
	}
	x, w := [][]float32{{1, -2, 0.5}, {0.3, 0.7, -1}, {2, 0.1, 0.4}}, [][]float32{{0.2, 1, -3}, {1.5, -0.6, 0.9}, {-1, 2, 0.8}}
	gradients := func() []*tensors.Tensor {
		return graph.MustNewExec(device, func(x, w *graph.Node) []*graph.Node {
			plain, transposed := graph.DotProduct(x, graph.Sin(w)), graph.DotGeneral(x, []int{1}, nil, graph.Cos(w), []int{1}, nil)
			if !isMatrixProduct(plain) || isMatrixProduct(transposed) {
				t.Error("x·W must take the fast rule, and x·Wᵀ must not")
			}
			// A column and a row of weights take the padded product, and Max has a tie.
			column, row := graph.Slice(w, graph.AxisRange(), graph.AxisElem(1)), graph.Slice(w, graph.AxisElem(2))
			thin := graph.DotProduct(graph.Sin(graph.DotProduct(x, column)), row)
			larger := graph.Add(graph.Max(x, graph.MulScalar(w, -2)), graph.MaxScalar(x, 0))
			sum := graph.Add(graph.Add(nn.Dense(plain, w, nil), thin), larger)
			return graph.Gradient(graph.ReduceAllSum(graph.Mul(graph.Sin(sum), transposed)), x, w)
		}).MustExec(x, w)
	}
	got := gradients()
	graph.VJPRegistration[graph.NodeTypeDotGeneral] = generalDotGradient
	graph.VJPRegistration[graph.NodeTypeMax] = generalMaxGradient
	defer func() {
		graph.VJPRegistration[graph.NodeTypeDotGeneral] = dotGradient
		graph.VJPRegistration[graph.NodeTypeMax] = maxGradient
	}()
	for n, want := range gradients() {
		if !got[n].InDelta(want, 1e-4) {
			t.Errorf("gradient %d: got %v, want %v", n, got[n].Value(), want.Value())
		}
	}
}
