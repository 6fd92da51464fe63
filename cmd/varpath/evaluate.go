package main

import (
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/varpath/varpath/internal/fitreport"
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
			checks, err := model.CheckSolvers(progress.WithoutNotices(ctx), table, shared.solving)
			if err != nil {
				return err
			}
			if _, err := io.WriteString(cmd.OutOrStdout(), fitreport.Evaluation(scores, checks, by, labels)); err != nil || plot == "" {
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
