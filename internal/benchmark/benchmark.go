// Package benchmark fits and scores tables on the standard splits of the UCI regression benchmark.
package benchmark

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/varpath/varpath/internal/table"
	"github.com/varpath/varpath/lib/chart"
	"github.com/varpath/varpath/lib/metric"
	"github.com/varpath/varpath/lib/progress"
	"github.com/varpath/varpath/lib/regress"
)

// samples is the number of draws a row with which other diffusion regressors are usually scored.
const samples = 200

// Benchmark says what to fit. A table's last column is its target.
type Benchmark struct {
	Splits   []int
	Settings regress.Settings
	// Models, if it is set, is a folder that keeps the fits of this Version of the program.
	Models, Version string
}

// Run returns a row of means and standard deviations over the splits for each table. A folder stands for its tables.
func (b Benchmark) Run(ctx context.Context, paths []string) (chart.Table, error) {
	files, err := table.Files(paths)
	if err != nil {
		return chart.Table{}, err
	}
	results := chart.Table{Title: fmt.Sprintf("Splits %v", b.Splits),
		Header: []string{"table", "rows", "CRPS", "RMSE", "NLL", "95% coverage", "from samples"}}
	for _, file := range files {
		row, err := b.row(ctx, file)
		if err != nil {
			return chart.Table{}, fmt.Errorf("%s: %w", file, err)
		}
		results.Rows = append(results.Rows, row)
	}
	return results, nil
}

// row returns one file's row of the results.
func (b Benchmark) row(ctx context.Context, file string) ([]any, error) {
	contents, err := os.ReadFile(file)
	if err != nil {
		return nil, err
	}
	whole, err := regress.ReadFile(ctx, file, regress.Format{})
	if err != nil {
		return nil, err
	}
	name := strings.TrimSuffix(filepath.Base(file), filepath.Ext(file))
	// A kept model's name covers the data and the settings, so that a change in either fits again.
	digest := sha256.Sum256(fmt.Append(contents, b.Settings.Seed, b.Settings.Effort, b.Version))
	var columns [5][]float64
	for k, split := range b.Splits {
		fitting := ctx
		if k > 0 {
			fitting = progress.WithoutNotices(ctx)
		}
		sampled, exact, err := b.score(fitting, whole, split, fmt.Sprintf("%s-%d-%x.model", name, split, digest[:6]))
		if err != nil {
			return nil, fmt.Errorf("split %d: %w", split, err)
		}
		progress.Notify(ctx, fmt.Sprintf("%s, split %d: CRPS %.4g, RMSE %.4g, NLL %.3f, 95%% coverage %.3f.", name, split, sampled.CRPS,
			sampled.RMSE, exact.NLL, exact.Coverage))
		for j, score := range []float64{sampled.CRPS, sampled.RMSE, exact.NLL, exact.Coverage, sampled.PICP} {
			columns[j] = append(columns[j], score)
		}
	}
	row := []any{name, whole.Len()}
	for _, column := range columns {
		spread, err := metric.MeanSD(column)
		if err != nil {
			return nil, err
		}
		row = append(row, spread)
	}
	return row, nil
}

// score returns the samples' scores, and those of the laws themselves.
func (b Benchmark) score(ctx context.Context, whole *regress.Table, split int, kept string) (metric.Scores, regress.Scores, error) {
	train, test, err := whole.Split(split)
	if err != nil {
		return metric.Scores{}, regress.Scores{}, err
	}
	model, err := b.fit(ctx, train, kept)
	if err != nil {
		return metric.Scores{}, regress.Scores{}, err
	}
	scores, err := model.Evaluate(progress.WithoutNotices(ctx), test,
		regress.Solving{Samples: samples, Seed: b.Settings.Seed + uint64(split)})
	if err != nil {
		return metric.Scores{}, regress.Scores{}, err
	}
	sampled, err := metric.Score(scores[0].Samples, scores[0].Observed)
	return sampled, scores[0], err
}

func (b Benchmark) fit(ctx context.Context, train *regress.Table, kept string) (*regress.Model, error) {
	path := filepath.Join(b.Models, kept)
	if b.Models != "" {
		if model, err := regress.Load(path); !errors.Is(err, fs.ErrNotExist) {
			return model, err
		}
	}
	b.Settings.Targets = train.Names()[len(train.Names())-1:]
	model, err := regress.Fit(ctx, train, b.Settings)
	if err == nil && b.Models != "" {
		err = model.Save(path)
	}
	return model, err
}
