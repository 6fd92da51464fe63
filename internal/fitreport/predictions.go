package fitreport

import (
	"context"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	"gonum.org/v1/gonum/floats"

	"github.com/varpath/varpath/lib/dataset"
	"github.com/varpath/varpath/lib/regress"
)

// Columns are what predict writes beside each law's mean and standard deviation.
type Columns struct {
	// Quantiles holds probabilities, and Above thresholds. Density is nil, or the least value, the greatest and the number of values.
	Quantiles, Above, Density []float64
}

const maxGrid = 10_000

// Check names the flag that is wrong.
func (c Columns) Check() error {
	for _, p := range c.Quantiles {
		if !(p > 0 && p < 1) {
			return fmt.Errorf("--quantiles takes probabilities between 0 and 1, such as 0.05,0.95, and not %g", p)
		}
	}
	if all := slices.Concat(c.Above, c.Density); dataset.CheckRow(all, len(all)) != nil {
		return errors.New("--above and --density take finite numbers")
	}
	if d := c.Density; d != nil && (len(d) != 3 || d[0] >= d[1] || d[2] < 2 || d[2] > maxGrid || d[2] != math.Trunc(d[2])) {
		return fmt.Errorf("--density takes LOW,HIGH,N, with LOW below HIGH and a whole N from 2 to %d", maxGrid)
	}
	return nil
}

// Write predicts each row of a table, and writes it as a line of CSV. The columns must have passed Check.
func (c Columns) Write(ctx context.Context, w io.Writer, model *regress.Model, table *regress.Table, solving regress.Solving) error {
	out := csv.NewWriter(w)
	// The header waits for the first row, so that a table that is refused leaves no output.
	pending := [][]string{c.header(model.Targets(), solving.Samples)}
	return model.PredictEach(ctx, table, solving, func(p regress.Prediction) error {
		err := out.WriteAll(append(pending, c.row(p)))
		pending = nil
		return errors.Join(err, ctx.Err())
	})
}

func (c Columns) grid() []float64 {
	if c.Density == nil {
		return nil
	}
	return floats.Span(make([]float64, int(c.Density[2])), c.Density[0], c.Density[1])
}

func (c Columns) header(targets []string, samples int) (header []string) {
	for _, target := range targets {
		prefix := ""
		if len(targets) > 1 {
			prefix = target + "_"
		}
		if strings.IndexAny(prefix, "=+-@\t\r") == 0 {
			prefix = "'" + prefix // or a spreadsheet would take the name for a formula
		}
		header = append(header, prefix+"mean", prefix+"sd")
		for _, p := range c.Quantiles {
			header = append(header, prefix+"q"+strconv.FormatFloat(p, 'g', -1, 64))
		}
		for j := range samples {
			header = append(header, prefix+"sample"+strconv.Itoa(j+1))
		}
		for _, y := range c.Above {
			header = append(header, fmt.Sprintf("%sabove%g", prefix, y))
		}
		for _, y := range c.grid() {
			header = append(header, fmt.Sprintf("%sdensity%.12g", prefix, y))
		}
	}
	return header
}

func (c Columns) row(p regress.Prediction) (row []string) {
	for t, law := range p.Laws {
		sd := law.SD()
		row = append(row, formatValue(law.Mean(), sd), strconv.FormatFloat(sd, 'g', 6, 64))
		values := make([]float64, len(c.Quantiles))
		for k, probability := range c.Quantiles {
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
		for _, y := range c.Above {
			row = append(row, strconv.FormatFloat(1-law.CDF(y), 'g', 6, 64))
		}
		for _, y := range c.grid() {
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
