package pipeline

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/varpath/varpath/lib/metric"
)

// lawOf returns the law in which the normal score has the given law.
func lawOf(a axis, guess logistic, score distuv.Normal) Law {
	z := floats.Span(make([]float64, 2000), -10, 10)
	below := make([]float64, len(z))
	for i := range z {
		below[i] = score.CDF(z[i])
	}
	return newLaw(&a, guess, z, below)
}

func TestAStandardNormalScoreGivesTheGuessBack(t *testing.T) {
	straight := axis{Warp: warp{Centre: 100, Width: 10, SD: 1}}
	law, want := lawOf(straight, logistic{centre: 0.5, scale: 0.2, tail: 1e-6}, distuv.UnitNormal), distuv.Logistic{Mu: 105, S: 2}
	near(t, "mean", law.Mean(), 105, 1e-5)
	near(t, "SD", law.SD(), want.StdDev(), 1e-4)
	for _, y := range []float64{60, 100, 105, 111, 140} {
		near(t, "CDF", law.CDF(y), want.CDF(y), 1e-6)
		near(t, "log density", math.Log(law.Density(y)), math.Log(want.Prob(y)), 1e-4)
		near(t, "quantile", law.Quantile(want.CDF(y)), y, 1e-4)
		r := (y - 105) / 2
		near(t, "CRPS", law.CRPS(y), 2*(r-2*math.Log(want.CDF(y))-1), 1e-3)
	}
	if nll := -law.LogLikelihood(1e100); !(nll > 1e6) || math.IsInf(nll, 0) {
		t.Errorf("a wild value has the NLL %g", nll)
	}
}

// The density, the probabilities, the distribution function and the quantiles are computed along different routes.
func TestALawAgreesWithItself(t *testing.T) {
	for _, kind := range targetKinds {
		a := newAxis(draws(1000, kind.draw))
		law := lawOf(a, logistic{centre: 0.1, scale: 0.4, tail: 0.1}, distuv.Normal{Mu: 0.3, Sigma: 0.8})
		low, high := law.Quantile(0.001), law.Quantile(0.999)
		grid, total := floats.Span(make([]float64, 20_000), low, high), 0.0
		for _, y := range grid {
			total += law.Density(y) * (grid[1] - grid[0])
		}
		if a.Step > 0 { // Its density is only its probabilities again.
			total = 0
			for k := 1.0; a.Origin+k*a.Step < a.Atoms[1].Value-a.Step/2; k++ {
				total += law.Probability(a.nearestStep(a.Origin + k*a.Step))
			}
		}
		for _, cell := range a.Atoms {
			total += law.Probability(cell.Value)
		}
		near(t, kind.name+": total probability", total, 1, 0.005)

		samples := make([]float64, 4000)
		for j := range samples {
			p := (float64(j) + 0.5) / float64(len(samples))
			samples[j] = law.Quantile(p)
			if at := law.CDF(samples[j]); at < p-1e-5 || at-law.Probability(samples[j]) > p+1e-5 {
				t.Fatalf("%s: CDF(Quantile(%g)) = %g", kind.name, p, at)
			}
		}
		if a.Reach > 0 {
			for j := range samples {
				samples[j] = clamp(samples[j], law.Quantile(normalCDF(-a.Reach)), law.Quantile(normalCDF(a.Reach)))
			}
		}
		mean, sd := stat.PopMeanStdDev(samples, nil)
		near(t, kind.name+": mean", law.Mean(), mean, 0.01*sd)
		near(t, kind.name+": SD", law.SD(), sd, 0.03*sd)
		crps, err := metric.CRPS([][]float64{samples}, samples[3000:3001])
		if err != nil {
			t.Fatal(err)
		}
		near(t, kind.name+": CRPS", law.CRPS(samples[3000]), crps, 0.01*sd)
	}
}

func TestScoresDrawnInCellsAreNormalUnderTheGuess(t *testing.T) {
	guess := logistic{centre: 0.3, scale: 0.7, tail: 0.2}
	cells := []atom{{Low: -unbounded, High: -1}, {Low: -1, High: 0.5}, {Low: 0.5, High: 2}, {Low: 2, High: unbounded}}
	var scores, masses []float64
	for _, cell := range cells {
		for j := range 1000 {
			scores = append(scores, guess.drawScore(cell, (float64(j)+0.5)/1000))
			masses = append(masses, math.Exp(guess.logLikelihood(cell))/1000)
		}
	}
	mean, variance := stat.PopMeanVariance(scores, masses)
	near(t, "total probability", floats.Sum(masses), 1, 1e-9)
	near(t, "mean", mean, 0, 1e-3)
	near(t, "variance", variance, 1, 2e-3)
	if z := guess.drawScore(atom{Low: 1e80, High: unbounded}, 0.5); !(z > 38 && z < 50) {
		t.Errorf("a cell far in the tail has the score %g", z)
	}
}
