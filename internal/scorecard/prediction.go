package scorecard

import (
	"context"
	"fmt"

	"github.com/varpath/varpath/internal/collect"
	"github.com/varpath/varpath/internal/reported"
	"github.com/varpath/varpath/lib/chart"
	"github.com/varpath/varpath/lib/oracle"
	"github.com/varpath/varpath/lib/study"
)

// predicted holds, for each of the Measures, the largest typical factor that was foretold for the reading snr.
var predicted = []any{1.6, 1.8, 3.5, 1.6}

// PredictionFactors sets the typical factors beside those that were foretold. The horizon was chosen on Sine-Hetero, so that task
// also stands apart.
func PredictionFactors(ctx context.Context, lab *study.Lab) (chart.Table, error) {
	tasks := lab.Budget.StudyTasks()
	all, err := collect.Outcomes(ctx, lab, study.Sampled, tasks...)
	if err != nil {
		return chart.Table{}, err
	}
	table := chart.Table{Title: "The prediction's typical factors", Header: append([]string{"tasks", "networks"}, Measures...)}
	table.Rows = [][]any{append([]any{"foretold, at most", nil}, predicted...)}
	add := func(name string, counts func(oracle.Task) bool) {
		runs := make([][]study.Outcome, len(tasks))
		for t, task := range tasks {
			if counts(task) {
				runs[t] = all[t]
			}
		}
		table.Rows = append(table.Rows, factorRow(name, tasks, runs))
	}
	add("all", func(oracle.Task) bool { return true })
	add("all but "+oracle.Sine.Name, func(task oracle.Task) bool { return task.Name != oracle.Sine.Name })
	for _, one := range tasks {
		add(one.Name, func(task oracle.Task) bool { return task.Name == one.Name })
	}
	return collect.WithBudget(lab.Budget, table), nil
}

// PredictionRuns gives the entries behind them run by run, because a mean hides how far the runs lie apart.
func PredictionRuns(ctx context.Context, lab *study.Lab) (chart.Table, error) {
	tasks := lab.Budget.StudyTasks()
	all, err := collect.Outcomes(ctx, lab, study.Sampled, tasks...)
	if err != nil {
		return chart.Table{}, err
	}
	table := chart.Table{Title: "The prediction, run by run", Header: []string{"entry", "dataset", "paper"}}
	for run := range lab.Budget.Runs {
		table.Header = append(table.Header, fmt.Sprint("run_", run+1))
	}
	for _, e := range entries() {
		for t, task := range tasks {
			row := []any{e.name, task.Name, collect.Cell(e.value(reported.Outcome(task)))}
			for _, run := range all[t] {
				row = append(row, collect.Cell(e.value(run)))
			}
			table.Rows = append(table.Rows, row)
		}
	}
	return collect.WithBudget(lab.Budget, table), nil
}
