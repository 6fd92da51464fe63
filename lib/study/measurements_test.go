package study

import (
	"math"
	"slices"
	"testing"

	"github.com/varpath/varpath/lib/oracle"
)

func scratchLab(t *testing.T) *Lab {
	t.Helper()
	lab, err := Options{Budget: "smoke", Reading: Dropout.Name, Store: t.TempDir(), Pretrained: "off"}.Open()
	if err != nil {
		t.Fatal(err)
	}
	return lab
}

// A unit Gaussian is the law that a preconditioned network learns at once, so its shape must be found right.
func TestACalibratedNetworkLearnsAGaussiansShape(t *testing.T) {
	lab, ctx := scratchLab(t), t.Context()
	lab.Budget.Rule.MinSteps, lab.Budget.PathInputs, lab.Budget.Calibrated.Batch = 32, 2, 128
	task := oracle.Task{Name: "wide", Max: 1, Law: func(float64) oracle.Law { return oracle.Normal(5, 3) }}
	fits, err := lab.Shapes(ctx, task, 1)
	if err != nil || len(fits) != 4 {
		t.Fatalf("got %d shapes and the error %v", len(fits), err)
	}
	for _, fit := range fits {
		if peak := slices.Max(fit.Density) / task.Law(0).Density(5); fit.Mean.TotalVariation > 0.05 || math.Abs(peak-1) > 0.15 {
			t.Errorf("%s has the shape %+v, and %g times the true peak", fit.Model, fit.Mean, peak)
		}
	}

}
