package study

import (
	"math"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/varpath/varpath/lib/chain"
	"github.com/varpath/varpath/lib/metric"
	"github.com/varpath/varpath/lib/oracle"
)

// expectedScores returns the scores that a solver's final laws would get, with exact quantiles,
// on an endless test set spread evenly over the inputs xs.
func expectedScores(run Run, xs []float64, result chain.Result) metric.Scores {
	scale, share := run.Data.YScale, 1/float64(len(xs))
	truths := make([]oracle.Law, len(xs))
	var scores metric.Scores
	for i, x := range xs {
		truths[i] = run.Task.Law(x).Standardize(scale)
		bias := result.Paths[i].Mean[0] - truths[i].Mean()[0]
		scores.RMSE += share * (truths[i].Cov()[0][0] + bias*bias)
		// CRPS is E|Y − y| − E|Y − Y′|/2, and the second term is E[Y·(2F(Y) − 1)].
		law := result.Final[i]
		for node, y := range law.Y {
			scores.CRPS += share * law.Weight[node] * (meanDistance(truths[i], point(y)) - y*(2*law.Below[node]-1))
		}
	}
	scores.RMSE, scores.CRPS = scale.SD[0]*math.Sqrt(scores.RMSE), scale.SD[0]*scores.CRPS

	// below is the share of targets under the predicted p-quantile.
	below := func(p float64) (total float64) {
		if p == 0 || p == 1 {
			return p
		}
		for i, truth := range truths {
			total += share * truth.CDF(result.Final[i].Quantile(p))
		}
		return total
	}
	coverage := func(level float64) float64 { return below((1+level)/2) - below((1-level)/2) }
	scores.PICP = coverage(0.95)
	for _, level := range metric.Levels() {
		scores.CoverageQICE += math.Abs(coverage(level)-level) / float64(len(metric.Levels()))
	}
	for bin := range 10 {
		scores.BinQICE += math.Abs(below(float64(bin+1)/10)-below(float64(bin)/10)-0.1) / 10
	}
	return scores
}

// crps is the CRPS of a scalar mixture at a target.
func crps(law oracle.Law, target float64) float64 {
	return meanDistance(law, point(target)) - meanDistance(law, law)/2
}

func point(y float64) oracle.Law { return oracle.Normal(y, 0) }

// meanDistance is E|A − B| for independent scalar mixtures. The first must have positive variances.
func meanDistance(a, b oracle.Law) float64 {
	total := 0.0
	for _, c := range a {
		for _, d := range b {
			mean, sd := c.Mean[0]-d.Mean[0], math.Sqrt(c.Cov[0][0]+d.Cov[0][0])
			total += c.Weight * d.Weight * (mean*(2*distuv.UnitNormal.CDF(mean/sd)-1) + 2*sd*distuv.UnitNormal.Prob(mean/sd))
		}
	}
	return total
}
