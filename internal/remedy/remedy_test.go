package remedy_test

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/gomlx/gomlx/pkg/core/graph"

	"github.com/varpath/varpath/internal/remedy"
	"github.com/varpath/varpath/internal/sampler"
	"github.com/varpath/varpath/internal/verdict"
	"github.com/varpath/varpath/lib/chain"
	"github.com/varpath/varpath/lib/dataset"
	"github.com/varpath/varpath/lib/inspect"
	"github.com/varpath/varpath/lib/oracle"
	"github.com/varpath/varpath/lib/ou"
	"github.com/varpath/varpath/lib/solver"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// level is the law N(x/2, 0.25).
func level(x float64) oracle.Law { return oracle.Normal(x/2, 0.5) }

func heldOut(law func(float64) oracle.Law, rows int, seed uint64) inspect.HeldOut {
	data := must(oracle.Task{Min: -1, Max: 1, Law: law}.Draw(oracle.Sizes{Train: rows, Validation: 2, Test: 2}, seed))
	return inspect.HeldOut{Set: data.Train, Scale: dataset.Identity(1)}
}

// model is level's exact score, plus slope·y + shift between the times 7 and 8.
func model(slope, shift float64, steps int, solvers ...solver.Solver) sampler.Sampler {
	score := ou.Score{Dim: 1, Condition: func(x []float64) ([]float64, error) { return x, nil }}
	score.Clock = func(t float64) ([]float64, error) {
		mean, variance := ou.Moments(t, 0.5, 0.25)
		if 7 < t && t < 8 {
			return []float64{mean / variance, slope - 1/variance, shift}, nil
		}
		return []float64{mean / variance, -1 / variance, 0}, nil
	}
	score.Graph = func(q ou.Query) *graph.Node {
		return graph.Add(graph.Add(graph.Mul(q.Clock[0], q.PerRow(q.X)), graph.Mul(q.Clock[1], q.Y)), q.Clock[2])
	}
	regrid := func(steps int) (chain.Problem, error) {
		grid, err := ou.Schedule{}.Grid(steps)
		return chain.Problem{Score: score, Solvers: solvers, Grid: grid}, err
	}
	c := sampler.Chain{Problem: must(regrid(steps))}
	if steps < 10 { // for the others, more steps would be slow and no cure
		c.Regrid = regrid
	}
	return must(c.Sampler())
}

// judge is inspect.Inspect without the curves.
func judge(t *testing.T, s sampler.Sampler, rows inspect.HeldOut, seed uint64) inspect.Inspection {
	samples := inspect.Samples{X: rows.X, Y: rows.Y, Samples: must(s.Sample(t.Context(), rows.X, 200, seed))}
	return inspect.Inspection{Samples: samples, Verdict: must(inspect.Check(t.Context(), samples))}
}

func advise(t *testing.T, s sampler.Sampler, rows inspect.HeldOut) (inspect.Inspection, remedy.Advice) {
	base := judge(t, s, rows, 0)
	return base, must(remedy.ForSampler(t.Context(), s, nil, rows, base, 0))
}

// follow does what a user would: it takes a setting, or loads a file.
func follow(t *testing.T, s sampler.Sampler, advice remedy.Advice, trial remedy.Trial) sampler.Sampler {
	var steps int
	if _, err := fmt.Sscanf(trial.Setting, "--steps %d", &steps); err == nil {
		return must(s.WithSteps(steps))
	}
	for _, variant := range s.Variants() {
		if variant.About().Setting == trial.Setting {
			return variant
		}
	}
	encode := map[string]func() ([]byte, error){
		remedy.RepairFile: advice.Repair.JSON, remedy.RescaleFile: advice.OneNumber.JSON, remedy.RescaleByXFile: advice.ByInput.JSON,
	}
	path := filepath.Join(t.TempDir(), trial.File)
	must(0, os.WriteFile(path, must(encode[trial.File]()), 0o644))
	return must(must(remedy.Load(path)).Apply(s, 1))
}

