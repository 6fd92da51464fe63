package main

import (
	"encoding/csv"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"gonum.org/v1/gonum/floats"

	"github.com/varpath/varpath/lib/dataset"
	"github.com/varpath/varpath/lib/regress"
)

func newPredictCommand() *cobra.Command {
	var (
		shared  modelFlags
		columns predictionColumns
		density []float64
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
			for _, p := range columns.quantiles {
				if !(p > 0 && p < 1) {
					return usageErrorf("--quantiles takes probabilities between 0 and 1, such as 0.05,0.95, and not %g", p)
				}
			}
			if n := shared.solving.Samples; n < 0 || n > regress.MaxSamples {
				return usageErrorf("--samples %d must be from 0 to %d", n, regress.MaxSamples)
			}
			if err := columns.setGrid(density); err != nil {
				return usageError{err}
			}
			model, table, err := shared.open(cmd, args[0])
			if err != nil {
				return err
			}
			// The header waits for the first row, so that a table that is refused leaves no output.
			out, pending := csv.NewWriter(cmd.OutOrStdout()),
				[][]string{columns.header(model.Targets(), shared.solving.Samples)}
			return model.PredictEach(cmd.Context(), table, shared.solving, func(p regress.Prediction) error {
				err := out.WriteAll(append(pending, columns.row(p)))
				pending = nil
				return errors.Join(err, cmd.Context().Err())
			})
		},
	}
	shared.addTo(cmd)
	cmd.Flags().Float64SliceVar(&columns.quantiles, "quantiles", []float64{0.025, 0.5, 0.975}, "the quantiles' `probabilities`")
	cmd.Flags().Lookup("quantiles").DefValue = "0.025,0.5,0.975"
	cmd.Flags().IntVar(&shared.solving.Samples, "samples", 0, "the number of draws for each row")
	cmd.Flags().Float64SliceVar(&columns.above, "above", nil, "`thresholds`: writes the probability of exceeding each")
	cmd.Flags().Float64SliceVar(&density, "density", nil, "`LOW,HIGH,N`: writes the density at N even values")
	return cmd
}

// predictionColumns are the probabilities of the quantiles, the thresholds, and the values at which the density is written.
type predictionColumns struct{ quantiles, above, grid []float64 }

const maxGrid = 10_000

func (c *predictionColumns) setGrid(density []float64) error {
	if all := slices.Concat(c.above, density); dataset.CheckRow(all, len(all)) != nil {
		return errors.New("--above and --density take finite numbers")
	} else if density == nil {
		return nil
	}
	if len(density) != 3 || density[0] >= density[1] || density[2] < 2 || density[2] > maxGrid || density[2] != math.Trunc(density[2]) {
		return fmt.Errorf("--density takes LOW,HIGH,N, with LOW below HIGH and a whole N from 2 to %d", maxGrid)
	}
	c.grid = floats.Span(make([]float64, int(density[2])), density[0], density[1])
	return nil
}

func (c predictionColumns) header(targets []string, samples int) (header []string) {
	for _, target := range targets {
		prefix := ""
		if len(targets) > 1 {
			prefix = target + "_"
		}
		if strings.IndexAny(prefix, "=+-@\t\r") == 0 {
			prefix = "'" + prefix // or a spreadsheet would take the name for a formula
		}
		header = append(header, prefix+"mean", prefix+"sd")
		for _, p := range c.quantiles {
			header = append(header, prefix+"q"+strconv.FormatFloat(p, 'g', -1, 64))
		}
		for j := range samples {
			header = append(header, prefix+"sample"+strconv.Itoa(j+1))
		}
		for _, y := range c.above {
			header = append(header, fmt.Sprintf("%sabove%g", prefix, y))
		}
		for _, y := range c.grid {
			header = append(header, fmt.Sprintf("%sdensity%.12g", prefix, y))
		}
	}
	return header
}

func (c predictionColumns) row(p regress.Prediction) (row []string) {
	for t, law := range p.Laws {
		sd := law.SD()
		row = append(row, formatValue(law.Mean(), sd), strconv.FormatFloat(sd, 'g', 6, 64))
		values := make([]float64, len(c.quantiles))
		for k, probability := range c.quantiles {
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
		for _, y := range c.above {
			row = append(row, strconv.FormatFloat(1-law.CDF(y), 'g', 6, 64))
		}
		for _, y := range c.grid {
			row = append(row, strconv.FormatFloat(law.Density(y), 'g', 6, 64))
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
