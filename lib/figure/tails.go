package figure

import (
	"context"

	"github.com/varpath/varpath/internal/collect"
	"github.com/varpath/varpath/lib/chart"
	"github.com/varpath/varpath/lib/study"
)

// Tails asks how much of a solver's variance a few samples hold.
var Tails = Table{"tails", "The share of the variance that lies in the outermost 1% of each input's law, by quadrature. A " +
	"Gaussian's is 8.4%.", tailShareTable}

func tailShareTable(ctx context.Context, lab *study.Lab) (chart.Table, error) {
	all, err := collect.Outcomes(ctx, lab, study.Exact, lab.Budget.StudyTasks()...)
	table := chart.Table{Title: "The tails", Header: collect.Header([]string{"dataset", "solver"}, "outer_share_%")}
	for _, runs := range all {
		for s, findings := range runs[0].Solvers {
			share := collect.Spread(runs, func(o study.Outcome) float64 { return 100 * o.Solvers[s].OuterShare })
			table.Rows = append(table.Rows, []any{runs[0].Task, findings.Solver, share.Mean, share.SD})
		}
	}
	return collect.WithBudget(lab.Budget, table), err
}
