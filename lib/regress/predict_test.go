package regress

import (
	"math"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/varpath/varpath/lib/solver"
)

func TestSamplesFollowTheirLawsAndEachOther(t *testing.T) {
	model, rows := fixture(t)
	predictions := must(model.Predict(t.Context(), rows, Solving{Samples: 1000, Seed: 1}))
	for _, p := range predictions {
		for k, law := range p.Laws {
			near(t, "mean of the samples", stat.Mean(p.Samples[k], nil), law.Mean(), 4*law.SD()/math.Sqrt(1000))
		}
		if slices.Min(p.Samples[0]) < 0 || slices.ContainsFunc(p.Samples[1], func(v float64) bool { return v != math.Round(v) }) {
			t.Error("a yield is negative, or a grade is not whole")
		}
	}
	near(t, "mean yield in the sun", predictions[0].Laws[0].Mean(), 5, 0.7)
	near(t, "chance of no yield in the shade", predictions[2].Laws[0].Probability(0), distuv.UnitNormal.CDF(0.5), 0.15)
	// The true correlations are ±0.94.
	for i, sign := range []float64{1, -1} {
		near(t, "correlation", stat.Correlation(predictions[i].Samples[0], predictions[i].Samples[1], nil), sign*0.94, 0.3)
	}
}

func TestTheSolverCheckPassesTheDefaultAndCatchesLongSteps(t *testing.T) {
	model, rows := fixture(t)
	keepFirstTarget(&model.parts)
	good := must(model.CheckSolvers(t.Context(), rows, Solving{Steps: 64}))
	if len(good) != 3 || good[0].Solver != "PF-ODE" || good[0].Rows != 3 || !good[0].Trusted() {
		t.Errorf("with 64 steps: %v", good)
	}
	bad := must(model.CheckSolvers(t.Context(), rows, Solving{Solver: solver.ExpInt, Steps: 8}))[0]
	if bad.Trusted() || !strings.Contains(bad.String(), "ExpInt with 8 steps should not be trusted") ||
		!strings.Contains(bad.String(), "More steps") {
		t.Errorf("with 8 steps: %v", bad)
	}
}

func TestStepsAreCalledEnoughOnlyIfTheyWereTried(t *testing.T) {
	model, rows := fixture(t)
	keepFirstTarget(&model.parts)
	// This solver adds too much noise, however short its steps.
	wrong := solver.Solver{Name: "noisy", Order: 1, Step: solver.EM.Step, Noise: func(t, next float64) float64 { return 2 * (t - next) }}
	ctx, said := listening(t)
	must(model.Predict(ctx, must(rows.Select([]int{0})), Solving{Solver: wrong, Steps: 16}))
	if text := said(); !strings.Contains(text, "Even 256 steps are too few") || strings.Contains(text, "are enough") {
		t.Error(text)
	}
}
