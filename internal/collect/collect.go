// Package collect gathers the results of many runs, and turns them into a table's cells.
package collect

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/varpath/varpath/internal/overall"
	"github.com/varpath/varpath/lib/chart"
	"github.com/varpath/varpath/lib/metric"
	"github.com/varpath/varpath/lib/oracle"
	"github.com/varpath/varpath/lib/study"
)

// Runs returns the results of runs 1 to n of each task, one task after another.
func Runs[T any](ctx context.Context, tasks []oracle.Task, n int, run func(context.Context, oracle.Task, int) (T, error)) ([]T, error) {
	n = max(n, 1)
	results := make([]T, len(tasks)*n)
	ctx, eachRun := overall.Each(ctx, overall.Runs, results)
	for i := range eachRun {
		result, err := run(ctx, tasks[i/n], i%n+1)
		if err != nil {
			return nil, err
		}
		results[i] = result
	}
	return results, nil
}

// Outcomes returns the study's runs, by task and then by run.
func Outcomes(ctx context.Context, lab *study.Lab, protocol study.Protocol, tasks ...oracle.Task) ([][]study.Outcome, error) {
	var all [][]study.Outcome
	ctx, eachTask := overall.Each(ctx, overall.Tasks, tasks)
	for _, task := range eachTask {
		runs, err := lab.Study(ctx, task, protocol)
		if err != nil {
			return nil, err
		}
		all = append(all, runs)
	}
	return all, nil
}

// Protocols are the two ways to measure a run.
var Protocols = []study.Protocol{study.Sampled, study.Exact}

// SideRuns is the number of runs in experiments that compare many recipes or tasks.
func SideRuns(b study.Budget) int { return min(b.Runs, 3) }

// FewRuns is the number of runs under readings that are only there for comparison.
func FewRuns(b study.Budget) int { return min(b.Runs, 2) }

// Models lists an outcome's solvers, and then its baselines.
func Models(o study.Outcome) (list []study.Model) {
	for _, f := range o.Solvers {
		list = append(list, study.Model{Name: f.Solver, Scores: f.Scores, VarMSE: f.Accounting.Learned})
	}
	return append(list, o.Baselines...)
}

// Each returns one value from each run.
func Each[T, Value any](runs []T, value func(T) Value) []Value {
	values := make([]Value, len(runs))
	for i, run := range runs {
		values[i] = value(run)
	}
	return values
}

// Spread is a value's mean and standard deviation over runs. It needs no error: there is always a run, and the study's results are finite.
func Spread[T any](runs []T, value func(T) float64) metric.Spread {
	spread, _ := metric.MeanSD(Each(runs, value))
	return spread
}

// Cells returns the mean and standard deviation over runs of each of some values.
func Cells[T any](runs []T, values func(T) []float64) (cells []any) {
	for i := range values(runs[0]) {
		spread := Spread(runs, func(run T) float64 { return values(run)[i] })
		cells = append(cells, spread.Mean, spread.SD)
	}
	return cells
}

// Header adds the columns that go with [Cells].
func Header(header []string, names ...string) []string {
	for _, name := range names {
		header = append(header, name, name+"_sd")
	}
	return header
}

// Cell is empty for a value that is not known.
func Cell(value float64) any {
	if math.IsNaN(value) || math.IsInf(value, 0) {
		return nil
	}
	return value
}

// WithBudget adds the budget as a last column, because a CSV file has no title to hold it.
func WithBudget(budget study.Budget, table chart.Table) chart.Table {
	table.Header = append(table.Header, "budget")
	for i := range table.Rows {
		table.Rows[i] = append(table.Rows[i], budget.Label())
	}
	return table
}

// Explain is study.Explain, stored.
func Explain(ctx context.Context, lab *study.Lab, all [][]study.Outcome) (metric.Resampling, error) {
	var points []float64
	var blocks []string
	for _, run := range slices.Concat(all...) {
		for _, f := range run.Solvers {
			points = append(points, f.Accounting.Learned, f.Paths.GapAUC, f.Paths.GapMean, f.KLProxy)
			blocks = append(blocks, fmt.Sprint(run.Task, run.Run))
		}
	}
	return study.Remember(ctx, lab, "resampling", []any{points, blocks}, func() (metric.Resampling, error) {
		return study.Explain(ctx, all)
	})
}
