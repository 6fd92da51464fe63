package study

import (
	"math"
	"reflect"
	"slices"
	"testing"

	"github.com/varpath/varpath/internal/measure"
	"github.com/varpath/varpath/lib/chain"
	"github.com/varpath/varpath/lib/dataset"
	"github.com/varpath/varpath/lib/oracle"
	"github.com/varpath/varpath/lib/ou"
	"github.com/varpath/varpath/lib/process"
	"github.com/varpath/varpath/lib/scorenet"
	"github.com/varpath/varpath/lib/solver"
)

func TestReadingsAreValidAndDistinct(t *testing.T) {
	var earlier []Budget
	for _, r := range append(Readings(), SNR, SNRControl) {
		b := Standard().Under(r)
		if _, err := b.Grid(); err != nil || b.Network.Validate() != nil || must(ReadingNamed(r.Name)).Name != r.Name {
			t.Errorf("%s is not valid, or is not found by its name: %v", r.Name, err)
		}
		b.Reading = ""
		if slices.ContainsFunc(earlier, func(other Budget) bool { return reflect.DeepEqual(other, b) }) {
			t.Errorf("%s repeats an earlier reading", r.Name)
		}
		earlier = append(earlier, b)
	}
	want := scorenet.PaperXsinx()
	want.Objective.Times, want.DropoutAt = scorenet.EvenInLogNoise, scorenet.AfterLast
	if got := Paper().Under(SNR).Under(LogNoise).XsinxNetwork; got != want {
		t.Errorf("the paper's budget has the recipe %+v", got)
	}
}

// The formulas are the manual's. scorenet's own test holds a batch to TrainingTime and Weight.At.
func TestEachShippedRecipeDrawsTheTimesAndWeightsThatTheManualSays(t *testing.T) {
	variance := func(t float64) float64 { return 1 - math.Exp(-t) }
	time := func(t float64) float64 { return t }
	logNoise := func(t float64) float64 { return math.Log(variance(t)) }
	angle := func(t float64) float64 { return math.Acos(math.Exp(-t / 2)) }
	onScore := func(gamma float64) func(float64) float64 {
		return func(t float64) float64 { return math.Pow(variance(t), gamma) / variance(t) }
	}
	snr := func(gamma float64) func(float64) float64 {
		return func(t float64) float64 { return math.Pow(math.Exp(-t)/variance(t), gamma) }
	}
	for name, c := range map[string]struct {
		recipe         scorenet.Recipe
		head           process.Head
		horizon        float64
		evenIn, weight func(float64) float64
	}{
		"log-noise":        {Standard().Network, process.MinusNoise, 10, logNoise, onScore(0.7617)},
		"log-noise, Xsinx": {Standard().XsinxNetwork, process.MinusNoise, 10, logNoise, onScore(0.7617)},
		"long, Xsinx":      {Paper().XsinxNetwork, process.MinusNoise, 10, logNoise, onScore(0.8174)},
		"dropout":          {Standard().Under(Dropout).Network, process.MinusNoise, 10, time, onScore(0.7617)},
		"literal":          {Standard().Under(Literal).Network, process.MinusNoise, 10, time, onScore(0.7617)},
		"ablation":         {Standard().Ablation, process.MinusNoise, 10, time, onScore(0.7617)},
		"snr":              {Paper().Under(SNR).Network, process.MinusNoise, 20, time, snr(0.7617)},
		"snr, Xsinx":       {Paper().Under(SNR).XsinxNetwork, process.MinusNoise, 20, time, snr(0.8174)},
		"snr-control":      {Paper().Under(SNRControl).Network, process.MinusNoise, 20, time, onScore(0.7617)},
		"calibrated":       {Standard().Calibrated, process.EDM, 10, angle, onScore(1)},
		"calibrated-small": {scorenet.CalibratedSmall(), process.EDM, 10, angle, onScore(1)},
	} {
		for _, u := range []float64{0, 0.2, 0.9, 1} {
			at := c.recipe.TrainingTime(u)
			share := (c.evenIn(at) - c.evenIn(1e-3)) / (c.evenIn(c.horizon) - c.evenIn(1e-3))
			weight := c.recipe.Objective.Weight.At(at)
			if c.recipe.Objective.Head != c.head || !(math.Abs(share-u) < 1e-6) || !(math.Abs(weight/c.weight(at)-1) < 1e-6) {
				t.Errorf("%s: the quantile %g lies at %g, where the weight is %g and not %g", name, u, share, weight, c.weight(at))
			}
		}
	}
}

func TestAReadingIsSelectedByAnOptionOrAVariable(t *testing.T) {
	t.Setenv("VARPATH_READING", "")
	t.Setenv("VARPATH_BUDGET", "")
	if b := must(Open()).Budget; !reflect.DeepEqual(b, Standard()) || b.Reading != "log-noise" {
		t.Error("a lab does not start with the course's reading")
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

func TestClippedMoves(t *testing.T) {
	ctx, grid, ys := t.Context(), ou.Grid{0.5, 1, 3}, []float64{-9, 0.1, 9}
	unit := oracle.Task{Name: "unit", Max: 1, Law: func(float64) oracle.Law { return oracle.Normal(0, 1) }}
	at := func(score ou.Score) [][]float64 {
		return must(chain.Evaluate(ctx, score, dataset.Rows(0.5), grid, ys)).Score[0]
	}
	for k, bound := range []float64{2, 2, 0.5} {
		if got := at(measure.ClipMoves(unit.Score(dataset.Identity(1)), grid,
			1))[k]; math.Abs(got[0]-bound)+math.Abs(got[1]+0.1)+math.Abs(got[2]+bound) > 1e-9 {
			t.Errorf("at t = %g the clipped score is %v, want it within ±%g", grid[k], got, bound)
		}
	}
}

func TestAnInterventionRunsFromTheNetworkToTheTrueScore(t *testing.T) {
	lab := tinyLab(t)
	run := must(lab.Run(t.Context(), oracle.Sine, 1))
	found := must(lab.Intervene(t.Context(), oracle.Sine, 1, math.Inf(1), 0))
	learned, ideal := must(lab.Budget.Chains()).problems(run)
	for i, p := range []chain.Problem{learned, ideal} {
		for s, result := range must(chain.Exact(t.Context(), p, chain.Quadrature{})) {
			want := measure.RootMeanSquare(run.truth().RelativeErrors(p.Inputs, result.Vars()))
			if got := found[s].VarError[i]; !(math.Abs(got/want-1) < 1e-3) {
				t.Errorf("%s on the %s: the error is %g, want %g", result.Solver, p.Score.Label.Name, got, want)
			}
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
	untrained.Objective.Times = scorenet.EvenInLogNoise
	if _, err := lab.Choose(t.Context(), data, untrained, trained); err == nil {
		t.Error("it compared the losses of two objectives")
	}
}
