package metric

import (
	"fmt"
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"
)

// PerfectScores is how a perfect model's calibration scores vary from one test set to the next.
type PerfectScores struct {
	// PICP is at level 0.95.
	PICP, CoverageQICE, BinQICE Spread
}

// Every quantile that the scores use is a multiple of 1/cells.
const cells = 40

// Perfect simulates 4,000 times what the true law scores on n test points with m samples each;
// m = 0 means exact quantiles. A QICE within its spread is no evidence against a model.
// The law is taken to be Gaussian, which matters only for interpolating between samples.
func Perfect(n, m int, seed uint64) (PerfectScores, error) {
	if n < 1 || n > 1e9 || m < 0 || m == 1 || m > 1e9 {
		return PerfectScores{}, fmt.Errorf(
			"metric: a perfect model needs 1 to 10⁹ test points and 0 or 2 to 10⁹ samples, got %d and %d", n, m)
	}
	src := rand.NewPCG(seed, 0)
	var chance [cells + 1]float64
	chance[cells] = 1
	for j := 1; j < cells; j++ {
		chance[j] = max(chance[j-1], chanceBelow(float64(j)/cells, m, src))
	}

	// Test points are independent, so their counts between the quantiles are multinomial.
	var picp, coverageQICE, binQICE []float64
	for range 4000 {
		var count [cells + 1]float64
		for j := 1; j <= cells; j++ {
			count[j] = count[j-1]
			if left := float64(n) - count[j]; j == cells {
				count[j] += left
			} else if p := (chance[j] - chance[j-1]) / (1 - chance[j-1]); left > 0 && p > 0 {
				count[j] += distuv.Binomial{N: left, P: p, Src: src}.Rand()
			}
		}
		between := func(lo, hi float64) float64 {
			return (count[int(math.Round(hi*cells))] - count[int(math.Round(lo*cells))]) / float64(n)
		}
		var covered, shares []float64
		for _, level := range Levels() {
			covered = append(covered, between((1-level)/2, (1+level)/2))
		}
		for bin := range qiceBins {
			shares = append(shares, between(float64(bin)/qiceBins, float64(bin+1)/qiceBins))
		}
		picp = append(picp, between((1-usualLevel)/2, (1+usualLevel)/2))
		coverageQICE, binQICE = append(coverageQICE, coverageError(covered)), append(binQICE, binError(shares))
	}
	return PerfectScores{spreadOf(picp), spreadOf(coverageQICE), spreadOf(binQICE)}, nil
}

// chanceBelow is the probability that a fresh Gaussian draw lies below the p-quantile of m others.
func chanceBelow(p float64, m int, src rand.Source) float64 {
	if m == 0 {
		return p
	}
	// Under a uniform law the answer is rank/(m+1), so only the Gaussian's curvature is simulated.
	rank := 1 + p*float64(m-1)
	whole, weight := math.Modf(rank)
	above, normal := float64(m)-whole, distuv.UnitNormal
	curvature := make([]float64, 1000)
	for i := range curvature {
		lower := distuv.Beta{Alpha: whole, Beta: above + 1, Src: src}.Rand()
		upper := lower + (1-lower)*distuv.Beta{Alpha: 1, Beta: above, Src: src}.Rand()
		quantile := (1-weight)*normal.Quantile(lower) + weight*normal.Quantile(upper)
		curvature[i] = normal.CDF(quantile) - ((1-weight)*lower + weight*upper)
	}
	return rank/float64(m+1) + stat.Mean(curvature, nil)
}
