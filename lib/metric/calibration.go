package metric

import (
	"cmp"

	"gonum.org/v1/gonum/floats"
)

const (
	usualLevel = 0.95
	qiceBins   = 10
)

// Levels returns the levels of the paper's QICE: 0.50, 0.55, …, 0.95.
func Levels() []float64 {
	return []float64{0.5, 0.55, 0.6, 0.65, 0.7, 0.75, 0.8, 0.85, 0.9, 0.95}
}

// Coverage is the calibration curve: the fraction of targets in the central interval at each level.
func Coverage(samples [][]float64, targets, levels []float64) ([]float64, error) {
	return fromSamples(samples, targets).coverage(levels)
}

// PICP is the [Coverage] at one level.
func PICP(samples [][]float64, targets []float64, level float64) (float64, error) {
	return fromSamples(samples, targets).picp(level)
}

// CoverageQICE is the paper's QICE: the mean distance of [Coverage] from its level, over [Levels].
// Central intervals are blind to a shift that one side gains and the other loses.
func CoverageQICE(samples [][]float64, targets []float64) (float64, error) {
	return fromSamples(samples, targets).coverageQICE()
}

// BinQICE is CARD's QICE: the samples' deciles cut the line into ten bins, and it is the mean
// distance of a bin's share of the targets from a tenth. The outer bins are unbounded.
func BinQICE(samples [][]float64, targets []float64) (float64, error) {
	return fromSamples(samples, targets).binQICE()
}

// PIT holds each predicted distribution function's value at its target. Its methods are the
// calibration scores of a law that is known exactly, free of the noise of sampled quantiles.
type PIT []float64

// Coverage is [Coverage] with exact quantiles.
func (p PIT) Coverage(levels []float64) ([]float64, error) { return p.forecasts().coverage(levels) }

// PICP is [PICP] with exact quantiles.
func (p PIT) PICP(level float64) (float64, error) { return p.forecasts().picp(level) }

// CoverageQICE is [CoverageQICE] with exact quantiles.
func (p PIT) CoverageQICE() (float64, error) { return p.forecasts().coverageQICE() }

// BinQICE is [BinQICE] with exact quantiles.
func (p PIT) BinQICE() (float64, error) { return p.forecasts().binQICE() }

// forecasts pairs each target with the quantiles predicted for it.
type forecasts struct {
	targets []float64
	law     func(i int) orderStatistics
	err     error
}

func fromSamples(samples [][]float64, targets []float64) forecasts {
	return forecasts{targets, func(i int) orderStatistics { return sorted(samples[i]) }, checkPredictions(samples, targets, 1)}
}

// On the PIT scale every forecast is uniform, whose quantiles interpolate between 0 and 1.
func (p PIT) forecasts() forecasts {
	uniform := orderStatistics{0, 1}
	return forecasts{p, func(int) orderStatistics { return uniform }, checkProbabilities("PIT values", p...)}
}

func (f forecasts) coverage(levels []float64) ([]float64, error) {
	if err := cmp.Or(f.err, checkProbabilities("levels", levels...)); err != nil {
		return nil, err
	}
	covered := make([]float64, len(levels))
	for i, y := range f.targets {
		law := f.law(i)
		for l, level := range levels {
			if lo, hi := law.central(level); lo <= y && y <= hi {
				covered[l]++
			}
		}
	}
	for l := range covered {
		covered[l] /= float64(len(f.targets))
	}
	return covered, nil
}

func (f forecasts) picp(level float64) (float64, error) {
	covered, err := f.coverage([]float64{level})
	if err != nil {
		return 0, err
	}
	return covered[0], nil
}

func (f forecasts) coverageQICE() (float64, error) {
	covered, err := f.coverage(Levels())
	if err != nil {
		return 0, err
	}
	return coverageError(covered), nil
}

func (f forecasts) binQICE() (float64, error) {
	if f.err != nil {
		return 0, f.err
	}
	shares := make([]float64, qiceBins)
	for i, y := range f.targets {
		law, bin := f.law(i), 0
		for bin < qiceBins-1 && y > law.quantile(float64(bin+1)/qiceBins) {
			bin++
		}
		shares[bin] += 1 / float64(len(f.targets))
	}
	return binError(shares), nil
}

func coverageError(covered []float64) float64 {
	return floats.Distance(covered, Levels(), 1) / float64(len(covered))
}

// binError overwrites shares.
func binError(shares []float64) float64 {
	floats.AddConst(-1.0/qiceBins, shares)
	return floats.Norm(shares, 1) / qiceBins
}
