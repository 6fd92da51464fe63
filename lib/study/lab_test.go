package study

import (
	"context"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/gomlx/gomlx/pkg/core/graph"

	"github.com/varpath/varpath/lib/chain"
	"github.com/varpath/varpath/lib/dataset"
	"github.com/varpath/varpath/lib/mechanism"
	"github.com/varpath/varpath/lib/oracle"
	"github.com/varpath/varpath/lib/ou"
	"github.com/varpath/varpath/lib/progress"
	"github.com/varpath/varpath/lib/solver"
)

func TestKeysFollowWhatIsComputed(t *testing.T) {
	grid, _ := ou.Schedule{}.Grid(8)
	key := func(change func(*oracle.Task, *chain.Problem)) string {
		task := oracle.Sine
		p := chain.Problem{Score: task.Score(dataset.Identity(1)), Solvers: []solver.Solver{solver.EM}, Grid: grid, Inputs: task.Inputs(3)}
		change(&task, &p)
		key, err := resultKey("test", []any{task, p})
		if err != nil {
			t.Fatal(err)
		}
		return key.Hash
	}
	base := key(func(*oracle.Task, *chain.Problem) {})
	rewritten := key(func(_ *oracle.Task, p *chain.Problem) {
		p.Solvers[0].Step = func(s solver.Field, t, next, y float64) float64 { return (1+(t-next)/2)*y + (t-next)*s(t, y) }
	})
	if rewritten != base {
		t.Error("the same step, written another way, has another key")
	}
	// No edit changes a name.
	for what, change := range map[string]func(*oracle.Task, *chain.Problem){
		"a stretch of the law": func(task *oracle.Task, _ *chain.Problem) {
			task.Law = func(x float64) oracle.Law {
				if x > 0.7 && x < 0.71 {
					return oracle.Normal(0, 1)
				}
				return oracle.Sine.Law(x)
			}
		},
		"the noise": func(_ *oracle.Task, p *chain.Problem) { p.Solvers[0].Noise = solver.ExpInt.Noise },
		"the step":  func(_ *oracle.Task, p *chain.Problem) { p.Solvers[0].Step = solver.ExpInt.Step },
		"an input":  func(_ *oracle.Task, p *chain.Problem) { p.Inputs[1][0] += 1e-4 },
		"the score": func(_ *oracle.Task, p *chain.Problem) {
			p.Score = p.Score.Plus(func(_, y *graph.Node) *graph.Node { return graph.MulScalar(graph.Sin(y), 1e-3) })
		},
	} {
		if key(change) == base {
			t.Errorf("changing %s left the key as it was", what)
		}
	}
}

// shippedLab returns the standard lab with an empty store, and a context that fails the test if work starts.
func shippedLab(t testing.TB) (context.Context, *Lab) {
	t.Helper()
	lab, err := Options{Budget: "standard", Store: t.TempDir(), Pretrained: filepath.Join(Checkout(), "notebooks", "pretrained")}.Open()
	if err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	return progress.With(ctx, func(e progress.Event) {
		t.Errorf("something is not shipped, or does not open: %+v", e)
		cancel()
	}), lab
}

// This also pins the keys: the shipped entries were written by an earlier build.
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
			for _, rmse := range []float64{o.Solvers[0].Scores.RMSE, o.Solvers[1].Scores.RMSE, o.Baselines[0].Scores.RMSE, o.Baselines[1].Scores.RMSE} {
				if math.Abs(rmse/o.Truth.RMSE-1) > 0.02 {
					t.Errorf("%s, run %d: an RMSE is %g, and the true mean's %g", o.Task, o.Run, rmse, o.Truth.RMSE)
				}
			}
		}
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
		if v, want := run.Data.YScale.RestoreVar(result.Vars()), shipped.Solvers[s].Var; math.Abs(v[0]/want[5]-1) > 2e-3 || math.Abs(v[1]/want[100]-1) > 2e-3 {
			t.Errorf("%s now gives %v, but %g and %g are shipped: raise resultVersion", result.Solver, v, want[5], want[100])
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
	if again, err := lab.Piece(silent, oracle.Curve, 1, Exact); err != nil || !reflect.DeepEqual(again.Solvers[2].Var, exact.Solvers[2].Var) {
		t.Errorf("the stored piece differs: %v", err)
	}
	if _, err := lab.Retrain(t.Context(), oracle.Curve, 1); err == nil || !strings.Contains(err.Error(), "no stored network") {
		t.Errorf("retraining a missing network gave %v", err)
	}
	if b.Label() != "smoke (changed)" || Smoke().Label() != "smoke" {
		t.Errorf("the labels are %q and %q", b.Label(), Smoke().Label())
	}
}

// BenchmarkExactDecomposition is both chains' exact paths and their decompositions, for three solvers
// at 128 inputs, on a shipped network.
func BenchmarkExactDecomposition(b *testing.B) {
	ctx, lab := shippedLab(b)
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