func TestEveryListedRemedyHoldsOnFreshRows(t *testing.T) {
	uneven := func(x float64) oracle.Law { return oracle.Normal(x/2, 0.5*math.Exp(x/2)) }
	for _, c := range []struct {
		name    string
		sampler sampler.Sampler
		truth   func(float64) oracle.Law
		best    remedy.Kind
	}{
		{"too few steps", model(0, 0, 6, solver.DDIM), level, remedy.Steps},
		{"an error that noise forgets", model(0.4, 0, 48, solver.PFODE, solver.EM), level, remedy.Variant},
		{"too wide", model(0.4, 0, 48, solver.PFODE), level, remedy.OneNumber},
		{"an uneven variance", model(0, 0, 24, solver.PFODE), uneven, remedy.ByInput},
		{"a shift at one time", model(0, 1, 48, solver.PFODE), level, remedy.Repair},
	} {
		t.Run(c.name, func(t *testing.T) {
			base, advice := advise(t, c.sampler, heldOut(c.truth, 2000, 1))
			if len(advice.Remedies) == 0 || advice.Remedies[0].Kind != c.best {
				for _, trial := range advice.Tried {
					t.Log(trial.Name, trial.Gain, trial.Verdict.Strain, trial.Verdict, trial.Failure)
				}
				t.Fatalf("%v The best remedy is not of the kind %q", base.Verdict, c.best)
			}
			fresh := heldOut(c.truth, 3000, 2)
			before := must(verdict.Score(judge(t, c.sampler, fresh, 1).Samples))
			for _, trial := range advice.Remedies {
				found := judge(t, follow(t, c.sampler, advice, trial), fresh, 1)
				after := must(verdict.Score(found.Samples))
				t.Logf("%s: %s, and the CRPS changes by %+.1f%%", trial.Name, found.Verdict.Word, 100*(after.CRPS/before.CRPS-1))
				if !found.Verdict.Sound() || after.CRPS > before.CRPS {
					t.Error(trial.Name, found.Verdict)
				}
			}
		})
	}
}

func TestNothingIsListedThatIsNotSound(t *testing.T) {
	twoModes := func(x float64) oracle.Law {
		return oracle.Mix([]float64{0.5, 0.5}, oracle.Normal(x/2-0.47, 0.17), oracle.Normal(x/2+0.47, 0.17))
	}
	for name, c := range map[string]struct {
		sampler sampler.Sampler
		rows    inspect.HeldOut
	}{
		"a wrong shape":       {model(0, 0, 24, solver.PFODE, solver.EM), heldOut(twoModes, 1500, 1)},
		"too few rows to say": {model(1.5, 0, 48, solver.PFODE, solver.EM), heldOut(level, 100, 1)},
	} {
		base, advice := advise(t, c.sampler, c.rows)
		if base.Verdict.Word != verdict.Faulty || advice.Remedies != nil || len(advice.Tried) < 2 {
			t.Errorf("%s: %v, with %d remedies of %d tried", name, base.Verdict, len(advice.Remedies), len(advice.Tried))
		}
	}
}

func TestARepairThatChangesNothingIsNotTried(t *testing.T) {
	_, advice := advise(t, model(0, 0, 4, solver.DDIM), heldOut(level, 300, 1))
	if advice.Repair.Changed() || slices.ContainsFunc(advice.Tried, func(t remedy.Trial) bool { return t.Kind == remedy.Repair }) {
		t.Errorf("the exact score was repaired: %v", advice.Repair)
	}
}

func TestARemedyThatDivergesIsARow(t *testing.T) {
	wild := solver.Solver{Name: "wild", Step: func(s solver.Field, t, _, y float64) float64 { return 1e6*y + s(t, y) }}
	_, advice := advise(t, model(0, 0, 6, solver.DDIM, wild), heldOut(level, 300, 1))
	if first := advice.Tried[0]; first.Name != "wild" || first.Failure == "" || first.Cures() || len(advice.Tried) < 3 {
		t.Errorf("the first of %d trials is %q, with the failure %q", len(advice.Tried), first.Name, first.Failure)
	}
}

func TestSavedRemediesOpen(t *testing.T) {
	rescaling := must(remedy.Load("testdata/rescale-v1.json")).Rescaling
	if low, high := rescaling[0].At([]float64{-1}, 1), rescaling[0].At([]float64{1}, 1); math.Abs(low-0.3259)+math.Abs(high-1.4592) > 1e-4 {
		t.Errorf("the factors are %g and %g", low, high)
	}
	repair := must(remedy.Load("../../lib/inspect/testdata/v1.json"))
	if s := model(0, 0, 4, solver.DDIM); !repair.Repair.Changed() || repair.Suits(s) {
		t.Errorf("got %+v", repair)
	}
	path := filepath.Join(t.TempDir(), "file.json")
	for cause, text := range map[string]string{
		"newer": `{"varpath_rescale":2}`, "positive factor": `{"varpath_rescale":1,"coordinates":[{"factor":-1}]}`,
		"no repair": `{"verdict":"sound"}`,
	} {
		must(0, os.WriteFile(path, []byte(text), 0o644))
		if _, err := remedy.Load(path); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("got %v, want an error with %q", err, cause)
		}
	}
}
