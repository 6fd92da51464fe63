package study

import (
	"context"
	"fmt"

	"github.com/varpath/varpath/lib/metric"
)

// The names of the path summaries in Table 2.
const (
	GapAUC     = "Oracle-gap AUC"
	GapMean    = "Oracle-gap mean"
	KLPathMean = "KL path mean"
)

// Explain is Table 2: how each path summary goes with the endpoint variance MSE, over every task, run and
// solver, with the blocked resampling of D.7. As in the paper the MSE is in the data's units, so Pearson's r
// leans on the task with the largest variances.
func Explain(ctx context.Context, tasks [][]Outcome) (metric.Resampling, error) {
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
