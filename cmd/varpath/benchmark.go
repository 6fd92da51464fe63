package main

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/varpath/varpath/internal/table"
	"github.com/varpath/varpath/lib/chart"
	"github.com/varpath/varpath/lib/metric"
	"github.com/varpath/varpath/lib/progress"
	"github.com/varpath/varpath/lib/regress"
)

// benchmarkSamples is the number of draws a row with which other diffusion regressors are usually scored.
const benchmarkSamples = 200

type benchmark struct {
	splits   []int
	models   string
	settings regress.Settings
}

func newBenchmarkCommand() *cobra.Command {
	var b benchmark
	cmd := &cobra.Command{
		Use:   "benchmark FOLDER|FILE...",
		Short: "Fit and score tables on the standard splits of the UCI benchmark",
		Long: `Benchmark fits nine tenths of each table, with its last column as the target, and scores 200 samples for each
other row. It prints a Markdown table of means and standard deviations over the splits. Coverage is given twice:
for the laws' own 95% intervals, and for those of the samples, which hold about one point less.
A folder stands for its .txt, .data, .csv, .tsv and .xlsx files.`,
		Example: `  varpath benchmark uci
  varpath benchmark uci/yacht.txt --splits 0,1 --models yacht-models    # keeps the fits, and so resumes`,
		Args:    cobra.MinimumNArgs(1),
		PreRunE: useBackend,
		RunE: func(cmd *cobra.Command, args []string) error {
			for _, split := range b.splits {
				if split < 0 || split > regress.MaxSplit {
					return usageErrorf("--splits takes numbers from 0 to %d, and not %d", regress.MaxSplit, split)
				}
			}
			files, err := table.Files(args)
			if err != nil {
				return err
			}
			results := chart.Table{Title: fmt.Sprintf("Splits %v", b.splits),
				Header: []string{"table", "rows", "CRPS", "RMSE", "95% coverage", "from samples"}}
			for _, file := range files {
				row, err := b.run(cmd.Context(), file)
				if err != nil {
					return fmt.Errorf("%s: %w", file, err)
				}
				results.Rows = append(results.Rows, row)
			}
			_, err = io.WriteString(cmd.OutOrStdout(), results.Markdown())
			return err
		},
	}
	cmd.Flags().IntSliceVar(&b.splits, "splits", []int{0, 1, 2, 3, 4}, "the splits to run")
	cmd.Flags().StringVar(&b.models, "models", "", "a `folder` that keeps the fitted models; those already in it are used again")
	cmd.Flags().Uint64Var(&b.settings.Seed, "seed", 0, "decides everything that is random, apart from the splits")
	cmd.Flags().Float64Var(&b.settings.Effort, "effort", 1, "multiplies the numbers of trees and of training steps")
	writesInto(cmd, "models", "*.model")
	return cmd
}

// run returns one file's row of the results.
func (b benchmark) run(ctx context.Context, file string) ([]any, error) {
	contents, err := os.ReadFile(file)
	if err != nil {
		return nil, err
	}
	table, err := regress.ReadFile(ctx, file, regress.Format{})
	if err != nil {
		return nil, err
	}
	name := strings.TrimSuffix(filepath.Base(file), filepath.Ext(file))
	// A kept model's name covers the data and the settings, so that a change in either fits again.
	digest := sha256.Sum256(fmt.Append(contents, b.settings.Seed, b.settings.Effort, buildVersion()))
	var columns [4][]float64
	for k, split := range b.splits {
		fitting := ctx
		if k > 0 {
			fitting = withoutNotices(ctx)
		}
		scores, coverage, err := b.score(fitting, table, split, fmt.Sprintf("%s-%d-%x.model", name, split, digest[:6]))
		if err != nil {
			return nil, fmt.Errorf("split %d: %w", split, err)
		}
		progress.Notify(ctx, fmt.Sprintf("%s, split %d: CRPS %.4g, RMSE %.4g, 95%% coverage %.3f.", name, split, scores.CRPS,
			scores.RMSE, coverage))
		for j, score := range []float64{scores.CRPS, scores.RMSE, coverage, scores.PICP} {
			columns[j] = append(columns[j], score)
		}
	}
	row := []any{name, table.Len()}
	for _, column := range columns {
		spread, err := metric.MeanSD(column)
		if err != nil {
			return nil, err
		}
		row = append(row, spread)
	}
	return row, nil
}

// score returns the samples' scores, and the coverage of the intervals that predict writes.
func (b benchmark) score(ctx context.Context, table *regress.Table, split int, modelName string) (metric.Scores, float64, error) {
	train, test, err := table.Split(split)
	if err != nil {
		return metric.Scores{}, 0, err
	}
	model, err := b.fit(ctx, train, modelName)
	if err != nil {
		return metric.Scores{}, 0, err
	}
	scores, err := model.Evaluate(withoutNotices(ctx), test,
		regress.Solving{Samples: benchmarkSamples, Seed: b.settings.Seed + uint64(split)})
	if err != nil {
		return metric.Scores{}, 0, err
	}
	sampled, err := metric.Score(scores[0].Samples, scores[0].Observed)
	return sampled, scores[0].Coverage, err
}

func (b benchmark) fit(ctx context.Context, train *regress.Table, modelName string) (*regress.Model, error) {
	path := filepath.Join(b.models, modelName)
	if b.models != "" {
		if model, err := regress.Load(path); !errors.Is(err, fs.ErrNotExist) {
			return model, err
		}
	}
	b.settings.Targets, b.settings.Checkpoints = train.Names()[len(train.Names())-1:], checkpointFolder()
	model, err := regress.Fit(ctx, train, b.settings)
	if err == nil && b.models != "" {
		err = model.Save(path)
	}
	return model, err
}
