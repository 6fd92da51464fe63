package study

import (
	"context"

	"github.com/varpath/varpath/internal/measure"
	"github.com/varpath/varpath/lib/chain"
	"github.com/varpath/varpath/lib/ou"
	"github.com/varpath/varpath/lib/scorenet"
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

// fewInputs is the most inputs at which experiments that compare many recipes look.
const fewInputs = 16

// ChainsFor returns the budget's solvers and number of steps, over the times that a recipe trains on, at a few inputs.
func (b Budget) ChainsFor(recipe scorenet.Recipe) (Chains, error) {
	grid, err := b.Grid()
	if err != nil {
		return Chains{}, err
	}
	b.Steps = grid.Steps()
	b.Schedule.Delta = recipe.Delta
	b.Schedule.Horizon = recipe.Horizon
	b.PathInputs = min(b.PathInputs, fewInputs)
	return b.Chains()
}

// CalibratedChains returns the budget's solvers on [Budget.CalibratedGrid], at a few inputs.
func (b Budget) CalibratedChains() (Chains, error) {
	grid, err := b.CalibratedGrid()
	return Chains{Solvers: b.StudySolvers(), Grid: grid, Inputs: min(b.PathInputs, fewInputs)}, err
}

// Problem returns the chains on a score, such as the run's network's or its task's.
func (c Chains) Problem(run Run, score ou.Score) chain.Problem {
	if c.ClipMoves && run.Network != nil && run.Network.Recipe.Clip > 0 {
		score = measure.ClipMoves(score, c.Grid, run.Network.Recipe.Clip)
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
		return nil, nil, measure.ErrScalar
	}
	results, err := chain.Exact(ctx, learned, settings)
	if err != nil {
		return nil, nil, err
	}
	ideal, err := shared(ctx).Exact(ctx, oracle, chain.Quadrature{})
	return results, ideal, err
}
