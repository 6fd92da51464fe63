package main

import (
	"slices"

	"github.com/spf13/cobra"

	"github.com/varpath/varpath/internal/survey"
	"github.com/varpath/varpath/internal/table"
	"github.com/varpath/varpath/lib/regress"
	"github.com/varpath/varpath/lib/study"
)

func newSurveyCommand() *cobra.Command {
	var splits []int
	var recipes []string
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
	}
	cmd.Flags().IntSliceVar(&splits, "splits", []int{0, 1, 2}, "the standard splits to run")
	cmd.Flags().StringSliceVar(&recipes, "recipes", []string{"log-noise", "dropout", "calibrated", "calibrated-small"},
		"readings of the paper, calibrated or calibrated-small")
	cmd.Flags().StringVar(&options.Budget, "budget", "", "smoke, standard or paper (default standard)")
	cmd.Flags().StringVar(&options.Store, "store", "", "the `folder` that keeps the networks (default: in the cache)")
	writesInto(cmd, "store")
	cmd.RunE = func(cmd *cobra.Command, paths []string) error {
		lab, err := options.Open()
		if err != nil {
			return usageError{err}
		}
		if len(splits) == 0 || slices.Min(splits) < 0 || slices.Max(splits) > regress.MaxSplit {
			return usageErrorf("--splits takes numbers from 0 to %d", regress.MaxSplit)
		}
		s := survey.Survey{Lab: lab, Splits: splits}
		for _, name := range recipes {
			recipe, err := survey.RecipeNamed(lab.Budget, name)
			if err != nil {
				return usageError{err}
			}
			s.Recipes = append(s.Recipes, recipe)
		}
		files, err := table.Files(paths)
		if err != nil {
			return err
		}
		results, err := s.Run(cmd.Context(), files)
		if err != nil {
			return err
		}
		return printCSV(cmd, results)
	}
	return cmd
}
