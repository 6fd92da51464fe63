package verdict

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"
)

// Units numbers the independent units of some rows from 0, in order of appearance: their groups, or else the rows themselves.
func Units(groups []string, rows int) []int {
	unit, numbers := make([]int, rows), map[string]int{}
	for i := range unit {
		if groups == nil {
			unit[i] = i
			continue
		}
		if _, seen := numbers[groups[i]]; !seen {
			numbers[groups[i]] = len(numbers)
		}
		unit[i] = numbers[groups[i]]
	}
	return unit
}

// Estimate is a value and its standard error.
type Estimate struct{ Value, Err float64 }

// Average returns the mean of a value for each row, with a standard error that takes each unit as one observation.
func Average(values []float64, unit []int) Estimate {
	n := float64(len(values))
	mean := floats.Sum(values) / n
	sums, seen := make([]float64, slices.Max(unit)+1), make([]float64, slices.Max(unit)+1)
	for i, value := range values {
		sums[unit[i]] += value - mean
		seen[unit[i]] = 1
	}
	units := floats.Sum(seen)
	return Estimate{mean, floats.Norm(sums, 2) / n * math.Sqrt(units/max(units-1, 1))}
}

// alike estimates each score's correlation within the units, from all rows. A part has too few units to show how widely a skewed
// score's sum varies. The waves have no outliers, so their average is a floor for the other scores.
func (t *trial) alike(v *view) (correlation [scores]float64) {
	all := t.all.parts[0]
	rows := float64(len(all.rows))
	_, sizes := all.total(t.unit, func(int32) float64 { return 1 })
	if sizes == rows {
		return correlation
	}
	for score := range scores {
		mean, _ := all.total(t.unit, func(i int32) float64 { return float64(v.rows[i].score[score]) / rows })
		_, ofUnits := all.total(t.unit, func(i int32) float64 { return float64(v.rows[i].score[score]) - mean })
		ofRows, _ := all.total(t.unit, func(i int32) float64 { return square(float64(v.rows[i].score[score]) - mean) })
		if ofRows > 0 {
			correlation[score] = (ofUnits - ofRows) / (sizes - rows) / (ofRows / rows)
		}
	}
	floor := max(stat.Mean(correlation[firstWave:], nil), 0)
	for score, own := range correlation {
		correlation[score] = min(max(own, floor), 1)
	}
	return correlation
}

// neighbourLevel is the chance that independent rows are taken for dependent ones.
const neighbourLevel = 0.002

// runLength returns how many neighbouring rows make one unit, which is 1 if they show no dependence.
// It looks at the two longest waves, which follow a response's place and its distance from the middle, and have no outliers.
func (t *trial) runLength(coordinates []*view) int {
	n := float64(len(t.Y))
	sure := distuv.UnitNormal.Quantile(1-neighbourLevel/float64(2*len(coordinates))) / math.Sqrt(n)
	longest := 1
	for _, v := range coordinates {
		for score := firstWave; score < firstWave+2; score++ {
			series := v.detrended(score)
			if autocorrelation(series, 1) > sure {
				longest = max(longest, int(math.Ceil(4*correlationTime(series))))
			}
		}
	}
	return min(longest, len(t.Y)/2)
}

// detrended returns the rows' scores less their means along any cut by which the rows are sorted.
// There the model's own errors would make neighbours alike.
func (v *view) detrended(score int) []float64 {
	series := make([]float64, len(v.rows))
	for i, r := range v.rows {
		series[i] = float64(r.score[score])
	}
	for _, c := range v.cuts {
		var sums, counts [bins]float64
		moves := 0
		for i, bin := range c.bin {
			sums[bin] += series[i]
			counts[bin]++
			if i > 0 && bin != c.bin[i-1] {
				moves++
			}
		}
		for i := 0; moves < bins && i < len(series); i++ {
			series[i] -= sums[c.bin[i]] / counts[c.bin[i]]
		}
	}
	return series
}

func autocorrelation(series []float64, lag int) float64 {
	return floats.Dot(series[lag:], series[:len(series)-lag]) / max(floats.Dot(series, series), 1e-9)
}

// correlationTime is the number of rows that are worth one independent row.
func correlationTime(series []float64) float64 {
	time := 1.0
	for lag := 1; lag < len(series)/4; lag++ {
		correlation := autocorrelation(series, lag)
		if correlation < 1/math.Sqrt(float64(len(series))) {
			break
		}
		time += 2 * correlation
	}
	return time
}
