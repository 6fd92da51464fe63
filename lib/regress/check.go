package regress

import (
	"context"
	"fmt"
	"slices"

	"github.com/varpath/varpath/lib/chain"
	"github.com/varpath/varpath/lib/metric"
	"github.com/varpath/varpath/lib/regress/internal/learner"
	"github.com/varpath/varpath/lib/solver"
)

// SolverCheck says how far one solver's variances can be trusted for one target.
type SolverCheck struct {
	Target, Solver string
	// Rows is the number of rows that were checked.
	Rows int
	// Typical and Worst are the median and the greatest of [chain.Diagnosis.Error] over them:
	// the estimated relative error of the variance of the normal score.
	Typical, Worst float64
	// FromSteps is the median change in that variance when the steps are doubled, whatever its sign.
	FromSteps float64
}

const (
	checkedRows = 32
	// An error of 10% in a variance is 5% in an interval's width, and about one point in its 95% coverage.
	typicalLimit, worstLimit = 0.10, 0.25
)

// Trusted says that the typical error is at most 10%, and the worst at most 25%.
func (c SolverCheck) Trusted() bool { return c.Typical <= typicalLimit && c.Worst <= worstLimit }

// String gives the verdict in a sentence or two.
func (c SolverCheck) String() string {
	size := fmt.Sprintf("its variance is off by about %.1f%% on a typical row, and %.1f%% on the worst of %d", 100*c.Typical, 100*c.Worst, c.Rows)
	switch {
	case c.Trusted():
		return fmt.Sprintf("%s can be trusted: %s.", c.Solver, size)
	case c.FromSteps > c.Typical/3:
		return fmt.Sprintf("%s should not be trusted: %s. More steps would help.", c.Solver, size)
	default:
		return fmt.Sprintf("%s should not be trusted: %s. The cause is the learned score, so more steps would not help.", c.Solver, size)
	}
}

// CheckSolvers runs [chain.Diagnose] on up to 32 rows of a table, which need no targets. It checks solving.Solver,
// then the others among the paper's three, for each target in turn.
//
// It finds errors that depend on the solver. A model that is wrong under every solver passes: Evaluate finds those.
func (m *Model) CheckSolvers(ctx context.Context, t *Table, solving Solving) ([]SolverCheck, error) {
	data, err := t.encode(ctx, m.parts.Schema.Inputs)
	if err != nil {
		return nil, err
	}
	var x [][]float64
	for _, i := range learner.EveryFew(len(data.X), checkedRows) {
		x = append(x, data.X[i])
	}
	m.standardize(x)
	var checks []SolverCheck
	for t, name := range m.Targets() {
		diagnoses, err := m.parts.Targets[t].diagnose(ctx, x, solving)
		if err != nil {
			return nil, fmt.Errorf("checking the solvers on %q: %w", name, err)
		}
		for _, d := range diagnoses {
			check, err := summarize(d)
			if err != nil {
				return nil, err
			}
			check.Target = name
			checks = append(checks, check)
		}
	}
	return checks, nil
}

func (g *marginal) diagnose(ctx context.Context, x [][]float64, solving Solving) ([]chain.Diagnosis, error) {
	_, conditions, err := g.guesses(ctx, x)
	if err != nil {
		return nil, err
	}
	problem, err := solving.problem(g.Diffusion, conditions)
	if err != nil {
		return nil, err
	}
	chosen := problem.Solvers[0].Name
	problem.Solvers = append(problem.Solvers, slices.DeleteFunc(solver.Paper(), func(s solver.Solver) bool { return s.Name == chosen })...)
	return chain.Diagnose(ctx, problem, chain.Sampling{Seed: solving.Seed})
}

func summarize(d chain.Diagnosis) (c SolverCheck, err error) {
	c = SolverCheck{Solver: d.Solver, Rows: len(d.Error), Worst: slices.Max(d.Error)}
	changes := make([]float64, len(d.Refinement))
	for i, change := range d.Refinement {
		changes[i] = max(change, -change)
	}
	if c.Typical, err = metric.Quantile(d.Error, 0.5); err == nil {
		c.FromSteps, err = metric.Quantile(changes, 0.5)
	}
	return c, err
}
