package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"gonum.org/v1/gonum/stat"

	"github.com/varpath/varpath/internal/table"
	"github.com/varpath/varpath/lib/chain"
	"github.com/varpath/varpath/lib/chart"
	"github.com/varpath/varpath/lib/dataset"
	"github.com/varpath/varpath/lib/inspect"
	"github.com/varpath/varpath/lib/metric"
	"github.com/varpath/varpath/lib/ou"
	"github.com/varpath/varpath/lib/regress"
	"github.com/varpath/varpath/lib/scorenet"
	"github.com/varpath/varpath/lib/study"
)

type survey struct {
	lab     *study.Lab
	splits  []int
	recipes []string
}

func newSurveyCommand() *cobra.Command {
	var s survey
	var options study.Options
	cmd := &cobra.Command{
		Use:   "survey FOLDER|FILE...",
		Short: "See whether the study's networks distort on real tables, and repair them",
		Long: `Survey trains each recipe on each table, whose last column is the target, and fits a repair on a tenth of the training rows.
It scores 200 samples of each solver on the test rows, before the repair and after it, and writes CSV with means and standard
deviations over the splits. The ratio is the predicted variance over the squared residual. Networks are stored, so it resumes.`,
		Example: "  varpath survey uci > survey.csv\n  varpath survey uci/yacht.txt --recipes calibrated --splits 0",
		Args:    cobra.MinimumNArgs(1),
		PreRunE: useBackend,
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			if s.lab, err = options.Open(); err != nil {
				return usageError{err}
			}
			return s.run(cmd.Context(), args, cmd.OutOrStdout())
		},
	}
	cmd.Flags().IntSliceVar(&s.splits, "splits", []int{0, 1, 2}, "the standard splits to run")
	cmd.Flags().StringSliceVar(&s.recipes, "recipes", []string{"log-noise", "dropout", "calibrated", "calibrated-small"},
		"readings of the paper, calibrated or calibrated-small")
	cmd.Flags().StringVar(&options.Budget, "budget", "", "smoke, standard or paper (default standard)")
	cmd.Flags().StringVar(&options.Store, "store", "", "the `folder` that keeps the networks (default: in the cache)")
	writesInto(cmd, "store")
	return cmd
}

func (s survey) recipe(name string) (scorenet.Recipe, error) {
	switch name {
	case "calibrated":
		return s.lab.Budget.Calibrated, nil
	case "calibrated-small":
		return scorenet.CalibratedSmall(), nil
	}
	reading, err := study.ReadingNamed(name)
	return s.lab.Budget.Under(reading).Network, err
}

func (s survey) run(ctx context.Context, paths []string, out io.Writer) error {
	for _, name := range s.recipes {
		if _, err := s.recipe(name); err != nil {
			return usageError{err}
		}
	}
	if slices.ContainsFunc(s.splits, func(split int) bool { return split < 0 || split > regress.MaxSplit }) {
		return usageErrorf("--splits takes numbers from 0 to %d", regress.MaxSplit)
	}
	files, err := table.Files(paths)
	if err != nil {
		return err
	}
	results := chart.Table{Header: []string{"table", "recipe", "solver", "repaired", "coverage", "coverage_sd", "crps", "crps_sd",
		"ratio", "ratio_sd"}}
	for _, file := range files {
		table, err := regress.ReadFile(ctx, file, regress.Format{})
		if err != nil {
			return err
		}
		for _, name := range s.recipes {
			rows, err := s.rows(ctx, table, strings.TrimSuffix(filepath.Base(file), filepath.Ext(file)), name)
			if err != nil {
				return fmt.Errorf("%s, %s: %w", file, name, err)
			}
			results.Rows = append(results.Rows, rows...)
		}
	}
	text, err := results.CSV()
	if err == nil {
		_, err = out.Write(text)
	}
	return err
}

func (s survey) rows(ctx context.Context, table *regress.Table, title, name string) (rows [][]any, _ error) {
	solvers := s.lab.Budget.StudySolvers()
	scores := make([][][]float64, 2*len(solvers)) // by row of the result, split and measure
	for _, split := range s.splits {
		data, err := table.Splits(withoutNotices(ctx), split, table.Names()[len(table.Names())-1])
		if err != nil {
			return nil, err
		}
		recipe, _ := s.recipe(name)
		data.Name, recipe.Seed = title, uint64(split)
		measured, err := s.beforeAndAfter(ctx, data, recipe)
		if err != nil {
			return nil, fmt.Errorf("split %d: %w", split, err)
		}
		for n := range scores {
			scores[n] = append(scores[n], measured[n])
		}
	}
	for n, bySplit := range scores {
		row := []any{title, name, solvers[n%len(solvers)].Name, n >= len(solvers)}
		for j := range 3 {
			spread, err := metric.MeanSD(dataset.Column(bySplit, j))
			if err != nil {
				return nil, err
			}
			row = append(row, spread.Mean, spread.SD)
		}
		rows = append(rows, row)
	}
	return rows, nil
}

// beforeAndAfter returns each solver's coverage, CRPS and ratio, and then the same after the repair.
func (s survey) beforeAndAfter(ctx context.Context, data dataset.Splits, recipe scorenet.Recipe) (measured [][]float64, _ error) {
	network, trainErr := s.lab.Train(ctx, data, recipe)
	grid, err := s.lab.Budget.Grid()
	if err := errors.Join(trainErr, err); err != nil {
		return nil, err
	}
	repair, err := inspect.Fit(ctx, network.Score(), grid, data.Validation.Head(inspect.MaxRows), data.YScale)
	if err != nil {
		return nil, fmt.Errorf("the repair: %w", err)
	}
	mended, err := repair.Apply(network.Score())
	if err != nil {
		return nil, err
	}
	observed := dataset.Column(data.Test.Y, 0)
	for _, score := range []ou.Score{network.Score(), mended} {
		p := chain.Problem{Score: score, Solvers: s.lab.Budget.StudySolvers(), Grid: grid, Inputs: data.Test.X}
		results, err := chain.Sample(ctx, p, chain.Sampling{Samples: benchmarkSamples, Seed: recipe.Seed})
		if err != nil {
			return nil, err
		}
		for _, result := range results {
			for i, samples := range result.Samples {
				result.Samples[i] = data.YScale.Restore(samples)
			}
			scores, err := metric.Score(result.Samples, observed)
			if err != nil {
				return nil, err
			}
			measured = append(measured, []float64{scores.PICP, scores.CRPS, stat.Mean(result.Vars(), nil) / scores.RMSE / scores.RMSE})
		}
	}
	return measured, nil
}
