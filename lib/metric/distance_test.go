package metric

import (
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/distuv"
)

func TestDistancesBetweenShiftedGaussians(t *testing.T) {
	grid, cdf := floats.Span(make([]float64, 401), -10, 10), distuv.UnitNormal.CDF
	var f, g []float64
	for _, y := range grid {
		f, g = append(f, cdf(y)), append(g, cdf(y-1))
	}
	within(t, "TV", must(TotalVariation(f, g)), 2*cdf(0.5)-1, 1e-9)
	within(t, "W1", must(Wasserstein(grid, f, g)), 1, 1e-9)
	within(t, "TV from tails alone", must(TotalVariation([]float64{0.2}, []float64{0.5})), 0.3, 0)
	within(t, "W1 across a crossing", must(Wasserstein([]float64{0, 2}, []float64{0, 1}, []float64{0.5, 0.5})), 0.5, 0)
}
