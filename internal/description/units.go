package description

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/varpath/varpath/internal/denoise"
	"github.com/varpath/varpath/lib/dataset"
	"github.com/varpath/varpath/lib/progress"
)

// A wrong scale of y multiplies the predicted means and the predicted spread by one factor. Bad calibration changes the spread
// and leaves the means, or moves the two apart. So the units are refused only where the means and the spread agree on the factor.

const (
	firstUnitRows, mostUnitRows, unitSamples = 400, 4000, 21
	// plainFactorOfUnits is the least factor that is refused, and noticedFactor the least that gets a notice.
	plainFactorOfUnits, noticedFactor = 1.25, 2
	// farShift is a distance between the rows' mean and the model's, in standard deviations, that no calibration explains.
	farShift = 8
)

// checkUnits returns a [Misfit] if the rows are plainly not on the given scale. The samples of a model that is not coherent,
// because it contradicts itself, can only give a notice.
func checkUnits(ctx context.Context, given Reading, rows dataset.Set, scale dataset.Scale, coherent bool) error {
	const fewestRows = 8
	if len(rows.Y) < fewestRows {
		return nil
	}
	comparisons, err := compareAt(ctx, given, rows, scale, firstUnitRows)
	// A slope needs many rows, and is only of interest where the spread is off.
	doubtful := slices.ContainsFunc(comparisons, func(c comparison) bool { return offBy(c.factor, plainFactorOfUnits) })
	if doubtful && len(rows.Y) > firstUnitRows {
		comparisons, err = compareAt(ctx, given, rows, scale, mostUnitRows)
	}
	if err != nil {
		return ctx.Err() // the user's own sampler will report any other failure
	}
	var evidence string
	var noticed bool
	var means, sds []string
	for j, c := range comparisons {
		cause := c.wrongUnits(scale.SD[j] != 1)
		far := offBy(c.factor, noticedFactor) || c.shift > 1
		mean, sd := scale.Mean[j], scale.SD[j]
		if cause != "" || far {
			mean += sd * (stat.Mean(c.y, nil) - c.factor*stat.Mean(c.mean, nil))
			sd *= c.factor
		}
		evidence = cmp.Or(evidence, cause)
		noticed = noticed || far
		means = append(means, rounded(mean, sd))
		sds = append(sds, rounded(sd, sd))
	}
	option := fmt.Sprintf("about --y-mean %s --y-sd %s", strings.Join(means, ","), strings.Join(sds, ","))
	if evidence != "" && coherent {
		return Misfit{Evidence: evidence, Options: []string{option + " (give the exact values from training)"}}
	}
	if noticed {
		progress.Notify(ctx, "The held-out rows and the model's samples differ widely in their mean or spread. The model may be that "+
			"badly calibrated, but check its units: the two would agree with "+option+".")
	}
	return nil
}

// rounded keeps the digits that matter beside a standard deviation.
func rounded(value, sd float64) string {
	decimals := max(0, 2-int(math.Floor(math.Log10(sd))))
	return strconv.FormatFloat(value, 'f', decimals, 64)
}

func offBy(ratio, factor float64) bool { return ratio > factor || ratio < 1/factor }

// comparison is one coordinate of the rows beside the model's predictions, all standardized.
type comparison struct {
	y, mean []float64
	// spread is the root of the mean predicted variance, and modelSD the standard deviation of all the samples together.
	spread, modelSD float64
	// factor is the rows' standard deviation over modelSD, and shift the distance of their means in the larger of the two.
	factor, shift float64
}

// compareAt compares each coordinate at some of the rows.
func compareAt(ctx context.Context, given Reading, rows dataset.Set, scale dataset.Scale, most int) (all []comparison, _ error) {
	samples, err := given.samples(progress.With(ctx, nil), spread(rows.X, most), unitSamples)
	if err != nil {
		return nil, err
	}
	for j := range scale.Mean {
		all = append(all, compare(samples, dataset.Column(spread(rows.Y, most), j), j, scale))
	}
	return all, nil
}

