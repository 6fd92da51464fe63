package figure

import (
	"context"
	"strings"

	"github.com/varpath/varpath/internal/collect"
	"github.com/varpath/varpath/internal/measure"
	"github.com/varpath/varpath/lib/oracle"
	"github.com/varpath/varpath/lib/scorenet"
	"github.com/varpath/varpath/lib/solver"
	"github.com/varpath/varpath/lib/study"
)

// runsOf returns an experiment's results for runs 1 to n of each task, under one recipe.
func runsOf[Settings, Result any](ctx context.Context, lab *study.Lab, e study.Experiment[Settings, Result], settings Settings,
	recipe scorenet.Recipe, n int, tasks ...oracle.Task) ([]Result, error) {
	return collect.Runs(ctx, tasks, n, func(ctx context.Context, task oracle.Task, number int) (none Result, _ error) {
		if err := measure.CheckScalar(task); err != nil {
			return none, err
		}
		return e.On(ctx, lab, study.Subject{Task: task, Number: number, Recipe: recipe}, settings)
	})
}

func truthOf(run study.Run) measure.Truth {
	return measure.Truth{Task: run.Task, Scale: run.Data.YScale}
}

// sdeAndODE returns the places of the two solvers that a figure contrasts: the first that adds noise, and the last that adds none.
// If all are of one kind, it returns the first and the last.
func sdeAndODE(solvers []solver.Solver) (sde, ode int) {
	var noisy, quiet []int
	for s, method := range solvers {
		if method.Raise != nil || method.Noise != nil && method.Noise(2, 1) > 0 {
			noisy = append(noisy, s)
		} else {
			quiet = append(quiet, s)
		}
	}
	if len(noisy) == 0 || len(quiet) == 0 {
		return 0, len(solvers) - 1
	}
	return noisy[0], quiet[len(quiet)-1]
}

// column returns a solver's name as it stands in a header.
func column(s solver.Solver) string {
	return strings.NewReplacer("pf-", "", " ", "", "-", "_").Replace(strings.ToLower(s.Name))
}
