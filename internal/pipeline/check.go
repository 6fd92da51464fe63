package pipeline

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/varpath/varpath/internal/learner"
	"github.com/varpath/varpath/lib/chain"
	"github.com/varpath/varpath/lib/solver"
)

// SolverCheck says how far one solver's variances can be trusted for one target.
type SolverCheck struct {
	Target, Solver string
	// Steps is the solver's number of steps, and Rows the number of rows that were checked.
	Steps, Rows int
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
	size := fmt.Sprintf("its variance is off by about %.1f%% on a typical row, and %.1f%% on the worst of %d",
		100*c.Typical, 100*c.Worst, c.Rows)
	switch {
	case c.Trusted():
		return fmt.Sprintf("%s with %d steps can be trusted: %s.", c.Solver, c.Steps, size)
	case c.FromSteps > c.Typical/3:
		return fmt.Sprintf("%s with %d steps should not be trusted: %s. More steps would help.", c.Solver, c.Steps, size)
	default:
		return fmt.Sprintf("%s with %d steps should not be trusted: %s. "+
			"The cause is the learned score, so more steps would do little.", c.Solver, c.Steps, size)
	}
}

// CheckSolvers is that of package regress.
func (m *Model) CheckSolvers(ctx context.Context, rows Rows, solving Solving) ([]SolverCheck, error) {
	rows = rows.Select(learner.EveryFew(len(rows.X), checkedRows))
	var checks []SolverCheck
	for t, name := range m.Schema.TargetNames() {
		more, err := m.Targets[t].check(ctx, name, rows, solving)
		if err != nil {
			return nil, fmt.Errorf("checking the solvers on %q: %w", name, err)
		}
		checks = append(checks, more...)
	}
	return checks, nil
}

func (g *Marginal) check(ctx context.Context, name string, rows Rows, solving Solving) ([]SolverCheck, error) {
	_, conditions, err := g.guesses(ctx, rows)
	if err != nil {
		return nil, err
	}
	chosen := solving.solver()
	others := slices.DeleteFunc(solver.Paper(), func(s solver.Solver) bool { return s.Name == chosen.Name })
	// Solvers that take the same steps share one run.
	var problems []chain.Problem
	for _, solving.Solver = range append([]solver.Solver{chosen}, others...) {
		problem, err := solving.problem(g.Diffusion, conditions)
		if err != nil {
			return nil, err
		}
		if last := len(problems) - 1; last >= 0 && problems[last].Grid.Steps() == problem.Grid.Steps() {
			problems[last].Solvers = append(problems[last].Solvers, solving.Solver)
		} else {
			problems = append(problems, problem)
		}
	}
	var checks []SolverCheck
	for _, problem := range problems {
		diagnoses, err := chain.Diagnose(ctx, problem, chain.Sampling{Seed: solving.Seed})
		if err != nil {
			return nil, err
		}
		for _, d := range diagnoses {
			check := SolverCheck{Target: name, Solver: d.Solver, Steps: problem.Grid.Steps(), Rows: len(rows.X)}
			check.Typical, check.Worst, check.FromSteps = medianSize(d.Error), slices.Max(d.Error), medianSize(d.Refinement)
			checks = append(checks, check)
		}
	}
	return checks, nil
}

func medianSize(values []float64) float64 {
	sizes := make([]float64, len(values))
	for i, v := range values {
		sizes[i] = math.Abs(v)
	}
	slices.Sort(sizes)
	return sizes[len(sizes)/2]
}
