package oracle_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/integrate/quad"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/varpath/varpath/lib/chain"
	"github.com/varpath/varpath/lib/dataset"
	"github.com/varpath/varpath/lib/oracle"
	"github.com/varpath/varpath/lib/ou"
)

type distribution interface {
	Prob(float64) float64
	CDF(float64) float64
	Quantile(float64) float64
	Mean() float64
	Variance() float64
}

func byDensity(density func(float64) float64) oracle.General {
	return oracle.General{Input: func(r *rand.Rand) []float64 { return []float64{r.Float64(), r.NormFloat64()} },
		Density: func(_ []float64, y float64) float64 { return density(y) }}
}

func TestAGeneralLawIsWithinItsStatedError(t *testing.T) {
	for name, d := range map[string]distribution{
		"t": distuv.StudentsT{Mu: 3, Sigma: 0.5, Nu: 4}, "log-normal": distuv.LogNormal{Mu: 0, Sigma: 0.8},
		"far": distuv.Normal{Mu: 5000, Sigma: 2}, "tiny": distuv.Normal{Mu: 3e-9, Sigma: 1e-9},
		"uniform": distuv.Uniform{Min: 1, Max: 2}, "pole": distuv.Gamma{Alpha: 0.5, Beta: 1},
	} {
		sampled := byDensity(nil)
		sampled.Density, sampled.Sampler = nil, func(_ []float64, r *rand.Rand) float64 { return d.Quantile(r.Float64()) }
		for by, task := range map[string]oracle.General{"density": byDensity(d.Prob), "sampler": sampled} {
			if by == "sampler" && name == "pole" {
				continue // its quantiles are slow
			}
			law, accuracy, err := task.Law([]float64{0, 0})
			if err != nil {
				t.Fatal(name, by, err)
			}
			distance := 0.0
			for p := 0.005; p < 1; p += 0.01 {
				distance = max(distance, math.Abs(law.CDF(d.Quantile(p))-p))
			}
			miss := math.Abs(law.Cov()[0][0]/d.Variance() - 1)
			if !(distance <= 1.1*accuracy.CDF && miss <= 1.5*accuracy.Var+1e-5 && accuracy.CDF < 0.02) {
				t.Errorf("%s by %s: the errors are %g and %g, stated as %+v", name, by, distance, miss, accuracy)
			}
		}
	}
}

func TestAGeneralScoreMatchesTheIntegral(t *testing.T) {
	for name, density := range map[string]func(float64) float64{
		"t": distuv.StudentsT{Mu: 0.5, Sigma: 0.7, Nu: 5}.Prob, "two modes": oracle.Bimodal.Law(0.9).Density,
	} {
		times, ys := []float64{1e-3, 0.1, 1, 8}, []float64{-1.5, -0.7, 0.9, 1.4}
		field, err := chain.Evaluate(t.Context(), byDensity(density).Score(dataset.Identity(1)), [][]float64{{0, 0}}, times, ys)
		if err != nil {
			t.Fatal(err)
		}
		for j, time := range times {
			for k, y := range ys {
				a, v := ou.Decay(time), ou.NoiseVar(time)
				joint := func(y0 float64) float64 { return density(y0) * math.Exp(-(y-a*y0)*(y-a*y0)/v/2) }
				want := quad.Fixed(func(y0 float64) float64 { return joint(y0) * (a*y0 - y) / v }, -25, 25, 8000, nil, 0) /
					quad.Fixed(joint, -25, 25, 8000, nil, 0)
				// The worst is 3%, in the valley between the modes at the smallest time.
				if got := field.Score[0][j][k]; !(math.Abs(got-want) < 0.04*(1+math.Abs(want))) {
					t.Errorf("%s at t = %g, y = %g: got %g, want %g", name, time, y, got, want)
				}
			}
		}
	}
}

func TestDrawsFollowTheDensity(t *testing.T) {
	law := distuv.LogNormal{Mu: 1, Sigma: 0.6}
	data, err := byDensity(law.Prob).Draw(oracle.Sizes{Train: 20_000, Validation: 2, Test: 2}, 1)
	if err != nil {
		t.Fatal(err)
	}
	for i, y := range slices.Sorted(slices.Values(dataset.Column(data.Train.Y, 0))) {
		if distance := math.Abs(law.CDF(y) - float64(i)/20_000); !(distance < 1.63/math.Sqrt(20_000)) {
			t.Fatalf("the draws are %g from the law at %g", distance, y)
		}
	}
}

func TestAFaultyDensityIsNamed(t *testing.T) {
	for cause, density := range map[string]func(float64) float64{
		"integrates to 2.5": func(y float64) float64 { return math.Exp(-y * y / 2) },
		"must return 0":     func(y float64) float64 { return math.Sqrt(y) },
		"may be infinite":   distuv.StudentsT{Sigma: 1, Nu: 2}.Prob,
	} {
		if _, _, err := byDensity(density).Law([]float64{0, 0}); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("got %v, want an error with %q", err, cause)
		}
	}
}
