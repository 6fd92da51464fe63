package figure

import (
	"context"

	"github.com/varpath/varpath/internal/collect"
	"github.com/varpath/varpath/internal/reported"
	"github.com/varpath/varpath/lib/chart"
	"github.com/varpath/varpath/lib/study"
)

// Leftover tests a reading of the paper's shares: that its remainder is whatever the other terms leave over, sampling noise included.
var Leftover = Table{"leftover", "Transport's share in percent, by the paper's protocol, with the remainder as printed (equation 9) " +
	"and taken as what is left over.", leftoverTable}

func leftoverTable(ctx context.Context, lab *study.Lab) (chart.Table, error) {
	tasks := lab.Budget.StudyTasks()
	all, err := collect.Outcomes(ctx, lab, study.Sampled, tasks...)
	table := chart.Table{Title: "Transport's share, %, under two readings of the remainder",
		Header: collect.Header([]string{"dataset", "regime", "solver", "paper"}, "printed", "leftover")}
	for t, runs := range all {
		for s, findings := range runs[0].Solvers {
			for r, regime := range findings.Regimes {
				paper := reported.Regime(reported.Outcome(tasks[t]), findings.Solver, r)
				names := []any{tasks[t].Name, regime.Name, findings.Solver, collect.Cell(100 * paper.TransportShare)}
				cells := collect.Cells(runs, func(o study.Outcome) []float64 {
					own := o.Solvers[s].Regimes[r]
					return []float64{100 * own.TransportShare, 100 * own.LeftoverShare}
				})
				table.Rows = append(table.Rows, append(names, cells...))
			}
		}
	}
	return table, err
}
