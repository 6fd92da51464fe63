package metric

import (
	"cmp"
	"fmt"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
)

// Spread is a mean and a standard deviation.
type Spread struct {
	Mean, SD float64
}

// String writes the spread as "mean ± SD".
func (s Spread) String() string { return fmt.Sprintf("%.4g ± %.2g", s.Mean, s.SD) }

// MeanSD summarizes one value from each run. SD divides by n − 1, and is zero for a single run.
func MeanSD(values []float64) (Spread, error) {
	if err := checkValues("the runs", values); err != nil {
		return Spread{}, err
	}
	s := spreadOf(values)
	if _, err := finite(s.SD); err != nil {
		return Spread{}, err
	}
	return s, nil
}

func spreadOf(values []float64) Spread {
	if len(values) == 1 {
		return Spread{Mean: values[0]}
	}
	mean, sd := stat.MeanStdDev(values, nil)
	return Spread{mean, sd}
}

// Band is the mean of several runs' curves, with their pointwise 2.5% and 97.5% quantiles.
// With five runs those are nearly the least and the greatest: it is no confidence band.
type Band struct {
	X, Mean, Lo, Hi []float64
}

func (b *Band) add(x float64, runs []float64) {
	lo, hi := sorted(runs).central(usualLevel)
	b.X, b.Mean = append(b.X, x), append(b.Mean, stat.Mean(runs, nil))
	b.Lo, b.Hi = append(b.Lo, lo), append(b.Hi, hi)
}

func (b Band) checked() (Band, error) {
	if _, err := finite(floats.Norm(b.Mean, 1)); err != nil {
		return Band{}, err
	}
	return b, nil
}

// AcrossRuns summarizes one curve from each run, all on the same x.
func AcrossRuns(x []float64, curves [][]float64) (Band, error) {
	if err := checkRuns(slices.Repeat([][]float64{x}, len(curves)), curves); err != nil {
		return Band{}, err
	}
	var band Band
	runs := make([]float64, len(curves))
	for i := range x {
		for run, curve := range curves {
			runs[run] = curve[i]
		}
		band.add(x[i], runs)
	}
	return band.checked()
}

// Binned averages values in equal bins over the range of x. Empty bins are left out.
func Binned(x, values []float64, bins int) (centres, means []float64, err error) {
	band, err := Profile([][]float64{x}, [][]float64{values}, bins)
	return band.X, band.Mean, err
}

// Profile is Figure 1's summary: each run's values are averaged in 1 to 10,000 equal bins over the
// range of all x, and the bins are compared across the runs that have an input there.
func Profile(x, values [][]float64, bins int) (Band, error) {
	if bins < 1 || bins > 10_000 {
		return Band{}, fmt.Errorf("metric: the number of bins must be from 1 to 10,000, got %d", bins)
	}
	if err := checkRuns(x, values); err != nil {
		return Band{}, err
	}
	pooled := slices.Concat(x...)
	lo := floats.Min(pooled)
	width, err := finite((floats.Max(pooled) - lo) / float64(bins))
	if err != nil {
		return Band{}, err
	}
	runMeans := make([][]float64, bins)
	for run := range x {
		sums, counts := make([]float64, bins), make([]float64, bins)
		for i, v := range values[run] {
			bin := 0
			if width > 0 {
				bin = min(int((x[run][i]-lo)/width), bins-1)
			}
			sums[bin] += v
			counts[bin]++
		}
		for bin, count := range counts {
			if count > 0 {
				runMeans[bin] = append(runMeans[bin], sums[bin]/count)
			}
		}
	}
	var band Band
	for bin, means := range runMeans {
		if len(means) > 0 {
			band.add(lo+(float64(bin)+0.5)*width, means)
		}
	}
	return band.checked()
}

func checkRuns(x, values [][]float64) (err error) {
	if len(x) != len(values) || len(x) == 0 {
		return fmt.Errorf("metric: need x and values for each of at least one run, got %d and %d", len(x), len(values))
	}
	for run := range x {
		err = cmp.Or(err, checkPaired("x", x[run], fmt.Sprint("run ", run), values[run]))
	}
	return err
}
