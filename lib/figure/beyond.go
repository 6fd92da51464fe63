package figure

import (
	"github.com/varpath/varpath/lib/metric"
	"github.com/varpath/varpath/lib/oracle"
	"github.com/varpath/varpath/lib/study"
)

// beyond lists what the paper does not have.
func beyond() []Item {
	return []Item{
		Cause, Ablation, CauseTiming, Calibrated, CalibratedSpread, SolverCost, SolverCostValues,
		Shapes, ShapeErrors, Ellipses, CovarianceErrors, Diagnostic, DiagnosticRanks,
	}
}

// sample is one result from each of several runs.
type sample[T any] []T

// gather returns the results of runs 1 to n of each task.
func gather[T any](tasks []oracle.Task, n int, run func(task oracle.Task, number int) (T, error)) (results sample[T], err error) {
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

func (s sample[T]) values(value func(T) float64) []float64 {
	values := make([]float64, len(s))
	for i, result := range s {
		values[i] = value(result)
	}
	return values
}

// spread needs no error: a sample is never empty, and the study's results are finite.
func (s sample[T]) spread(value func(T) float64) metric.Spread {
	spread, _ := metric.MeanSD(s.values(value))
	return spread
}

// withSpreads returns a table's row: the cells, then each value's mean and standard deviation.
func (s sample[T]) withSpreads(cells []any, values ...func(T) float64) []any {
	for _, value := range values {
		spread := s.spread(value)
		cells = append(cells, spread.Mean, spread.SD)
	}
	return cells
}

// andSD returns the header that goes with withSpreads.
func andSD(header []string, names ...string) []string {
	for _, name := range names {
		header = append(header, name, name+"_sd")
	}
	return header
}

// contrast returns the small network with dropout, which shows the distortion, and the recipe that cures it.
func contrast(b study.Budget) []study.Variant {
	return []study.Variant{{Name: "dropout", Recipe: b.Ablation}, {Name: "calibrated", Recipe: b.Calibrated}}
}
