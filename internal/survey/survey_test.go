package survey

import (
	"slices"
	"testing"

	"github.com/varpath/varpath/lib/study"
)

func TestARecipeIsSampledOnItsReadingsGrid(t *testing.T) {
	for name, want := range map[string][2]float64{"log-noise": {64, 10}, "snr": {113, 20}, "calibrated": {64, 10}} {
		recipe, err := RecipeNamed(study.Standard().Under(study.SNR), name)
		if err != nil {
			t.Fatal(err)
		}
		if got := [2]float64{float64(recipe.Grid.Steps()), slices.Max(recipe.Grid)}; got != want {
			t.Errorf("%s has K and T = %v, want %v", name, got, want)
		}
	}
}
