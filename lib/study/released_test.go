package study_test

import (
	"math"
	"os"
	"strings"
	"testing"

	"github.com/varpath/varpath/lib/process"
	"github.com/varpath/varpath/lib/progress"
	"github.com/varpath/varpath/lib/scorenet"
	"github.com/varpath/varpath/lib/study"
)

// testdata/store-8a52924 was written by that release, which held an objective in several forms. Never write it again.
// Each recipe here is today's way to say what one of those did.
func TestTheNetworksOfEveryFormOfTheObjectiveOpen(t *testing.T) {
	dir := t.TempDir()
	if err := os.CopyFS(dir, os.DirFS("testdata/store-8a52924")); err != nil {
		t.Fatal(err)
	}
	lab, data, _ := customSetting(t, dir, "off")
	base := study.Smoke().Network.WithSteps(100)
	base.Width, base.Batch = 4, 8
	with := func(objective scorenet.Objective) scorenet.Recipe {
		recipe := base
		recipe.Objective = objective
		return recipe
	}
	vHead := with(scorenet.Objective{Head: process.V, Times: scorenet.EvenInLogNoise})

	for form, recipe := range map[string]scorenet.Recipe{
		"TimeLaw and Gamma":         base,
		"Preconditioned over those": with(scorenet.Objective{Head: process.EDM, Times: scorenet.EvenInAngle}),
		"Objective over those":      vHead,
	} {
		network, err := lab.Stored(t.Context(), data, recipe)
		if network == nil {
			t.Fatalf("%s: the network is not found (%v)", form, err)
		}
		// The loss depends on the head, the times, the weight and every weight of the network.
		if loss, err := network.Loss(t.Context(), data.Validation); err != nil || !(math.Abs(loss/network.ValidationLoss-1) < 1e-4) {
			t.Errorf("%s: the loss is %g, stored as %g (%v)", form, loss, network.ValidationLoss, err)
		}
	}
	if _, did := trains(t, lab, data, around(dropped(0.1)), vHead); did {
		t.Error("the user's own model was trained again")
	}

	stopped, notices := with(scorenet.Objective{Head: process.Denoiser}), ""
	resumed, err := lab.Train(progress.With(t.Context(), func(e progress.Event) { notices += e.Notice }), data, stopped)
	whole, wholeErr := scorenet.Train(t.Context(), data, stopped)
	if err != nil || wholeErr != nil || !strings.Contains(notices, "at step 40") ||
		!(math.Abs(resumed.ValidationLoss/whole.ValidationLoss-1) < 1e-3) {
		t.Errorf("the checkpoint gave %v, %v and the notices %q", err, wholeErr, notices)
	}
}
