package metric

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"
)

// Scores are the results of the functions of the same names, with PICP at level 0.95.
type Scores struct {
	RMSE, PICP, CoverageQICE, BinQICE, CRPS float64
}

// Score computes every score that needs only samples and targets.
func Score(samples [][]float64, targets []float64) (Scores, error) {
	var s Scores
	var errs [5]error
	s.RMSE, errs[0] = RMSE(samples, targets)
	// Each of the others sorts the rows, which is quick once they are in order.
	samples = slices.Clone(samples)
	for i, row := range samples {
		samples[i] = sorted(row)
	}
	s.PICP, errs[1] = PICP(samples, targets, usualLevel)
	s.CoverageQICE, errs[2] = CoverageQICE(samples, targets)
	s.BinQICE, errs[3] = BinQICE(samples, targets)
	s.CRPS, errs[4] = CRPS(samples, targets)
	if err := cmp.Or(errs[:]...); err != nil {
		return Scores{}, err
	}
	return s, nil
}

// Moments returns the mean and the unbiased variance of each input's samples.
func Moments(samples [][]float64) (means, variances []float64, err error) {
	if err := checkSamples(samples, 2); err != nil {
		return nil, nil, err
	}
	means, variances = make([]float64, len(samples)), make([]float64, len(samples))
	for i, row := range samples {
		means[i], variances[i] = stat.MeanVariance(row, nil)
		if _, err := finite(variances[i]); err != nil {
			return nil, nil, err
		}
	}
	return means, variances, nil
}

// RMSE is the root mean squared error of the samples' means.
func RMSE(samples [][]float64, targets []float64) (float64, error) {
	if err := checkPredictions(samples, targets, 1); err != nil {
		return 0, err
	}
	means := make([]float64, len(samples))
	for i, row := range samples {
		means[i] = stat.Mean(row, nil)
	}
	return MeanRMSE(means, targets)
}

// MeanRMSE is [RMSE] for means that are already known.
func MeanRMSE(means, targets []float64) (float64, error) {
	mse, err := meanSquaredError("means", means, "targets", targets)
	return math.Sqrt(mse), err
}

// VarianceMSE is the mean squared error of the variance estimated at each input.
func VarianceMSE(estimated, truth []float64) (float64, error) {
	return meanSquaredError("estimated variances", estimated, "true variances", truth)
}

func meanSquaredError(nameA string, a []float64, nameB string, b []float64) (float64, error) {
	if err := checkPaired(nameA, a, nameB, b); err != nil {
		return 0, err
	}
	var sum float64
	for i := range a {
		sum += (a[i] - b[i]) * (a[i] - b[i])
	}
	return finite(sum / float64(len(a)))
}

// CRPS is the mean continuous ranked probability score, E|Y − y| − E|Y − Y′|/2.
// It pairs only distinct draws, so it is unbiased for any number of them from two up.
func CRPS(samples [][]float64, targets []float64) (float64, error) {
	if err := checkPredictions(samples, targets, 2); err != nil {
		return 0, err
	}
	var sum float64
	for i, row := range samples {
		m := float64(len(row))
		// In sorted order draw j is above j others and below m−1−j, which sums the pairs in one pass.
		for j, draw := range sorted(row) {
			miss := draw - targets[i]
			sum += math.Abs(miss)/m - miss*(2*float64(j)-m+1)/(m*(m-1))
		}
	}
	return finite(sum / float64(len(samples)))
}
