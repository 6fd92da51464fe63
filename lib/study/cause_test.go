package study

import (
	"math"
	"reflect"
	"testing"

	"github.com/varpath/varpath/lib/chain"
	"github.com/varpath/varpath/lib/oracle"
	"github.com/varpath/varpath/lib/ou"
)

func TestVariantsAreValidAndDistinct(t *testing.T) {
	variants := Standard().Variants()
	for i, v := range variants {
		if err := v.Recipe.Validate(); err != nil {
			t.Errorf("%s: %v", v.Name, err)
		}
		for _, earlier := range variants[:i] {
			if earlier.Name == v.Name || reflect.DeepEqual(earlier.Recipe, v.Recipe) {
				t.Errorf("%q repeats %q", v.Name, earlier.Name)
			}
		}
	}
}

// Dropout teaches the average over masks. The flat slope comes from sampling with dropout off.
func TestTheMeanOverMasksHasTheRightSlope(t *testing.T) {
	ctx, lab := shippedLab(t)
	network := must(lab.Under(Dropout).Run(ctx, oracle.Sine, 1)).Network
	slope := func(score ou.Score) (mean float64) {
		for _, s := range must(chain.Evaluate(t.Context(), score, oracle.Sine.Inputs(8), []float64{8}, []float64{-1, 1})).Score {
			mean += (s[0][1] - s[0][0]) / 2 / 8
		}
		return mean
	}
	if off, on := slope(network.Score()), slope(network.ScoreOverMasks(128)); off < -0.95 || math.Abs(on+1) > 0.02 {
		t.Errorf("the slope is %g with dropout off, and %g over its masks", off, on)
	}
}
