package engine

import (
	"testing"

	"github.com/gomlx/gomlx/pkg/core/graph"
)

func TestOnlyEqualGraphsShareTheirCode(t *testing.T) {
	clear(compiled.execs)
	// Each graph scales by a vector of constants, whose last entry is the factor.
	scaled := func(length int, factor float32) (result float32, added int) {
		before, factors, ones := len(compiled.execs), make([]float32, length), make([]float32, length)
		factors[length-1], ones[length-1] = factor, 1
		output := evaluate(t, func(a []*graph.Node) []*graph.Node {
			return []*graph.Node{graph.Mul(a[0], graph.Const(a[0].Graph(), factors))}
		}, Tensor(ones, length))
		return output[0][length-1], len(compiled.execs) - before
	}
	for _, want := range []struct {
		length int
		factor float32
		added  int
	}{{3, 2, 1}, {3, 2, 0}, {3, 2.0000002, 1}, {4, 2, 1}, {100, 2, 1}, {100, 3, 1}, {100, 3, 0}} {
		if result, added := scaled(want.length, want.factor); result != want.factor || added != want.added {
			t.Errorf("%+v: got %g, and %d more kept graphs", want, result, added)
		}
	}
}