func compare(samples [][]float64, y []float64, j int, scale dataset.Scale) comparison {
	var c comparison
	var variances []float64
	dim := len(scale.Mean)
	for i, row := range samples {
		mean, variance := stat.PopMeanVariance(coordinate(row, j, dim), nil)
		c.y = append(c.y, (y[i]-scale.Mean[j])/scale.SD[j])
		c.mean = append(c.mean, mean)
		variances = append(variances, variance)
	}
	c.spread = math.Sqrt(stat.Mean(variances, nil))
	c.modelSD = math.Hypot(c.spread, stat.StdDev(c.mean, nil))
	rowsSD := stat.StdDev(c.y, nil)
	c.factor = 1
	if rowsSD > 0 && c.modelSD > 0 {
		c.factor = rowsSD / c.modelSD
	}
	c.shift = math.Abs(stat.Mean(c.y, nil)-stat.Mean(c.mean, nil)) / max(rowsSD, c.modelSD)
	return c
}

// wrongUnits returns the evidence, if there is any. The flag says that the user gave a standard deviation.
func (c comparison) wrongUnits(scaled bool) string {
	centred := fitSlope(centre(c.mean), centre(c.y))
	// Where the predicted means hardly vary, their distance from --y-mean still shows a factor.
	throughZero := fitSlope(c.mean, c.y)
	for _, line := range []slope{centred, throughZero} {
		spreadFactor := line.residualSD / c.spread
		differs := offBy(line.value, plainFactorOfUnits) && math.Abs(line.value-1) > decisive*line.err
		allowed := math.Abs(math.Log(line.value))/3 + line.err/line.value
		if differs && math.Abs(math.Log(spreadFactor/line.value)) < allowed && centred.admits(line.value) {
			return fmt.Sprintf("the held-out rows move %.3g times as far as its means do, and their spread is %.3g times its own",
				line.value, spreadFactor)
		}
	}
	standardized := !offBy(c.modelSD, 1.5) && math.Abs(stat.Mean(c.mean, nil)) < 0.5
	switch {
	case c.shift > farShift:
		return fmt.Sprintf("the held-out rows lie %.3g standard deviations from its samples", c.shift)
	case scaled && standardized && offBy(c.factor, 3) && centred.admits(c.factor):
		return fmt.Sprintf("its samples are standardized, but under --y-sd the held-out rows have the standard deviation %.3g",
			stat.StdDev(c.y, nil))
	}
	return ""
}

// slope is that of a line through zero, with a standard error that allows for uneven noise.
type slope struct{ value, err, residualSD float64 }

func fitSlope(x, y []float64) slope {
	size := floats.Dot(x, x)
	value := floats.Dot(x, y) / size
	residuals := denoise.Sum(1, y, -value, x)
	n := float64(len(x))
	influences := floats.MulTo(make([]float64, len(x)), x, residuals)
	err := floats.Norm(influences, 2) / size * math.Sqrt(n/(n-2))
	return slope{value: value, err: err, residualSD: floats.Norm(residuals, 2) / math.Sqrt(n-2)}
}

// admits says that the slope does not rule out a factor. One that could not be fitted rules out none.
func (s slope) admits(factor float64) bool { return !(math.Abs(s.value-factor) > 3*s.err+0.1*factor) }

func centre(values []float64) []float64 {
	centred := slices.Clone(values)
	floats.AddConst(-stat.Mean(values, nil), centred)
	return centred
}

// NoticeInputs says which inputs are far from what their scale implies. Without a scale, that is far from standardized.
func NoticeInputs(ctx context.Context, inputs [][]float64, names []string, scale dataset.Scale) {
	const far, farUnscaled, narrow, enoughRows = 4, 20, 0.05, 20
	for j, name := range names {
		column := dataset.Column(inputs, j)
		mean, sd := stat.PopMeanStdDev(column, nil)
		if scale.Mean == nil {
			if math.Hypot(mean, sd) > farUnscaled {
				progress.Notify(ctx, fmt.Sprintf("The model gets %q as it is, with the mean %.3g and the standard deviation %.3g. "+
					"If training standardized it, give --x-mean and --x-sd.", name, mean, sd))
			}
			continue
		}
		distance := math.Hypot(mean-scale.Mean[j], sd) / scale.SD[j]
		if distance > far || len(column) >= enoughRows && sd > 0 && sd < narrow*scale.SD[j] {
			progress.Notify(ctx, fmt.Sprintf("The input %q has the mean %.3g and the standard deviation %.3g, far from the %g and %g "+
				"of --x-mean and --x-sd. Check its units, and the order of the columns.", name, mean, sd, scale.Mean[j], scale.SD[j]))
		}
	}
}
