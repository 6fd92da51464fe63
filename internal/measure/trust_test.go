package measure

import (
	"math"
	"testing"
)

func TestRankTrustSeparatesPoolingFromSkill(t *testing.T) {
	// Each network's inputs are ranked backwards, but the bad network is told from the good one.
	got, err := RankTrust([]TrustCheck{
		{Run: 1, Estimate: []float64{0.03, 0.02, 0.01}, Actual: []float64{0.01, 0.02, 0.03}},
		{Run: 2, Estimate: []float64{3, 2, 1}, Actual: []float64{1, 2, 3}},
	})
	if err != nil {
		t.Fatal(err)
	}
	// The squared rank differences add up to 16.
	if got.Networks != 2 || math.Abs(got.Pooled-(1-6*16.0/(6*35))) > 1e-12 || math.Abs(got.Within+1) > 1e-12 || got.Missed != 1.0/3 {
		t.Errorf("got %+v", got)
	}
	if _, err := RankTrust(nil); err == nil {
		t.Error("no checks were accepted")
	}
}
