package figure

import (
	"context"
	"fmt"

	"github.com/varpath/varpath/internal/overall"
	"github.com/varpath/varpath/lib/chart"
	"github.com/varpath/varpath/lib/metric"
	"github.com/varpath/varpath/lib/oracle"
	"github.com/varpath/varpath/lib/study"
)

// gather returns the results of runs 1 to n of each task.
func gather[T any](ctx context.Context, tasks []oracle.Task, n int, run func(context.Context, oracle.Task, int) (T, error)) ([]T, error) {
	n = max(n, 1)
	results := make([]T, len(tasks)*n)
	ctx, eachRun := overall.Each(ctx, overall.Runs, results)
	for i := range eachRun {
		var err error
		if results[i], err = run(ctx, tasks[i/n], i%n+1); err != nil {
			return nil, err
		}
	}
	return results, nil
}

// each returns one value from each run.
func each[T, Value any](runs []T, value func(T) Value) []Value {
	values := make([]Value, len(runs))
	for i, run := range runs {
		values[i] = value(run)
	}
	return values
}

// overRuns needs no error: there is always a run, and the study's results are finite.
func overRuns[T any](runs []T, value func(T) float64) metric.Spread {
	spread, _ := metric.MeanSD(each(runs, value))
	return spread
}

// spreads returns a table's cells: the mean and standard deviation over runs of each of some values.
func spreads[T any](runs []T, values func(T) []float64) (cells []any) {
	for i := range values(runs[0]) {
		spread := overRuns(runs, func(run T) float64 { return values(run)[i] })
		cells = append(cells, spread.Mean, spread.SD)
	}
	return cells
}

// andSD returns the header that goes with spreads.
func andSD(header []string, names ...string) []string {
	for _, name := range names {
		header = append(header, name, name+"_sd")
	}
	return header
}

// bySolver returns the table of an experiment that gives one number for each solver, over the budget's tasks and runs.
func bySolver(name, caption, column string, e study.Experiment[study.Chains, []float64]) Table {
	return Table{name, caption, func(ctx context.Context, lab *study.Lab) (chart.Table, error) {
		b := lab.Budget
		table := chart.Table{Title: fmt.Sprintf("The %s, over %d runs", name, b.Runs), Header: andSD([]string{"dataset", "solver"}, column)}
		chains, err := b.Chains()
		if err != nil {
			return chart.Table{}, err
		}
		ctx, eachTask := overall.Each(ctx, overall.Tasks, b.StudyTasks())
		for _, task := range eachTask {
			runs, err := gather(ctx, []oracle.Task{task}, b.Runs, func(ctx context.Context, task oracle.Task, n int) ([]float64, error) {
				return e.On(ctx, lab, b.Subject(task, n), chains)
			})
			if err != nil {
				return chart.Table{}, err
			}
			for s, method := range chains.Solvers {
				spread := overRuns(runs, func(values []float64) float64 { return values[s] })
				table.Rows = append(table.Rows, []any{task.Name, method.Name, spread.Mean, spread.SD})
			}
		}
		return naming(b, table), nil
	}}
}
