package figure

import (
	"context"
	"slices"

	"github.com/varpath/varpath/lib/chart"
	"github.com/varpath/varpath/lib/oracle"
	"github.com/varpath/varpath/lib/study"
)

// The diagnostic that needs no oracle, held against the truth.
var (
	Diagnostic = Figure{Name: "diagnostic", Draw: drawDiagnostic,
		Caption: "The estimated against the actual relative variance error, on the tasks that were not used to design the " +
			"estimate. Each point is one input of one network; those beyond the axes are left out of the picture only."}
	DiagnosticRanks = Table{Name: "diagnostic-ranks", Draw: drawDiagnosticRanks,
		Caption: "Spearman's correlation between the two: pooled over networks and inputs, and across the inputs of a single " +
			"network (median and quartiles). missed is the share of errors above 20% that were estimated at less than half " +
			"their size."}
)

// trustTasks is study.TrustTasks, unless the budget has tasks of its own. Those only test the estimate.
func trustTasks(b study.Budget) (design, validation []oracle.Task) {
	if len(b.Tasks) > 0 {
		return nil, b.Tasks
	}
	return study.TrustTasks()
}

func checksWhere(checks []study.TrustCheck, keep func(study.TrustCheck) bool) []study.TrustCheck {
	return slices.DeleteFunc(slices.Clone(checks), func(c study.TrustCheck) bool { return !keep(c) })
}

func drawDiagnostic(ctx context.Context, lab *study.Lab) (*chart.Figure, error) {
	_, validation := trustTasks(lab.Budget)
	checks, err := lab.TrustChecks(ctx, validation...)
	if err != nil {
		return nil, err
	}
	ends := []float64{1e-3, 1e2}
	var panels []*chart.Figure
	for _, method := range lab.Budget.StudySolvers() {
		var estimate, actual []float64
		for _, c := range checksWhere(checks, func(c study.TrustCheck) bool { return c.Solver == method.Name }) {
			estimate, actual = append(estimate, c.Estimate...), append(actual, c.Actual...)
		}
		panels = append(panels, chart.New(method.Name, "estimated error", "actual error |v/σ² − 1|").
			Points(method.Name, estimate, actual).Reference("estimate = actual", ends, ends))
	}
	return chart.Grid(len(panels), panels...).LogX().LogY().XRange(ends[0], ends[1]).YRange(ends[0], ends[1]), nil
}

func drawDiagnosticRanks(ctx context.Context, lab *study.Lab) (chart.Table, error) {
	table := chart.Table{
		Title:  "How well the diagnostic ranks variance errors",
		Header: []string{"tasks", "subset", "networks", "pooled", "within", "within_low", "within_high", "missed"},
	}
	design, validation := trustTasks(lab.Budget)
	for i, tasks := range [][]oracle.Task{validation, design} {
		if len(tasks) == 0 {
			continue
		}
		checks, err := lab.TrustChecks(ctx, tasks...)
		if err != nil {
			return chart.Table{}, err
		}
		subsets := []string{"all", "calibrated"}
		for _, method := range lab.Budget.StudySolvers() {
			subsets = append(subsets, method.Name)
		}
		for _, task := range tasks {
			subsets = append(subsets, task.Name)
		}
		for _, subset := range subsets {
			r, err := study.RankTrust(checksWhere(checks, func(c study.TrustCheck) bool {
				return slices.Contains([]string{"all", c.Recipe, c.Solver, c.Task}, subset)
			}))
			if err != nil {
				return chart.Table{}, err
			}
			table.Rows = append(table.Rows, []any{[]string{"validation", "design"}[i], subset, r.Networks, r.Pooled, r.Within,
				r.WithinLow, r.WithinHigh, r.Missed})
		}
	}
	return table, nil
}
