package oracle

import (
	"fmt"

	"github.com/gomlx/gomlx/pkg/core/graph"

	"github.com/varpath/varpath/lib/dataset"
	"github.com/varpath/varpath/lib/ou"
)

// Score returns the true score s*(t, y, x) of the task, with y standardized by a scale:
// pass the YScale of the data that the network to be compared was trained on.
func (t Task) Score(scale dataset.Scale) ou.Score {
	dim := max(1, len(scale.Mean))
	return ou.Score{
		Label: ou.Label{Task: t.Name, Name: "true score"},
		Dim:   dim,
		Condition: func(x []float64) ([]float64, error) {
			if err := dataset.CheckRow(x, 1); err != nil {
				return nil, err
			}
			law, err := t.lawAt(x[0])
			if err != nil {
				return nil, err
			}
			if err := scale.Validate(law.Dim()); err != nil {
				return nil, fmt.Errorf("the scale does not fit task %q: %w", t.Name, err)
			}
			return law.Standardize(scale).parameters(), nil
		},
		Graph: func(q ou.Query) *graph.Node { return mixtureScore(q, dim) },
	}
}

// parameters lists, for each component, its log weight, mean, principal variances and axes.
func (l Law) parameters() []float64 {
	var row []float64
	for _, c := range l {
		variances, axes := c.axes()
		row = append(row, logWeight(c))
		row = append(row, c.Mean...)
		row = append(row, variances...)
		for _, axis := range axes {
			row = append(row, axis...)
		}
	}
	return row
}

// mixtureScore is the average of the components' scores, each weighted by its chance of having produced y.
func mixtureScore(q ou.Query, dim int) *graph.Node {
	parameters := q.PerRow(q.X)
	next := 0
	take := func(n int) *graph.Node {
		next += n
		return graph.Slice(parameters, graph.AxisRange(), graph.AxisRange(next-n, next))
	}
	var scores, logDensities []*graph.Node
	for next < parameters.Shape().Dim(1) {
		logWeight := take(1)
		mean := take(dim)
		variances := take(dim)
		axes := graph.Reshape(take(dim*dim), -1, dim, dim)
		score, logDensity := gaussianScore(q.T, q.Y, mean, variances, axes)
		scores = append(scores, score)
		logDensities = append(logDensities, graph.Add(logWeight, logDensity))
	}
	if len(scores) == 1 {
		return scores[0]
	}
	chances := graph.Softmax(graph.Concatenate(logDensities, 1), 1)
	weighted := graph.Mul(graph.InsertAxes(chances, -1), graph.Stack(scores, 1))
	return graph.ReduceSum(weighted, 1)
}

// gaussianScore is s* = −(y − a·μ) / (a²σ² + ϑ²) of D.2, taken along each principal axis.
// It also returns log p_t(y) up to a constant.
func gaussianScore(t, y, mean, variances, axes *graph.Node) (score, logDensity *graph.Node) {
	a := graph.Exp(graph.MulScalar(t, -0.5))
	signalVar := graph.Mul(graph.Square(a), variances)
	noiseVar := graph.OneMinus(graph.Square(a))
	spread := graph.Add(signalVar, noiseVar)

	centred := graph.Sub(y, graph.Mul(a, mean))
	offset := graph.ReduceSum(graph.Mul(axes, graph.InsertAxes(centred, 1)), 2) // along each axis
	pull := graph.Neg(graph.Div(offset, spread))
	score = graph.ReduceSum(graph.Mul(axes, graph.InsertAxes(pull, -1)), 1) // back in y's coordinates

	perAxis := graph.Sub(graph.Mul(offset, pull), graph.Log(spread))
	logDensity = graph.MulScalar(graph.ReduceSum(perAxis, 1), 0.5)
	return score, graph.InsertAxes(logDensity, -1)
}
