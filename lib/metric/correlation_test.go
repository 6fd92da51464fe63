package metric

import (
	"math"
	"reflect"
	"testing"
)

func TestCorrelationsByHand(t *testing.T) {
	c := must(Correlate([]float64{1, 2, 2, 7}, []float64{1, 3, 2, 4}))
	within(t, "Pearson", c.Pearson, 9/math.Sqrt(110), 0)
	within(t, "Spearman with a tie", c.Spearman, math.Sqrt(0.9), 0)
	within(t, "R²", must(Correlate([]float64{1e200, 2e200, 2e200, 7e200}, []float64{1, 3, 2, 4})).R2, 81.0/110, 0)
}

func TestResampleKeepsBlocksWhole(t *testing.T) {
	// "mixed" rises in block a and falls in b, so a resample's correlation is 1, 0 or −1,
	// with chances 1/4, 1/2 and 1/4.
	response := []float64{1, 2, 1, 2}
	run := func() Resampling {
		return must(Resample(t.Context(), []string{"a", "a", "b", "b"}, response,
			map[string][]float64{"same": response, "mixed": {1, 2, 2, 1}}, 2000, 1))
	}
	r := run()
	within(t, "estimate", r.Estimate["mixed"].Pearson, 0, 0)
	within(t, "low end", r.Lo["mixed"].Pearson, -1, 0)
	within(t, "high end", r.Hi["mixed"].Spearman, 1, 0)
	within(t, "wins", r.Beats["same"]["mixed"].Pearson, 0.75, 0.04)
	within(t, "losses", r.Beats["mixed"]["same"].Pearson, 0, 0)
	if r.Draws != 2000 || !reflect.DeepEqual(r, run()) {
		t.Error("draws were dropped, or one seed gave two results")
	}
}
