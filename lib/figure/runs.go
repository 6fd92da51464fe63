package figure

import (
	"github.com/varpath/varpath/lib/metric"
	"github.com/varpath/varpath/lib/oracle"
)

// gather returns the results of runs 1 to n of each task.
func gather[T any](tasks []oracle.Task, n int, run func(task oracle.Task, number int) (T, error)) (results []T, err error) {
	for _, task := range tasks {
		for number := 1; number <= max(n, 1); number++ {
			result, err := run(task, number)
			if err != nil {
				return nil, err
			}
			results = append(results, result)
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
