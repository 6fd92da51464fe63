package main

import (
	"encoding/csv"
	"errors"
	"math"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/varpath/varpath/lib/regress"
)

func newPredictCommand() *cobra.Command {
	var (
		shared    modelFlags
		quantiles []float64
	)
	cmd := &cobra.Command{
		Use:   "predict DATA --model FILE",
		Short: "Predict means, quantiles and samples for a table's rows",
		Long: `Predict writes CSV to standard output, one row for each row of DATA, in order. The columns are mean, sd,
the quantiles (q0.05, …) and the samples (sample1, …). With several targets each starts with its target's name,
and the samples of one number are one joint draw. Only the samples are random.`,
		Example: `  varpath predict notebooks/data/penguins.csv --model penguins.model > predictions.csv
  varpath predict new.csv --model penguins.model --solver em --quantiles 0.05,0.95 --samples 200`,
		Args:    cobra.ExactArgs(1),
		PreRunE: useBackend,
		RunE: func(cmd *cobra.Command, args []string) error {
			for _, p := range quantiles {
				if !(p > 0 && p < 1) {
					return usageErrorf("--quantiles takes probabilities between 0 and 1, such as 0.05,0.95, and not %g", p)
				}
			}
			if n := shared.solving.Samples; n < 0 || n > regress.MaxSamples {
				return usageErrorf("--samples %d must be from 0 to %d", n, regress.MaxSamples)
			}
			model, table, err := shared.open(cmd, args[0])
			if err != nil {
				return err
			}
			// The header waits for the first row, so that a table that is refused leaves no output.
			out, pending := csv.NewWriter(cmd.OutOrStdout()),
				[][]string{predictionHeader(model.Targets(), quantiles, shared.solving.Samples)}
			return model.PredictEach(cmd.Context(), table, shared.solving, func(p regress.Prediction) error {
				err := out.WriteAll(append(pending, predictionRow(p, quantiles)))
				pending = nil
				return errors.Join(err, cmd.Context().Err())
			})
		},
	}
	shared.addTo(cmd)
	cmd.Flags().Float64SliceVar(&quantiles, "quantiles", []float64{0.025, 0.5, 0.975}, "the quantiles' `probabilities`")
	cmd.Flags().Lookup("quantiles").DefValue = "0.025,0.5,0.975"
	cmd.Flags().IntVar(&shared.solving.Samples, "samples", 0, "the number of draws for each row")
	return cmd
}

func predictionHeader(targets []string, quantiles []float64, samples int) (header []string) {
	for _, target := range targets {
		prefix := ""
		if len(targets) > 1 {
			prefix = target + "_"
		}
		if strings.IndexAny(prefix, "=+-@\t\r") == 0 {
			prefix = "'" + prefix // or a spreadsheet would take the name for a formula
		}
		header = append(header, prefix+"mean", prefix+"sd")
		for _, p := range quantiles {
			header = append(header, prefix+"q"+strconv.FormatFloat(p, 'g', -1, 64))
		}
		for j := range samples {
			header = append(header, prefix+"sample"+strconv.Itoa(j+1))
		}
	}
	return header
}

func predictionRow(p regress.Prediction, quantiles []float64) (row []string) {
	for t, law := range p.Laws {
		sd := law.SD()
		row = append(row, formatValue(law.Mean(), sd), strconv.FormatFloat(sd, 'g', 6, 64))
		values := make([]float64, len(quantiles))
		for k, probability := range quantiles {
			values[k] = law.Quantile(probability)
		}
		if p.Samples != nil {
			values = append(values, p.Samples[t]...)
		}
		for _, v := range values {
			if law.Probability(v) > 0 {
				row = append(row, strconv.FormatFloat(v, 'g', -1, 64)) // a value of the data, which must stay equal to it
			} else {
				row = append(row, formatValue(v, sd))
			}
		}
	}
	return row
}

// formatValue keeps six digits, and more if the value is large beside its uncertainty.
func formatValue(v, sd float64) string {
	digits := 6.0
	if math.Abs(v) > 10*sd {
		digits = min(17, 5+math.Ceil(math.Log10(math.Abs(v)/sd)))
	}
	return strconv.FormatFloat(v, 'g', int(digits), 64)
}
