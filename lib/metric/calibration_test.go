package metric

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
)

func TestCalibrationByHand(t *testing.T) {
	// The draws 0, 1, …, 100 put the p-quantile at 100·p.
	samples := slices.Repeat([][]float64{floats.Span(make([]float64, 101), 0, 100)}, 4)
	s, pit := must(Score(samples, []float64{51, 52, 86, 200})), PIT{0.51, 0.52, 0.86, 1}
	// Coverage is 1/2 up to level 0.70 and 3/4 from there; the bins hold 1/2, 1/4 and 1/4.
	want := []float64{0.75, 0.1, 0.14}
	for _, got := range [][]float64{
		{s.PICP, s.CoverageQICE, s.BinQICE},
		{must(pit.PICP(0.95)), must(pit.CoverageQICE()), must(pit.BinQICE())},
	} {
		if !floats.EqualApprox(got, want, 1e-12) {
			t.Errorf("got %v, want %v", got, want)
		}
	}
}

func TestPerfectMatchesTheBinomial(t *testing.T) {
	p := must(Perfect(2500, 0, 1))
	within(t, "PICP", p.PICP.Mean, 0.95, 3e-4)
	within(t, "its SD", p.PICP.SD, math.Sqrt(0.95*0.05/2500), 3e-4)
	within(t, "bin QICE", p.BinQICE.Mean, math.Sqrt(2/math.Pi*0.09/2500), 1e-4)
	if p != must(Perfect(2500, 0, 1)) {
		t.Error("one seed gave two results")
	}
	within(t, "one test point", must(Perfect(1, 2, 1)).BinQICE.Mean, 0.18, 0)
}

func TestPerfectMatchesScoringRealSamples(t *testing.T) {
	const n, m, trials = 200, 12, 300
	rng := rand.New(rand.NewPCG(2, 2))
	var scores [3][]float64
	for range trials {
		s := must(Score(normalRows(rng, n, m), normals(rng, n)))
		for i, v := range []float64{s.PICP, s.CoverageQICE, s.BinQICE} {
			scores[i] = append(scores[i], v)
		}
	}
	p := must(Perfect(n, m, 1))
	for i, got := range []Spread{p.PICP, p.CoverageQICE, p.BinQICE} {
		want := must(MeanSD(scores[i]))
		within(t, "mean", got.Mean, want.Mean, 4*want.SD/math.Sqrt(trials))
		within(t, "SD", got.SD, want.SD, 4*want.SD/math.Sqrt(2*trials))
	}
}
