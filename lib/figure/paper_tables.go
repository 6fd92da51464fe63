package figure

import (
	"context"
	"slices"
	"strings"

	"github.com/varpath/varpath/internal/collect"
	"github.com/varpath/varpath/internal/overall"
	"github.com/varpath/varpath/internal/reported"
	"github.com/varpath/varpath/lib/chart"
	"github.com/varpath/varpath/lib/metric"
	"github.com/varpath/varpath/lib/study"
)

type tableMaker func(context.Context, *study.Lab, study.Protocol) (chart.Table, error)

// bothWays returns a table under the paper's protocol, and its -exact form.
func bothWays(name, caption, exactCaption string, build tableMaker) (sampled, exact Table) {
	under := func(protocol study.Protocol) func(context.Context, *study.Lab) (chart.Table, error) {
		return func(ctx context.Context, lab *study.Lab) (chart.Table, error) {
			table, err := build(ctx, lab, protocol)
			table.Title = "Table " + strings.TrimPrefix(name, "table") + ". " + table.Title + ", by " + protocolNames[protocol]
			return table, err
		}
	}
	return Table{name, caption, under(study.Sampled)}, Table{name + "-exact", exactCaption, under(study.Exact)}
}

func scoresTable(ctx context.Context, lab *study.Lab, protocol study.Protocol) (chart.Table, error) {
	all, err := collect.Outcomes(ctx, lab, protocol, lab.Budget.StudyTasks()...)
	if err != nil {
		return chart.Table{}, err
	}
	table := chart.Table{Title: "Predictive scores",
		Header: collect.Header([]string{"dataset", "model"}, "rmse", "crps", "var_mse", "picp", "qice", "card_qice")}
	for _, runs := range all {
		for m, model := range collect.Models(runs[0]) {
			table.Rows = append(table.Rows, append([]any{runs[0].Task, model.Name}, collect.Cells(runs, func(o study.Outcome) []float64 {
				s := collect.Models(o)[m].Scores
				return []float64{s.RMSE, s.CRPS, collect.Models(o)[m].VarMSE, s.PICP, s.CoverageQICE, s.BinQICE}
			})...))
		}
		perfect, err := perfectScores(ctx, lab, protocol, runs)
		if err != nil {
			return chart.Table{}, err
		}
		table.Rows = append(table.Rows, append([]any{runs[0].Task, "perfect model"}, perfect...))
	}
	return collect.WithBudget(lab.Budget, table), nil
}

func perfectScores(ctx context.Context, lab *study.Lab, protocol study.Protocol, runs []study.Outcome) ([]any, error) {
	cells := collect.Cells(runs, func(o study.Outcome) []float64 {
		return []float64{o.Truth.RMSE, o.Truth.CRPS, o.Floor}
	})
	// With exact quantiles and no test set, the true law is calibrated by definition.
	perfect := metric.PerfectScores{PICP: metric.Spread{Mean: 0.95}}
	var err error
	if points, samples := len(runs[0].X), lab.Budget.Samples; protocol == study.Sampled {
		perfect, err = study.Remember(ctx, lab, "perfect scores", []any{points, samples},
			func() (metric.PerfectScores, error) { return metric.Perfect(points, samples, 1) })
	}
	for _, spread := range []metric.Spread{perfect.PICP, perfect.CoverageQICE, perfect.BinQICE} {
		cells = append(cells, spread.Mean, spread.SD)
	}
	return cells, err
}

func summariesTable(ctx context.Context, lab *study.Lab, protocol study.Protocol) (chart.Table, error) {
	all, err := collect.Outcomes(ctx, lab, protocol, lab.Budget.StudyTasks()...)
	if err != nil {
		return chart.Table{}, err
	}
	if len(slices.Concat(all...)) < 2 {
		return chart.Table{Title: "A correlation over runs needs at least two of them", Header: []string{"summary"}}, nil
	}
	r, err := collect.Explain(ctx, lab, all)
	if err != nil {
		return chart.Table{}, err
	}
	table := chart.Table{Title: "Path summaries against variance error", Header: []string{"summary"}}
	for _, measure := range reported.Measures {
		table.Header = append(table.Header, measure.Name, measure.Name+"_lo", measure.Name+"_hi", "paper_"+measure.Name)
	}
	for _, name := range []string{study.GapAUC, study.GapMean, study.KLPathMean} {
		row := []any{name}
		for _, measure := range reported.Measures {
			row = append(row, measure.Of(r.Estimate[name]), measure.Of(r.Lo[name]), measure.Of(r.Hi[name]),
				measure.Of(reported.Correlations[name]))
		}
		table.Rows = append(table.Rows, row)
	}
	return collect.WithBudget(lab.Budget, table), nil
}

