package main

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/varpath/varpath/lib/progress"
	"github.com/varpath/varpath/lib/regress"
)

func newEvaluateCommand() *cobra.Command {
	var (
		shared   modelFlags
		plot, by string
	)
	cmd := &cobra.Command{
		Use:   "evaluate DATA --model FILE",
		Short: "Score a model on rows with known targets, and check the solver",
		Long: `Evaluate gives RMSE, CRPS, NLL, the coverage of 95% intervals and both QICEs, and says whether each solver's
variances can be trusted. Use rows that fit did not see: a model looks far better on its own training rows.`,
		Example: `  varpath evaluate test.csv --model penguins.model
  varpath evaluate test.csv --model penguins.model --solver em --plot calibration.png`,
		Args:    cobra.ExactArgs(1),
		PreRunE: useBackend,
		RunE: func(cmd *cobra.Command, args []string) error {
			if plot != "" && !slices.Contains([]string{".png", ".pdf"}, strings.ToLower(filepath.Ext(plot))) {
				return usageErrorf("--plot %s must end in .png or .pdf", plot)
			}
			model, table, err := shared.open(cmd, args[0])
			if err != nil {
				return err
			}
			var labels []string
			if by != "" {
				if labels, err = table.Labels(by); err != nil {
					return usageErrorf("--by: %v", err)
				}
			}
			ctx := cmd.Context()
			scores, err := model.Evaluate(ctx, table, shared.solving)
			if err != nil {
				return err
			}
			// The check reads the same table, whose notices have just been shown.
			checks, err := model.CheckSolvers(withoutNotices(ctx), table, shared.solving)
			if err != nil {
				return err
			}
			if _, err := io.WriteString(cmd.OutOrStdout(), evaluationReport(scores, checks, by, labels)); err != nil || plot == "" {
				return err
			}
			figure, err := regress.CalibrationPlot(scores)
			if err != nil {
				return err
			}
			if err := figure.Save(plot); err != nil {
				return err
			}
			progress.Notify(ctx, "Saved the calibration plots to "+plot+".")
			return nil
		},
	}
	shared.addTo(cmd)
	cmd.Flags().StringVar(&plot, "plot", "", "a .png or .pdf `file` for calibration plots")
	cmd.Flags().StringVar(&by, "by", "", "a `column`: gives the coverage for each of its values")
	writes(cmd, "plot")
	return cmd
}

func withoutNotices(ctx context.Context) context.Context {
	return progress.With(ctx, func(event progress.Event) {
		if event.Notice == "" {
			progress.Report(ctx, event)
		}
	})
}

func evaluationReport(scores []regress.Scores, checks []regress.SolverCheck, by string, labels []string) string {
	var report strings.Builder
	line := func(name string, value float64, meaning string) {
		fmt.Fprintf(&report, "  %-14s %-10.4g %s\n", name, value, meaning)
	}
	for _, s := range scores {
		fmt.Fprintf(&report, "%s, on %d rows with the solver %s\n", s.Target, len(s.Rows), checks[0].Solver)
		line("RMSE", s.RMSE, "error of the mean, in the target's units")
		line("CRPS", s.CRPS, "error of the whole law, in the target's units")
		line("NLL", s.NLL, "negative log likelihood")
		line("95% coverage", s.Coverage, "share of the targets inside their 95% interval")
		line("coverage QICE", s.CoverageQICE, "miscalibration of the central intervals from 50% to 95%")
		line("bin QICE", s.BinQICE, "miscalibration of the ten deciles")
		report.WriteString("95% coverage by the interval's width, with its own 95% range\n" + coverageLines(s, widthThirds(s)))
		if labels != nil {
			groups := make([]string, len(s.Rows))
			for i, row := range s.Rows {
				groups[i] = strconv.Quote(cmp.Or(labels[row], "(missing)"))
			}
			fmt.Fprintf(&report, "95%% coverage by %q\n%s", by, coverageLines(s, groups))
		}
		report.WriteString("Solver check\n")
		for _, check := range checks {
			if check.Target == s.Target {
				fmt.Fprintf(&report, "  %s\n", check)
			}
		}
		report.WriteString("\n")
	}
	report.WriteString("The solver check finds errors that depend on the solver. The scores show those that all solvers share.\n")
	return report.String()
}
