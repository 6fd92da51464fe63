package main

import (
	"io"

	"github.com/spf13/cobra"

	"github.com/varpath/varpath/internal/benchmark"
	"github.com/varpath/varpath/lib/regress"
)

func newBenchmarkCommand() *cobra.Command {
	b := benchmark.Benchmark{Version: buildVersion()}
	cmd := &cobra.Command{
		Use:   "benchmark FOLDER|FILE...",
		Short: "Fit and score tables on the standard splits of the UCI benchmark",
		Long: `Benchmark fits nine tenths of each table, with its last column as the target, and scores 200 samples for each
other row. It prints a Markdown table of means and standard deviations over the splits. NLL is that of
the laws themselves. Coverage is given twice: for the laws' own 95% intervals, and for those of the samples,
which hold about one point less. A folder stands for its .txt, .data, .csv, .tsv and .xlsx files.`,
		Example: `  varpath benchmark uci
  varpath benchmark uci/yacht.txt --splits 0,1 --models yacht-models    # keeps the fits, and so resumes`,
		Args:    cobra.MinimumNArgs(1),
		PreRunE: useBackend,
		RunE: func(cmd *cobra.Command, args []string) error {
			for _, split := range b.Splits {
				if split < 0 || split > regress.MaxSplit {
					return usageErrorf("--splits takes numbers from 0 to %d, and not %d", regress.MaxSplit, split)
				}
			}
			b.Settings.Checkpoints = checkpointFolder()
			results, err := b.Run(cmd.Context(), args)
			if err != nil {
				return err
			}
			_, err = io.WriteString(cmd.OutOrStdout(), results.Markdown())
			return err
		},
	}
	cmd.Flags().IntSliceVar(&b.Splits, "splits", []int{0, 1, 2, 3, 4}, "the splits to run")
	cmd.Flags().StringVar(&b.Models, "models", "", "a `folder` that keeps the fitted models; those already in it are used again")
	cmd.Flags().Uint64Var(&b.Settings.Seed, "seed", 0, "decides everything that is random, apart from the splits")
	cmd.Flags().Float64Var(&b.Settings.Effort, "effort", 1, "multiplies the numbers of trees and of training steps")
	writesInto(cmd, "models", "*.model")
	return cmd
}
