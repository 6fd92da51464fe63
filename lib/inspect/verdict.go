package inspect

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/stat"

	"github.com/varpath/varpath/lib/dataset"
)

// Estimate is a value and its standard error over the held-out rows.
type Estimate struct{ Value, Err float64 }

func estimate(values []float64) Estimate {
	mean, sd := stat.MeanStdDev(values, nil)
	return Estimate{mean, sd / math.Sqrt(float64(len(values)))}
}

// ratio estimates Σtop / Σbottom.
func ratio(top, bottom []float64) Estimate {
	mean := max(stat.Mean(bottom, nil), 1e-100)
	value, influence := stat.Mean(top, nil)/mean, make([]float64, len(top))
	for i := range top {
		influence[i] = (top[i] - value*bottom[i]) / mean
	}
	return Estimate{value, estimate(influence).Err}
}

// Verdict says whether predicted means and variances agree with held-out rows.
type Verdict struct {
	Rows int
	// Ratio is the predicted variance over the true one, which is the squared residual without the mean's error.
	Ratio Estimate
	// Thirds is that ratio among the rows with the lowest, the middle and the highest predicted variances.
	Thirds [3]Estimate
	// MeanError is the mean's squared error, as a share of the true variance. It is what a regression of
	// the residuals can find, judged on rows that it was not fitted on, and so is too low rather than too high.
	MeanError Estimate
}

// Judge compares predictions with their observed responses.
func Judge(rows []Prediction) (Verdict, error) {
	if len(rows) < MinRows || len(rows) > MaxRows {
		return Verdict{}, fmt.Errorf("there are %d rows, and a verdict takes %d to %d", len(rows), MinRows, MaxRows)
	}
	for i, r := range rows {
		if err := cmp.Or(dataset.CheckRow(r.X, len(rows[0].X)), dataset.CheckRow([]float64{r.Y, r.Mean, math.Sqrt(r.Var)}, 3)); err != nil {
			return Verdict{}, fmt.Errorf("row %d: %w", i+1, err)
		}
	}
	rows = slices.SortedStableFunc(slices.Values(rows), func(a, b Prediction) int { return cmp.Compare(a.Var, b.Var) })
	var predicted, raw, left, found []float64
	for i, bias := range expectedResiduals(rows) {
		r := rows[i].Y - rows[i].Mean
		predicted, raw, left = append(predicted, rows[i].Var), append(raw, r*r), append(left, (r-bias)*(r-bias))
		found = append(found, raw[i]-left[i])
	}
	v := Verdict{Rows: len(rows), MeanError: ratio(found, left)}
	v.Ratio = ratio(predicted, left)
	for g := range v.Thirds {
		from, to := g*len(rows)/3, (g+1)*len(rows)/3
		v.Thirds[g] = ratio(predicted[from:to], left[from:to])
	}
	return v, nil
}

const (
	// A fault must matter, and be sure. A tenth of a variance is about one point of a 95% interval's coverage,
	// and a fiftieth is a mean that is off by a seventh of a standard deviation.
	varianceMatters, meanMatters = 0.1, 0.02
	sure                         = 2.5
	// vague is the standard error past which a fault of a quarter could go unseen.
	vague = 0.1
)

// off works on the logarithm, whose error is the more nearly normal.
func (e Estimate) off() bool {
	return math.Abs(e.Value-1) > varianceMatters && !(math.Abs(math.Log(e.Value)) < sure*e.Err/e.Value)
}

// Faults describes each error that is large enough to matter, and too large to be the rows' luck.
func (v Verdict) Faults() (faults []string) {
	if v.Ratio.off() {
		faults = append(faults, fmt.Sprintf("the variance is %.2f ± %.2f times the true one", v.Ratio.Value, v.Ratio.Err))
	} else {
		for g, third := range v.Thirds {
			if third.off() {
				faults = append(faults, fmt.Sprintf("the %s third of the predicted variances are %.2f ± %.2f times the true ones",
					[]string{"lowest", "middle", "highest"}[g], third.Value, third.Err))
			}
		}
	}
	if v.WrongMean() {
		faults = append(faults, fmt.Sprintf("the mean is off by about %.2f standard deviations", math.Sqrt(v.MeanError.Value)))
	}
	return faults
}

// WrongMean says that the mean is among the faults.
func (v Verdict) WrongMean() bool {
	return v.MeanError.Value > meanMatters && v.MeanError.Value > sure*v.MeanError.Err
}

// Sound says that there is no fault, and that there are rows enough to have shown one.
func (v Verdict) Sound() bool {
	return v.Rows > 0 && v.Faults() == nil && v.Ratio.Err <= vague*v.Ratio.Value
}

// String gives the verdict in a sentence.
func (v Verdict) String() string {
	size := fmt.Sprintf("the variance is %.2f ± %.2f times the true one", v.Ratio.Value, v.Ratio.Err)
	switch faults := v.Faults(); {
	case faults != nil:
		return "It cannot be trusted: " + strings.Join(faults, ", and ") + "."
	case v.Sound():
		return fmt.Sprintf("It can be trusted, as far as %d rows show: %s.", v.Rows, size)
	}
	return fmt.Sprintf("%d rows are too few to tell: %s.", v.Rows, size)
}
