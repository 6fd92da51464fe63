package device

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/gomlx/gomlx/pkg/core/graph"

	"github.com/varpath/varpath/lib/ou"
)

// Splice returns a score that is second where a test of second's query holds, and first elsewhere.
// Its weights, condition and clock are those of the two, end to end. One input x and one time t show where they join.
func Splice(first, second ou.Score, x []float64, t float64, where func(ou.Query) *graph.Node) (ou.Score, error) {
	if second.Plain != nil {
		return ou.Score{}, errors.New("the true score must be a graph, as a task's is, and not a plain Go function")
	}
	condition, conditionErr := first.Condition(x)
	time, clockErr := Time(first, t)
	if err := errors.Join(conditionErr, clockErr); err != nil {
		return ou.Score{}, err
	}
	columns, ticks, weights := len(condition), len(time)-1, len(first.Weights)

	spliced := ou.Score{Dim: first.Dim, Weights: slices.Concat(first.Weights, second.Weights)}
	spliced.Label = ou.Label{Task: cmp.Or(first.Label.Task, second.Label.Task), Name: first.Label.Name + ", mended in part"}
	spliced.Condition = func(x []float64) ([]float64, error) {
		head, headErr := first.Condition(x)
		tail, tailErr := second.Condition(x)
		if headErr == nil && len(head) != columns {
			headErr = fmt.Errorf("the score describes it by %d numbers, and another input by %d", len(head), columns)
		}
		return slices.Concat(head, tail), errors.Join(headErr, tailErr)
	}
	if first.Clock != nil || second.Clock != nil {
		spliced.Clock = func(t float64) ([]float64, error) {
			head, headErr := Time(first, t)
			tail, tailErr := Time(second, t)
			return slices.Concat(head[1:], tail[1:]), errors.Join(headErr, tailErr)
		}
	}
	if first.Plain != nil {
		spliced.Plain = func(t float64, clock, y []float64, conditions [][]float64) ([]float64, error) {
			heads := make([][]float64, len(conditions))
			for row, condition := range conditions {
				heads[row] = condition[:columns]
			}
			return first.Plain(t, clock[:ticks], y, heads)
		}
	}
	spliced.Graph = func(q ou.Query) *graph.Node {
		head, tail := q, q
		head.X = graph.Slice(q.X, graph.AxisRange(), graph.AxisRange(0, columns))
		tail.X = graph.Slice(q.X, graph.AxisRange(), graph.AxisRangeToEnd(columns))
		head.Weights, tail.Weights = q.Weights[:weights], q.Weights[weights:]
		head.Clock, tail.Clock = q.Clock[:ticks], q.Clock[ticks:]
		return graph.Where(where(tail), second.Graph(tail), first.Graph(head))
	}
	return spliced, nil
}
