package study

import (
	"context"
	"errors"

	"github.com/gomlx/gomlx/pkg/core/graph"

	"github.com/varpath/varpath/lib/chain"
	"github.com/varpath/varpath/lib/ou"
	"github.com/varpath/varpath/lib/solver"
)

// Chains are the settings that most experiments share: which solvers walk which grid, and where.
type Chains struct {
	Solvers []solver.Solver
	Grid    ou.Grid
	// Inputs is the number of evenly spaced inputs.
	Inputs int
	// ClipMoves is the budget's.
	ClipMoves bool
}

// Chains returns the budget's solvers and grid, at its PathInputs.
func (b Budget) Chains() (Chains, error) {
	grid, err := b.Grid()
	return Chains{b.StudySolvers(), grid, b.PathInputs, b.ClipMoves}, err
}

// Problem returns the chains on a score, such as the run's network's or its task's.
func (c Chains) Problem(run Run, score ou.Score) chain.Problem {
	if c.ClipMoves && run.Network != nil && run.Network.Recipe.Clip > 0 {
		score = clipMoves(score, c.Grid, run.Network.Recipe.Clip)
	}
	return chain.Problem{Score: score, Solvers: c.Solvers, Grid: c.Grid, Inputs: run.Task.Inputs(c.Inputs)}
}

// problems returns the chains on the run's learned score and on its true one.
func (c Chains) problems(run Run) (learned, oracle chain.Problem) {
	return c.Problem(run, run.Network.Score()), c.Problem(run, run.Task.Score(run.Data.YScale))
}

// exact runs both problems by quadrature. All recipes share the oracle's result.
func exact(ctx context.Context, learned, oracle chain.Problem, settings chain.Quadrature) (_, _ []chain.Result, err error) {
	if learned.Score.Dim != 1 {
		return nil, nil, errScalar
	}
	results, err := chain.Exact(ctx, learned, settings)
	if err != nil {
		return nil, nil, err
	}
	ideal, err := shared(ctx).Exact(ctx, oracle, chain.Quadrature{})
	return results, ideal, err
}

var errScalar = errors.New("the study's measurements need a scalar response")

// clipMoves bounds |h·s| by a limit, where h is the length of the step that starts at t.
func clipMoves(score ou.Score, grid ou.Grid, limit float64) ou.Score {
	if score.Graph == nil || grid.Validate() != nil {
		return score
	}
	// h is a staircase in t, which rises by rises[k] just after times[k].
	base, times, rises, h := score.Graph, make([]float64, grid.Steps()), make([]float64, grid.Steps()), 0.0
	for k := range rises {
		rises[k], h = grid[k+1]-grid[k]-h, grid[k+1]-grid[k]
	}
	copy(times[1:], grid[1:])
	score.Graph = func(q ou.Query) *graph.Node {
		g := q.T.Graph()
		passed := graph.ConvertDType(graph.GreaterThan(q.T, graph.Const(g, times)), q.T.DType())
		bound := graph.Div(graph.Const(g, limit), graph.ReduceAllSum(graph.Mul(passed, graph.Const(g, rises))))
		return graph.Min(graph.Max(base(q), graph.Neg(bound)), bound)
	}
	return score
}
