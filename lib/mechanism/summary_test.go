package mechanism

import (
	"fmt"
	"math"
	"testing"
)

func TestSummarizeByHand(t *testing.T) {
	a, b := steady(1, 2, 0, 1), steady(1, 1, 0, 0)
	// Gaps of +4 and −4 must not cancel.
	all := must(DecomposeAll([]Path{a, b, b}, []Path{b, a, b}))
	s := must(Regime{Inputs: []int{0, 1}}.Summarize(all))
	near(t, "gap mean", s.GapMean, 2)
	near(t, "gap AUC", s.GapAUC, 2)
	near(t, "transport AUC", s.AUC.Transport, 1.5)
	near(t, "transport share", s.TransportShare, 0.75)
	near(t, "share of nothing", must(Summarize(all[2:])).RemainderShare, 0)
	if _, err := (Regime{Inputs: []int{3}}).Summarize(all); err == nil {
		t.Error("accepted an input out of range")
	}
}

func TestKLProxy(t *testing.T) {
	learned := steady(1, 2, 0, 0)
	learned.Mean[0] = 3
	near(t, "KL", must(KLProxy([]Path{learned}, []Path{steady(1, 1, 0, 0)})), (math.Log(0.25)+4+9-1)/2/2)
}

func TestRegimes(t *testing.T) {
	for want, variances := range map[string][]float64{
		"[{low [1 3]} {middle [2 5]} {high [0 4]}]":    {6, 1, 3, 2, 5, 4},
		"[{σ² = 1 [1]} {σ² = 9 [2]} {σ² = 100 [0 3]}]": {100, 1, 9, 100},
		"[{low [0 1 2 3 4 5]} {high [6 7 8]}]":         {1, 1, 1, 1, 1, 1, 2, 3, 4},
	} {
		if got := fmt.Sprint(must(Regimes(variances))); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestAccountAndFloor(t *testing.T) {
	got := must(Account([]float64{4, 1}, []float64{2, 2}, []float64{1, 4}))
	if want := (Accounting{Learned: 9, OracleBias: 2.5, Gap: 2.5, Cross: 2}); got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
	near(t, "floor", must(MonteCarloFloor([]float64{1, 3}, 5, 200)), 10.0/995)
	if _, err := MonteCarloFloor([]float64{1}, 5, 1); err == nil {
		t.Error("accepted one sample")
	}
}
