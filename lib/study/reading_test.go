package study

import (
	"math"
	"reflect"
	"testing"

	"github.com/varpath/varpath/lib/chain"
	"github.com/varpath/varpath/lib/dataset"
	"github.com/varpath/varpath/lib/oracle"
	"github.com/varpath/varpath/lib/ou"
	"github.com/varpath/varpath/lib/scorenet"
	"github.com/varpath/varpath/lib/solver"
)

func TestReadingsAreValidAndDistinct(t *testing.T) {
	for i, r := range Readings() {
		b := Standard().Under(r)
		if _, err := b.Grid(); err != nil || b.Network.Validate() != nil || must(ReadingNamed(r.Name)) != r {
			t.Errorf("%s is not valid, or is not found by its name: %v", r.Name, err)
		}
		for _, earlier := range Readings()[:i] {
			if earlier.Name = r.Name; earlier == r {
				t.Errorf("%s repeats an earlier reading", r.Name)
			}
		}
	}
	if len(Literal.Departures()) != 0 || len(LogNoise.Departures()) != 1 {
		t.Errorf("the departures are %q and %q", Literal.Departures(), LogNoise.Departures())
	}
	want := scorenet.PaperXsinx()
	want.TimeLaw, want.DropoutAt = scorenet.EvenInLogNoise, scorenet.AfterLast
	if got := Paper().Under(LogNoise).XsinxNetwork; got != want {
		t.Errorf("the paper's budget has the recipe %+v", got)
	}
}

func TestAReadingIsSelectedByAnOptionOrAVariable(t *testing.T) {
	t.Setenv("VARPATH_READING", "")
	t.Setenv("VARPATH_BUDGET", "")
	if !reflect.DeepEqual(must(Open()).Budget, Standard()) {
		t.Error("a lab does not start with the dropout reading")
	}
	t.Setenv("VARPATH_READING", "literal")
	if must(Open()).Budget.Reading != "literal" || must(Options{Reading: "log-noise"}.Open()).Budget.Reading != "log-noise" {
		t.Error("the variable should select a reading, and the option override it")
	}
}

func TestFixedSplitsAreSharedByRunsAndNotByTasks(t *testing.T) {
	b := Smoke().Under(LogNoise)
	share := func(task oracle.Task, run int) float64 {
		return (must(b.Data(task, run)).Train.X[0][0] - task.Min) / (task.Max - task.Min)
	}
	if share(oracle.Sine, 1) != share(oracle.Sine, 2) || math.Abs(share(oracle.Sine, 1)-share(oracle.Curve, 1)) < 1e-9 {
		t.Error("runs should have the same data, and tasks different streams")
	}
	seeds := map[uint64]bool{}
	for b.Seed = range uint64(2) {
		for _, task := range oracle.PaperTasks() {
			seeds[b.Recipe(task, 1).Seed], seeds[b.Recipe(task, 2).Seed] = true, true
		}
	}
	if len(seeds) != 16 {
		t.Errorf("16 networks have %d seeds", len(seeds))
	}
}

func TestClippedMovesAndTheSplicedScore(t *testing.T) {
	ctx, grid, ys := t.Context(), ou.Grid{0.5, 1, 3}, []float64{-9, 0.1, 9}
	unit := oracle.Task{Name: "unit", Max: 1, Law: func(float64) oracle.Law { return oracle.Normal(0, 1) }}
	at := func(score ou.Score) [][]float64 {
		return must(chain.Evaluate(ctx, score, dataset.Rows(0.5), grid, ys)).Score[0]
	}
	for k, bound := range []float64{2, 2, 0.5} {
		if got := at(clipMoves(unit.Score(dataset.Identity(1)), grid,
			1))[k]; math.Abs(got[0]-bound)+math.Abs(got[1]+0.1)+math.Abs(got[2]+bound) > 1e-9 {
			t.Errorf("at t = %g the clipped score is %v, want it within ±%g", grid[k], got, bound)
		}
	}
	run := must(tinyLab(t).Run(ctx, oracle.Sine, 1))
	learned, truth, spliced := at(run.Network.Score()), at(oracle.Sine.Score(run.Data.YScale)), at(run.OracleAbove(1))
	for k, want := range [][]float64{learned[0], learned[1], truth[2]} {
		if math.Abs(spliced[k][1]-want[1]) > 1e-6 || math.Abs(learned[k][1]-truth[k][1]) < 1e-3 {
			t.Errorf("at t = %g the spliced score is %g, the learned %g and the true %g", grid[k], spliced[k][1], learned[k][1],
				truth[k][1])
		}
	}
}

// The search judges by closed forms, so they must foretell what the protocol reports.
func TestAnAuditionForetellsTheSampledProtocol(t *testing.T) {
	lab := scratchLab(t)
	lab.Budget.Sizes.Test, lab.Budget.Samples, lab.Budget.PathInputs, lab.Budget.Baselines = 2_000, 20, 48, nil
	lab.Budget.Solvers = []solver.Solver{solver.EM, solver.PFODE}
	settings := auditionSettings{must(lab.Budget.Chains()), lab.Budget.draws(), 1}
	a := must(audition.On(t.Context(), lab, lab.Budget.Subject(oracle.Curve, 1), settings))
	for s, f := range must(lab.Piece(t.Context(), oracle.Curve, 1, Sampled)).Solvers {
		if math.Abs(a.RMSE[s]/f.Scores.RMSE-1) > 0.06 || math.Abs(a.QICE[s]-f.Scores.CoverageQICE) > 0.025 ||
			math.Abs(a.VarMSE[s]/f.Accounting.Learned-1) > 0.3 {
			t.Errorf("%s: foretold %+v, measured %+v and %g", f.Solver, a, f.Scores, f.Accounting.Learned)
		}
	}
}

func TestChooseOrdersByValidationLoss(t *testing.T) {
	lab := scratchLab(t)
	data, trained, untrained := must(lab.Budget.Data(oracle.Sine, 1)), lab.Budget.Network, lab.Budget.Network.WithSteps(1)
	if best := must(lab.Choose(t.Context(), data, untrained, trained))[0]; best.Recipe != trained {
		t.Errorf("it chose %+v", best.Recipe)
	}
	untrained.TimeLaw = scorenet.EvenInLogNoise
	if _, err := lab.Choose(t.Context(), data, untrained, trained); err == nil {
		t.Error("it compared the losses of two objectives")
	}
}
