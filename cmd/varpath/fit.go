package main

import (
	"fmt"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/varpath/varpath/internal/backend"
	"github.com/varpath/varpath/lib/progress"
	"github.com/varpath/varpath/lib/regress"
)

func newFitCommand() *cobra.Command {
	var (
		format   regress.Format
		settings regress.Settings
		model    string
	)
	cmd := &cobra.Command{
		Use:   "fit DATA --target COLUMN[,COLUMN] --model FILE",
		Short: "Learn the law of some columns of a table from the others",
		Long: `Fit reads a table (CSV, TSV, columns between spaces, or xlsx; "-" is standard input) and writes one model file.
Give columns by name or by number from 1. Whatever is skipped, filled in or recoded is reported.
After Ctrl-C the same command resumes. A fit that fails leaves an existing model file as it was.`,
		Example: `  varpath fit notebooks/data/penguins.csv --target body_mass_g --model penguins.model
  varpath fit buildings.xlsx --target heating,cooling --ignore address --model buildings.model`,
		Args:    cobra.ExactArgs(1),
		PreRunE: useBackend,
		RunE: func(cmd *cobra.Command, args []string) error {
			if !(settings.Effort > 0 && settings.Effort <= regress.MaxEffort) {
				return usageErrorf("--effort %g must be above 0 and at most %d", settings.Effort, regress.MaxEffort)
			}
			if model == "" {
				return usageErrorf("--model needs a file name")
			}
			table, err := readTable(cmd, args[0], format, regress.Read, regress.ReadFile)
			if err != nil {
				return err
			}
			settings.Targets, settings.Checkpoints = rejoin(settings.Targets, table.Names()), checkpointFolder()
			fitted, err := regress.Fit(cmd.Context(), table, settings)
			if err != nil {
				return err
			}
			if err := fitted.Save(model); err != nil {
				return err
			}
			progress.Notify(cmd.Context(), fmt.Sprintf("Saved the model of %s to %s.", strings.Join(fitted.Targets(), ", "), model))
			return nil
		},
	}
	flags := cmd.Flags()
	flags.StringSliceVar(&settings.Targets, "target", nil, "the `columns` to predict")
	flags.StringVar(&model, "model", "", "the model `file` to write")
	flags.Uint64Var(&settings.Seed, "seed", 0, "decides everything that is random")
	flags.Float64Var(&settings.Effort, "effort", 1, "multiplies the numbers of trees and of training steps")
	flags.StringSliceVar(&format.Ignore, "ignore", nil, "`columns` to leave out")
	flags.StringSliceVar(&format.Categorical, "categorical", nil, "`columns` to read as categories, even if they hold numbers")
	flags.StringVar(&settings.Weight, "weight", "", "a `column` of row weights")
	flags.Float64SliceVar(&settings.Bounds, "bounds", nil, "the target's least and greatest `values`, such as 0,10 or 0,inf")
	flags.BoolVar(&settings.KeepWild, "keep-wild", false, "keep the few far targets that no input explains")
	addFormatFlags(cmd, &format)
	requireFlags(cmd, "target", "model")
	writes(cmd, "model")
	return cmd
}

// rejoin mends a column's name that the flag has cut at its comma, such as "mass, kg".
func rejoin(given, names []string) []string {
	whole := strings.Join(given, ",")
	for _, name := range names {
		if strings.EqualFold(name, whole) {
			return []string{name}
		}
	}
	return given
}

// checkpointFolder is empty on a machine with no cache folder, where a fit works but cannot resume.
func checkpointFolder() string {
	cache, err := backend.CacheDir()
	if err != nil {
		return ""
	}
	return filepath.Join(cache, "fits")
}
