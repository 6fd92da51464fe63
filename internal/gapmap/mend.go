package gapmap

import (
	"slices"

	"github.com/gomlx/gomlx/pkg/core/graph"

	"github.com/varpath/varpath/internal/device"
	"github.com/varpath/varpath/lib/chain"
	"github.com/varpath/varpath/lib/oracle"
	"github.com/varpath/varpath/lib/ou"
)

// Mend returns the problem with the true score at all times past t, where y is at least z standard deviations from the mean of
// the true law at that time. The function law gives the standardized law of the data at an input.
func Mend(p chain.Problem, truth ou.Score, law func(x []float64) oracle.Law, t, z float64) (chain.Problem, error) {
	// The region comes in as four more numbers of the condition, so that one compiled graph serves every input.
	const extra = 4
	bounded := truth
	bounded.Condition = func(x []float64) ([]float64, error) {
		condition, err := truth.Condition(x)
		if err != nil {
			return nil, err
		}
		data := law(x)
		return slices.Concat([]float64{t, z * z, data.Mean()[0], data.Cov()[0][0]}, condition), nil
	}
	bounded.Graph = func(q ou.Query) *graph.Node {
		q.X = graph.Slice(q.X, graph.AxisRange(), graph.AxisRangeToEnd(extra))
		return truth.Graph(q)
	}
	inside := func(q ou.Query) *graph.Node {
		numbers := graph.Split(q.PerRow(graph.Slice(q.X, graph.AxisRange(), graph.AxisRange(0, extra))), 1, extra)
		past, zSquared, dataMean, dataVar := numbers[0], numbers[1], numbers[2], numbers[3]
		decay := graph.Exp(graph.MulScalar(q.T, -0.5))
		offset := graph.Sub(q.Y, graph.Mul(decay, dataMean))
		variance := graph.OnePlus(graph.Mul(graph.Square(decay), graph.MinusOne(dataVar)))
		far := graph.GreaterOrEqual(graph.Square(offset), graph.Mul(zSquared, variance))
		return graph.And(graph.GreaterThan(q.T, past), far)
	}
	mended, err := device.Splice(p.Score, bounded, p.Inputs[0], p.Grid[0], inside)
	return p.With(mended), err
}
