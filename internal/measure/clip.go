package measure

import (
	"github.com/gomlx/gomlx/pkg/core/graph"

	"github.com/varpath/varpath/lib/ou"
)

// ClipMoves bounds |h·s| by a limit, where h is the length of the grid's step that starts at t.
func ClipMoves(score ou.Score, grid ou.Grid, limit float64) ou.Score {
	if score.Graph == nil || grid.Validate() != nil {
		return score
	}
	// h is a staircase in t, which rises by rises[k] just after times[k].
	times, rises := make([]float64, grid.Steps()), make([]float64, grid.Steps())
	h := 0.0
	for k := range rises {
		rises[k] = grid[k+1] - grid[k] - h
		h = grid[k+1] - grid[k]
	}
	copy(times[1:], grid[1:])
	unclipped := score.Graph
	score.Graph = func(q ou.Query) *graph.Node {
		g := q.T.Graph()
		passed := graph.ConvertDType(graph.GreaterThan(q.T, graph.Const(g, times)), q.T.DType())
		bound := graph.Div(graph.Const(g, limit), graph.ReduceAllSum(graph.Mul(passed, graph.Const(g, rises))))
		return graph.Min(graph.Max(unclipped(q), graph.Neg(bound)), bound)
	}
	return score
}
