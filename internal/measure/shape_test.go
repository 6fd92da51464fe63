package measure

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/varpath/varpath/lib/chain"
	"github.com/varpath/varpath/lib/oracle"
)

func TestCompareShapeMatchesClosedForms(t *testing.T) {
	phi, z := distuv.UnitNormal.CDF, distuv.UnitNormal.Quantile(0.995)
	shifted, err := CompareShape(gaussianLaw(0.5, 1), oracle.Normal(0, 1))
	if err != nil {
		t.Fatal(err)
	}
	// The valley of these two modes is at zero, and the density underflows nowhere near it.
	twoModes, err := CompareShape(gaussianLaw(1, 2), oracle.Mix([]float64{0.5, 0.5}, oracle.Normal(-2, 0.3), oracle.Normal(2, 0.3)))
	if err != nil {
		t.Fatal(err)
	}
	for name, pair := range map[string][2]float64{
		"total variation":     {shifted.TotalVariation, 2*phi(0.25) - 1},
		"Wasserstein":         {shifted.Wasserstein, 0.5},
		"outside 99%":         {shifted.Outside99, phi(0.5-z) + phi(-0.5-z)},
		"one mode's weight":   {shifted.ModeWeight, 0},
		"two modes' weight":   {twoModes.ModeWeight, phi(0.5) - 0.5},
		"two modes' variance": {twoModes.VarError, 1 - 4/4.09},
	} {
		if math.Abs(pair[0]-pair[1]) > 2e-4 {
			t.Errorf("%s = %g, want %g", name, pair[0], pair[1])
		}
	}
}

func TestCompareShapeRefuses(t *testing.T) {
	if _, err := CompareShape(chain.Law{}, oracle.Normal(0, 1)); err == nil {
		t.Error("an empty prediction was accepted")
	}
	for _, truth := range []oracle.Law{nil, oracle.Rotating.Law(0)} {
		if _, err := CompareShape(gaussianLaw(0, 1), truth); err == nil {
			t.Errorf("the truth %v was accepted", truth)
		}
	}
}
