package measure

import (
	"math"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/varpath/varpath/lib/chain"
	"github.com/varpath/varpath/lib/metric"
	"github.com/varpath/varpath/lib/oracle"
)

// Prediction holds a solver's final laws beside the true ones, both standardized.
type Prediction struct {
	result chain.Result
	truths []oracle.Law
	sd     float64
}

// Predicted takes a result of quadrature with its Final laws.
func (t Truth) Predicted(inputs [][]float64, result chain.Result) Prediction {
	p := Prediction{result: result, sd: t.Scale.SD[0]}
	for _, x := range inputs {
		p.truths = append(p.truths, t.Task.Law(x[0]).Standardize(t.Scale))
	}
	return p
}

// Scores returns what the laws would get, with exact quantiles, on an endless test set spread evenly over the inputs.
func (p Prediction) Scores() (scores metric.Scores) {
	share := 1 / float64(len(p.truths))
	for i, truth := range p.truths {
		bias := p.result.Paths[i].Mean[0] - truth.Mean()[0]
		scores.RMSE += share * (truth.Cov()[0][0] + bias*bias)
		// CRPS is E|Y − y| − E|Y − Y′|/2, and the second term is E[Y·(2F(Y) − 1)].
		law := p.result.Final[i]
		for node, y := range law.Y {
			scores.CRPS += share * law.Weight[node] * (MeanDistance(truth, point(y)) - y*(2*law.Below[node]-1))
		}
	}
	scores.RMSE = p.sd * math.Sqrt(scores.RMSE)
	scores.CRPS *= p.sd
	scores.PICP = p.coverage(0.95)
	for _, level := range metric.Levels() {
		scores.CoverageQICE += math.Abs(p.coverage(level)-level) / float64(len(metric.Levels()))
	}
	for bin := range 10 {
		scores.BinQICE += math.Abs(p.below(float64(bin+1)/10)-p.below(float64(bin)/10)-0.1) / 10
	}
	return scores
}

func (p Prediction) coverage(level float64) float64 {
	return p.below((1+level)/2) - p.below((1-level)/2)
}

// below is the share of targets under the predicted quantile.
func (p Prediction) below(quantile float64) (total float64) {
	if quantile == 0 || quantile == 1 {
		return quantile
	}
	for i, truth := range p.truths {
		total += truth.CDF(p.result.Final[i].Quantile(quantile)) / float64(len(p.truths))
	}
	return total
}

// OuterShare is the share of a result's variances that lies in the outermost 1% of each input's final law.
func OuterShare(result chain.Result) float64 {
	outer, whole, means := 0.0, 0.0, result.Means()
	for i, law := range result.Final {
		for node, y := range law.Y {
			part := law.Weight[node] * (y - means[i]) * (y - means[i])
			whole += part
			// A node on the border counts by the share of its mass that lies beyond.
			if inside := min(law.Below[node], 1-law.Below[node]); part > 0 {
				outer += part * max(0, min(0.5+(0.005-inside)/law.Weight[node], 1))
			}
		}
	}
	return outer / whole
}

// CRPS is the CRPS of a scalar mixture at a target.
func CRPS(law oracle.Law, target float64) float64 {
	return MeanDistance(law, point(target)) - MeanDistance(law, law)/2
}

func point(y float64) oracle.Law { return oracle.Normal(y, 0) }

// MeanDistance is E|A − B| for independent scalar mixtures. The first must have positive variances.
func MeanDistance(a, b oracle.Law) float64 {
	total := 0.0
	for _, c := range a {
		for _, d := range b {
			mean, sd := c.Mean[0]-d.Mean[0], math.Sqrt(c.Cov[0][0]+d.Cov[0][0])
			total += c.Weight * d.Weight * (mean*(2*distuv.UnitNormal.CDF(mean/sd)-1) + 2*sd*distuv.UnitNormal.Prob(mean/sd))
		}
	}
	return total
}
