package study

import (
	"context"
	"fmt"

	"github.com/varpath/varpath/lib/metric"
	"github.com/varpath/varpath/lib/oracle"
)

// Outcomes is the runs of one task under one protocol.
type Outcomes []Outcome

// Spread returns the mean and standard deviation over the runs of a value taken from each.
// The values of an outcome are finite, and with no runs the spread is zero.
func (runs Outcomes) Spread(value func(Outcome) float64) metric.Spread {
	values := make([]float64, len(runs))
	for i, run := range runs {
		values[i] = value(run)
	}
	spread, _ := metric.MeanSD(values)
	return spread
}

// Study returns the outcome of every run of a task, and trains and measures whatever is not stored.
func (lab *Lab) Study(ctx context.Context, task oracle.Task, protocol Protocol) (Outcomes, error) {
	all, err := lab.study(ctx, task, protocol)
	if err != nil {
		return nil, err
	}
	return all[0], nil
}

// study is Study under several protocols at once, which share the work of drawing the data.
func (lab *Lab) study(ctx context.Context, task oracle.Task, protocols ...Protocol) ([]Outcomes, error) {
	if lab.Budget.Runs < 1 {
		return nil, fmt.Errorf("the budget's Runs = %d must be at least 1", lab.Budget.Runs)
	}
	all := make([]Outcomes, len(protocols))
	for number := 1; number <= lab.Budget.Runs; number++ {
		outcomes, err := lab.Piece(ctx, task, number, protocols...)
		if err != nil {
			return nil, err
		}
		for i, outcome := range outcomes {
			all[i] = append(all[i], outcome)
		}
	}
	return all, nil
}

// Piece does one run of the study and returns its outcome under each protocol. Pieces are independent and
// resumable, so many processes can fill one store.
func (lab *Lab) Piece(ctx context.Context, task oracle.Task, number int, protocols ...Protocol) ([]Outcome, error) {
	run, err := lab.Run(ctx, task, number)
	outcomes := make([]Outcome, len(protocols))
	for i := 0; i < len(protocols) && err == nil; i++ {
		if outcomes[i], err = lab.Measure(ctx, run, protocols[i]); err == nil && protocols[i] == Sampled {
			outcomes[i].Baselines, err = lab.Baselines(ctx, run)
		}
	}
	if err != nil {
		return nil, fmt.Errorf("%s, run %d: %w", task.Name, number, err)
	}
	return outcomes, nil
}

// The names of the path summaries in Table 2.
const (
	GapAUC     = "Oracle-gap AUC"
	GapMean    = "Oracle-gap mean"
	KLPathMean = "KL path mean"
)

// Explain is Table 2: how each path summary goes with the endpoint variance MSE, over every task, run and
// solver, with the blocked resampling of D.7. As in the paper the MSE is in the data's units, so Pearson's r
// leans on the task with the largest variances.
func Explain(ctx context.Context, tasks []Outcomes) (metric.Resampling, error) {
	var blocks []string
	var mse []float64
	summaries := map[string][]float64{}
	for _, runs := range tasks {
		for _, run := range runs {
			for _, f := range run.Solvers {
				blocks, mse = append(blocks, fmt.Sprint(run.Task, run.Run)), append(mse, f.Accounting.Learned)
				for name, value := range map[string]float64{GapAUC: f.Paths.GapAUC, GapMean: f.Paths.GapMean, KLPathMean: f.KLProxy} {
					summaries[name] = append(summaries[name], value)
				}
			}
		}
	}
	return metric.Resample(ctx, blocks, mse, summaries, 2000, 1)
}
