package scorenet

import (
	"math"
	"strings"
	"testing"

	"github.com/varpath/varpath/lib/oracle"
	"github.com/varpath/varpath/lib/ou"
)

func TestEachTimeLawIsEvenInItsVariable(t *testing.T) {
	for law, variable := range map[TimeLaw]func(float64) float64{
		EvenInTime: func(t float64) float64 { return t }, EvenInLogTime: math.Log, EvenInNoise: ou.NoiseSD,
		EvenInLogNoise: func(t float64) float64 { return math.Log(ou.NoiseSD(t)) },
	} {
		for _, horizon := range []float64{10, 50} {
			low, high := variable(1e-3), variable(horizon)
			for _, u := range []float64{0, 0.3, 0.99, 1} {
				if got := (variable(law.quantile(u, 1e-3, horizon)) - low) / (high - low); !(math.Abs(got-u) < 1e-9) {
					t.Errorf("%q up to %g: the quantile %g lies at %g", law, horizon, u, got)
				}
			}
		}
	}
}

func TestAFiniteBlowUpIsAnError(t *testing.T) {
	data, err := oracle.Sine.Draw(oracle.Sizes{Train: 500, Validation: 1, Test: 1}, 1)
	if err != nil {
		t.Fatal(err)
	}
	recipe := Standard().WithSteps(100)
	recipe.Width, recipe.Batch, recipe.LearningRate = 16, 16, 10
	if _, err := Train(t.Context(), data, recipe); err == nil || !strings.Contains(err.Error(), "LearningRate (10)") {
		t.Errorf("got %v", err)
	}
}
