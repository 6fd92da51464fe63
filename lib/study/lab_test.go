package study

import (
	"context"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/varpath/varpath/lib/chain"
	"github.com/varpath/varpath/lib/dataset"
	"github.com/varpath/varpath/lib/mechanism"
	"github.com/varpath/varpath/lib/oracle"
	"github.com/varpath/varpath/lib/progress"
)

// shippedLab returns the standard lab with an empty store, and a context that fails the test if work starts.
func shippedLab(t testing.TB) (context.Context, *Lab) {
	t.Helper()
	lab, err := Options{Budget: "standard", Reading: LogNoise.Name, Store: t.TempDir(),
		Pretrained: filepath.Join(Checkout(), "notebooks", "pretrained")}.Open()
	if err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	return progress.With(ctx, func(e progress.Event) {
		t.Errorf("something is not shipped, or does not open: %+v", e)
		cancel()
	}), lab
}

func TestShippedStudyOpensAndMeetsItsRMSE(t *testing.T) {
	ctx, lab := shippedLab(t)
	for _, task := range oracle.PaperTasks() {
		if run, err := lab.Run(ctx, task, 1); err != nil || run.Network.Validate() != nil {
			t.Fatalf("%s's network: %v", task.Name, err)
		}
		runs, err := lab.Study(ctx, task, Sampled)
		if err != nil {
			t.Fatal(err)
		}
		for _, o := range runs {
			for _, rmse := range []float64{o.Solvers[0].Scores.RMSE, o.Solvers[1].Scores.RMSE, o.Baselines[0].Scores.RMSE,
				o.Baselines[1].Scores.RMSE} {
				if math.Abs(rmse/o.Truth.RMSE-1) > 0.02 {
					t.Errorf("%s, run %d: an RMSE is %g, and the true mean's %g", o.Task, o.Run, rmse, o.Truth.RMSE)
				}
			}
		}
	}
}

// These networks were shipped with the first release, so this pins the keys of networks and baselines.
func TestTheDropoutReadingsNetworksAreStillFound(t *testing.T) {
	ctx, lab := shippedLab(t)
	lab = lab.Under(Dropout)
	for _, task := range oracle.PaperTasks() {
		must(lab.Run(ctx, task, 2))
	}
	for _, recipe := range lab.Budget.Baselines {
		recipe.Seed = 2
		must(lab.TrainBaseline(ctx, must(lab.Run(ctx, oracle.Sine, 2)).Data, recipe))
	}
}

func TestShippedOutcomeIsWhatTheCodeGives(t *testing.T) {
	ctx, lab := shippedLab(t)
	shipped, err := lab.Piece(ctx, oracle.Curve, 2, Exact)
	if err != nil {
		t.Fatal(err)
	}
	run, err := lab.Run(ctx, oracle.Curve, 2)
	if err != nil {
		t.Fatal(err)
	}
	p, _ := lab.Problem(run, dataset.Rows(shipped.X[5], shipped.X[100]))
	results, err := chain.Exact(t.Context(), p, chain.Quadrature{})
	if err != nil {
		t.Fatal(err)
	}
	for s, result := range results {
		if v, want := run.Data.YScale.RestoreVar(result.Vars()), shipped.Solvers[s].Var; math.Abs(v[0]/want[5]-1) > 2e-3 ||
			math.Abs(v[1]/want[100]-1) > 2e-3 {
			t.Errorf("%s now gives %v, but %g and %g are shipped: raise engineVersion", result.Solver, v, want[5], want[100])
		}
	}
}

func TestBothProtocolsMeasureTheSameNetwork(t *testing.T) {
	lab := scratchLab(t)
	b := &lab.Budget
	b.Sizes.Test, b.Samples, b.PathInputs, b.Baselines = 1_500, 100, 64, nil
	sampled, err := lab.Piece(t.Context(), oracle.Curve, 1, Sampled)
	if err != nil {
		t.Fatal(err)
	}
	exact, err := lab.Piece(t.Context(), oracle.Curve, 1, Exact)
	if err != nil {
		t.Fatal(err)
	}
	for s, f := range sampled.Solvers {
		got, want := f.Scores, exact.Solvers[s].Scores
		if math.Abs(got.RMSE/want.RMSE-1) > 0.08 || math.Abs(got.CRPS/want.CRPS-1) > 0.08 || math.Abs(got.PICP-want.PICP) > 0.04 ||
			math.Abs(got.CoverageQICE-want.CoverageQICE) > 0.03 || math.Abs(got.BinQICE-want.BinQICE) > 0.01 {
			t.Errorf("%s scores %+v on a test set, and %+v in expectation", f.Solver, got, want)
		}
	}
	// A stored piece needs no network.
	if err := os.RemoveAll(filepath.Join(lab.store.Dir, "network")); err != nil {
		t.Fatal(err)
	}
	silent := progress.With(t.Context(), func(e progress.Event) { t.Errorf("worked again: %+v", e) })
	if again, err := lab.Piece(silent, oracle.Curve, 1, Exact); err != nil ||
		!reflect.DeepEqual(again.Solvers[2].Var, exact.Solvers[2].Var) {
		t.Errorf("the stored piece differs: %v", err)
	}
	if _, err := lab.Retrain(t.Context(), oracle.Curve, 1); err == nil || !strings.Contains(err.Error(), "no stored network") {
		t.Errorf("retraining a missing network gave %v", err)
	}
	if b.Label() != "smoke, dropout reading (changed)" || Smoke().Label() != "smoke, log-noise reading" {
		t.Errorf("the labels are %q and %q", b.Label(), Smoke().Label())
	}
}

// BenchmarkExactDecomposition is both chains' exact paths and their decompositions, for three solvers
// at 128 inputs, on a shipped network.
func BenchmarkExactDecomposition(b *testing.B) {
	ctx, lab := shippedLab(b)
	lab = lab.Under(Dropout)
	run, err := lab.Run(ctx, oracle.CubicStep, 1)
	if err != nil {
		b.Fatal(err)
	}
	p, _ := lab.Problem(run, run.Task.Inputs(128))
	for b.Loop() {
		learned, err := chain.Exact(b.Context(), p, chain.Quadrature{})
		if err != nil {
			b.Fatal(err)
		}
		exact, err := chain.Exact(b.Context(), p.With(run.Task.Score(run.Data.YScale)), chain.Quadrature{})
		for s := 0; s < len(exact) && err == nil; s++ {
			_, err = mechanism.DecomposeAll(learned[s].Paths, exact[s].Paths)
		}
		if err != nil {
			b.Fatal(err)
		}
	}
}
