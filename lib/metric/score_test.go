package metric

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/distuv"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func within(t *testing.T, what string, got, want, tolerance float64) {
	t.Helper()
	if !(math.Abs(got-want) <= tolerance+1e-12) {
		t.Errorf("%s = %.8g, want %.8g ± %.2g", what, got, want, tolerance)
	}
}

func normals(rng *rand.Rand, n int) []float64 {
	values := make([]float64, n)
	for i := range values {
		values[i] = rng.NormFloat64()
	}
	return values
}

func normalRows(rng *rand.Rand, n, m int) [][]float64 {
	return slices.Collect(slices.Chunk(normals(rng, n*m), m))
}

func TestQuantilesAreType7(t *testing.T) {
	values := []float64{10, 1, 4, 2}
	for level, want := range map[float64][]float64{0: {3, 3}, 0.5: {1.75, 5.5}, 0.8: {1.3, 8.2}, 1: {1, 10}} {
		if lo, hi, _ := Intervals([][]float64{values}, level); !floats.EqualApprox(append(lo, hi...), want, 1e-12) ||
			values[0] != 10 {
			t.Errorf("at the level %g, the interval of %v is %v to %v", level, values, lo, hi)
		}
	}
}

func TestErrorsOfMoments(t *testing.T) {
	samples := [][]float64{{0, 2}, {1, 5}}
	within(t, "RMSE", must(RMSE(samples, []float64{2, 10})), 5, 0)
	_, variances, _ := Moments(samples)
	within(t, "variance MSE", must(VarianceMSE(variances, []float64{1, 5})), 5, 0)
}

func TestCRPS(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	row, pairwise := normals(rng, 9), 0.0
	for _, a := range row {
		pairwise += math.Abs(a-0.3) / 9
		for _, b := range row {
			pairwise -= math.Abs(a-b) / (2 * 9 * 8)
		}
	}
	within(t, "against all pairs", must(CRPS([][]float64{row}, []float64{0.3})), pairwise, 0)

	// The definition is ∫(F − step)².
	var integral float64
	for y := -20.0005; y < 20; y += 0.001 {
		miss := distuv.Normal{Mu: 1, Sigma: 2}.CDF(y)
		if y > 2 {
			miss--
		}
		integral += miss * miss * 0.001
	}
	// N(1, 2²) misses 2 by twice as much as N(0, 1) misses 0.5.
	within(t, "definition", 2*must(CRPS(normalRows(rng, 1, 100_000), []float64{0.5})), integral, 0.01)
	within(t, "unbiased with 3 draws", must(CRPS(normalRows(rng, 20000, 3), normals(rng, 20000))), 1/math.SqrtPi, 0.02)
}

func TestBadInputIsAnError(t *testing.T) {
	second := func(_ any, err error) error { return err }
	row, nan := []float64{1, 2}, []float64{1, math.NaN()}
	for name, err := range map[string]error{
		"no samples":    second(Score(nil, nil)),
		"mismatch":      second(Score([][]float64{row}, row)),
		"NaN":           second(Score([][]float64{row, nan}, row)),
		"one draw":      second(CRPS([][]float64{{1}}, row[:1])),
		"level":         second(PICP([][]float64{row, row}, row, 95)),
		"NaN level":     second(PICP([][]float64{row, row}, row, math.NaN())),
		"PIT":           second(PIT(row).BinQICE()),
		"overflow":      second(MeanRMSE([]float64{1e200, 0}, row)),
		"constant":      second(Pearson([]float64{0.1, 0.1}, row)),
		"falling CDF":   second(TotalVariation([]float64{1, 0}, []float64{0, 1})),
		"no runs":       second(AcrossRuns(row, nil)),
		"no bins":       second(Profile([][]float64{row}, [][]float64{row}, 0)),
		"no test point": second(Perfect(0, 200, 1)),
	} {
		if err == nil {
			t.Errorf("%s: no error", name)
		}
	}
}
