package study

import (
	"math"
	"slices"
	"testing"

	"github.com/varpath/varpath/lib/oracle"
	"github.com/varpath/varpath/lib/solver"
)

func scratchLab(t *testing.T) *Lab {
	t.Helper()
	lab, err := Options{Budget: "smoke", Store: t.TempDir(), Pretrained: "off"}.Open()
	if err != nil {
		t.Fatal(err)
	}
	return lab
}

// A unit Gaussian is the law that a preconditioned network learns at once, so every measure must find it right.
func TestACalibratedNetworkLearnsAGaussianByEveryMeasure(t *testing.T) {
	lab, ctx := scratchLab(t), t.Context()
	lab.Budget.Rule.MinSteps, lab.Budget.PathInputs, lab.Budget.Calibrated.Batch = 32, 2, 128
	task := oracle.Task{Name: "wide", Max: 1, Law: func(float64) oracle.Law { return oracle.Normal(5, 3) }}

	cure, err := lab.Cure(ctx, task, 1)
	if err != nil {
		t.Fatal(err)
	}
	if floor := 2 * 81 / (2 * 39.0); math.Abs(cure.Floor-floor) > 1e-9 || slices.Min(cure.VarMSE) < floor/2 ||
		slices.Max(cure.VarMSE) > 2*floor {
		t.Errorf("got %+v, want errors near the floor of %g", cure, floor)
	}

	fits, err := lab.Shapes(ctx, task, 1)
	if err != nil || len(fits) != 4 {
		t.Fatalf("got %d shapes and the error %v", len(fits), err)
	}
	for _, fit := range fits {
		if peak := slices.Max(fit.Density) / task.Law(0).Density(5); fit.Mean.TotalVariation > 0.05 || math.Abs(peak-1) > 0.15 {
			t.Errorf("%s has the shape %+v, and %g times the true peak", fit.Model, fit.Mean, peak)
		}
	}

	costs, err := lab.Costs(ctx, task, 1, lab.Budget.Calibrated, []solver.Solver{solver.DDIM, solver.DPM2})
	if err != nil || len(costs) != 8 {
		t.Fatalf("got the costs %v and the error %v, want 16 to 128 evaluations of two solvers", costs, err)
	}
	for _, c := range costs {
		if want := map[string]int{"DDIM": c.Steps, "DPM-2": 2 * c.Steps}[c.Solver]; c.Evaluations != want || want == 128 && c.Error > 0.15 {
			t.Errorf("got %+v, want %d evaluations, and a small error at 128", c, want)
		}
	}
}
