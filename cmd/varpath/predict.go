package main

import (
	"github.com/spf13/cobra"

	"github.com/varpath/varpath/internal/fitreport"
	"github.com/varpath/varpath/lib/regress"
)

func newPredictCommand() *cobra.Command {
	var (
		shared  modelFlags
		columns fitreport.Columns
	)
	cmd := &cobra.Command{
		Use:   "predict DATA --model FILE",
		Short: "Predict means, quantiles and samples for a table's rows",
		Long: `Predict writes CSV to standard output, one row for each row of DATA, in order. The columns are mean, sd,
the quantiles (q0.05, …), the samples (sample1, …), and what --above and --density ask for. With several targets
each starts with its target's name, and the samples of one number are one joint draw. Only the samples are random.`,
		Example: `  varpath predict notebooks/data/penguins.csv --model penguins.model > predictions.csv
  varpath predict new.csv --model penguins.model --solver em --quantiles 0.05,0.95 --samples 200`,
		Args:    cobra.ExactArgs(1),
		PreRunE: useBackend,
		RunE: func(cmd *cobra.Command, args []string) error {
			if n := shared.solving.Samples; n < 0 || n > regress.MaxSamples {
				return usageErrorf("--samples %d must be from 0 to %d", n, regress.MaxSamples)
			}
			if err := columns.Check(); err != nil {
				return usageError{err}
			}
			model, table, err := shared.open(cmd, args[0])
			if err != nil {
				return err
			}
			return columns.Write(cmd.Context(), cmd.OutOrStdout(), model, table, shared.solving)
		},
	}
	shared.addTo(cmd)
	cmd.Flags().Float64SliceVar(&columns.Quantiles, "quantiles", []float64{0.025, 0.5, 0.975}, "the quantiles' `probabilities`")
	cmd.Flags().Lookup("quantiles").DefValue = "0.025,0.5,0.975"
	cmd.Flags().IntVar(&shared.solving.Samples, "samples", 0, "the number of draws for each row")
	cmd.Flags().Float64SliceVar(&columns.Above, "above", nil, "`thresholds`: writes the probability of exceeding each")
	cmd.Flags().Float64SliceVar(&columns.Density, "density", nil, "`LOW,HIGH,N`: writes the density at N even values")
	return cmd
}