// regimesTable covers the tasks at the places first ≤ p < end.
func regimesTable(first, end int) tableMaker {
	return func(ctx context.Context, lab *study.Lab, protocol study.Protocol) (chart.Table, error) {
		tasks := lab.Budget.StudyTasks()
		tasks = tasks[first:min(end, len(tasks))]
		all, err := collect.Outcomes(ctx, lab, protocol, tasks...)
		if err != nil {
			return chart.Table{}, err
		}
		table := chart.Table{Title: "Gap and mechanism shares by variance regime", Header: []string{"dataset", "regime", "solver",
			"gap_standardized", "gap_sd", "transport_%", "share_sd", "remainder_%", "cancellation", "paper_gap", "paper_transport_%"}}
		for t, runs := range all {
			theirs := reported.Outcome(tasks[t])
			for r, regime := range runs[0].Solvers[0].Regimes {
				for s, findings := range runs[0].Solvers {
					cells := collect.Cells(runs, func(o study.Outcome) []float64 {
						sum := o.Solvers[s].Regimes[r]
						return []float64{sum.GapMean, 100 * sum.TransportShare, 100 * sum.RemainderShare, sum.Cancellation()}
					})
					paper := reported.Regime(theirs, findings.Solver, r)
					table.Rows = append(table.Rows, slices.Concat([]any{runs[0].Task, regime.Name, findings.Solver},
						cells[:5], []any{cells[6], collect.Cell(paper.GapMean), collect.Cell(100 * paper.TransportShare)}))
				}
			}
		}
		return collect.WithBudget(lab.Budget, table), nil
	}
}

func accountingSpreads(runs []study.Outcome, s int) []any {
	return collect.Cells(runs, func(o study.Outcome) []float64 {
		a := o.Solvers[s].Accounting
		return []float64{a.Learned, a.OracleBias, a.Gap, a.Cross}
	})
}

func accountingTable(ctx context.Context, lab *study.Lab, protocol study.Protocol) (chart.Table, error) {
	all, err := collect.Outcomes(ctx, lab, protocol, lab.Budget.StudyTasks()...)
	table := chart.Table{Title: "Endpoint accounting",
		Header: []string{"dataset", "solver", "learned", "oracle_bias", "gap", "cross"}}
	for _, runs := range all {
		for s, findings := range runs[0].Solvers {
			cells := accountingSpreads(runs, s)
			table.Rows = append(table.Rows, []any{runs[0].Task, findings.Solver, cells[0], cells[2], cells[4], cells[6]})
		}
	}
	return table, err
}

func accountingSpreadTable(ctx context.Context, lab *study.Lab) (chart.Table, error) {
	table := chart.Table{Title: "Table 10 with its spread", Header: slices.Concat([]string{"dataset", "solver", "method"},
		collect.Header(nil, "learned", "oracle_bias", "gap", "cross"), []string{"floor", "paper_learned", "paper_oracle_bias"})}
	ctx, eachTask := overall.Each(ctx, overall.Tasks, lab.Budget.StudyTasks())
	for _, task := range eachTask {
		for _, protocol := range collect.Protocols {
			runs, err := lab.Study(ctx, task, protocol)
			if err != nil {
				return chart.Table{}, err
			}
			noise := collect.Spread(runs, func(o study.Outcome) float64 { return o.Floor }).Mean
			for s, findings := range runs[0].Solvers {
				theirs := reported.Solver(reported.Outcome(task), findings.Solver)
				table.Rows = append(table.Rows, slices.Concat([]any{task.Name, findings.Solver, protocolNames[protocol]},
					accountingSpreads(runs, s),
					[]any{noise, collect.Cell(theirs.Accounting.Learned), collect.Cell(theirs.Accounting.OracleBias)}))
			}
		}
	}
	return collect.WithBudget(lab.Budget, table), nil
}
