package figure

import (
	"context"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/varpath/varpath/internal/collect"
	"github.com/varpath/varpath/internal/measure"
	"github.com/varpath/varpath/lib/chain"
	"github.com/varpath/varpath/lib/chart"
	"github.com/varpath/varpath/lib/oracle"
	"github.com/varpath/varpath/lib/scorenet"
	"github.com/varpath/varpath/lib/solver"
	"github.com/varpath/varpath/lib/study"
)

// What a longer horizon does to a learned score's errors. These items are a part of the prediction's record.
var (
	Horizon = Figure{"horizon", "Each solver's errors against the time T at which sampling starts, for the true score and for " +
		"networks with short and long training. The networks stay as they are, and only T changes. By quadrature.", drawHorizon}
	horizonValues = Table{"horizon-values", "The same in numbers, and for PF-ODE after the long training on every task. " +
		"The errors are root mean squares over inputs, of v/σ² − 1 and of (m − μ)/σ. " +
		"Each has its geometric mean over runs, and its greatest value.", horizonTable}
)

var horizons = []float64{2, 3, 5, 7, 10, 15, 20}

// horizonSolvers leaves EM out on the tasks that the figure does not show: on Cubic-Step-Hetero, its tails are too long for quadrature.
func horizonSolvers(task oracle.Task) []solver.Solver {
	if task.Name == oracle.Sine.Name {
		return []solver.Solver{solver.EM, solver.PFODE}
	}
	return []solver.Solver{solver.PFODE}
}

// startErrors are one solver's errors from one horizon.
type startErrors struct{ Var, Mean float64 }

var startMoments = []struct {
	axis string
	of   func(startErrors) float64
}{
	{"error of the variance, ÷ σ²", func(e startErrors) float64 { return e.Var }},
	{"error of the mean, ÷ σ", func(e startErrors) float64 { return e.Mean }},
}

// fromHorizon gives each solver's errors. A run with no network stands for the true score.
var fromHorizon = study.Experiment[study.Chains, []startErrors]{Name: "horizon", Version: 1, Measure: measureHorizon}

func measureHorizon(ctx context.Context, chains study.Chains, run study.Run) (found []startErrors, _ error) {
	score := run.Task.Score(run.Data.YScale)
	if run.Network != nil {
		score = run.Network.Score()
	}
	p := chains.Problem(run, score)
	results, err := chain.Exact(ctx, p, chain.Quadrature{MomentsOnly: true})
	for _, result := range results {
		found = append(found, startErrors{
			Var:  measure.RootMeanSquare(truthOf(run).RelativeErrors(p.Inputs, result.Vars())),
			Mean: measure.RootMeanSquare(truthOf(run).MeanErrors(p.Inputs, result.Means())),
		})
	}
	return found, err
}

// training is one of the compared scores, with its errors by horizon, run and solver.
type training struct {
	name   string
	budget study.Budget
	runs   int
	errors [][][]startErrors
}

const trueScore = "true score"

// trainings returns the scores to compare on a task. Sine-Hetero also gets two that change one thing about the long training,
// and the course's own.
func trainings(long study.Budget, task oracle.Task) []training {
	all := []training{{name: trueScore, budget: long, runs: 1}, {name: "long training", budget: long, runs: long.Runs}}
	if task.Name != oracle.Sine.Name {
		return all
	}
	short := study.Standard()
	if long.Name == study.Smoke().Name {
		short = long
	}
	return append(all,
		training{name: "short training", budget: short.Under(study.SNR), runs: long.Runs},
		training{name: "long with the weight ϑ^(2γ)", budget: long.Under(study.SNRControl), runs: 1},
		training{name: "the course's networks", budget: short.Under(study.LogNoise), runs: long.Runs})
}

func (t *training) measure(ctx context.Context, lab study.Lab, task oracle.Task) error {
	lab.Budget = t.budget
	lab.Budget.Solvers = horizonSolvers(task)
	lab.Budget.PathInputs = longInputs
	recipe := lab.Budget.Recipe(task, 1)
	trainedTo := recipe.Horizon
	if t.name == trueScore {
		recipe = scorenet.Recipe{}
	}
	for _, horizon := range horizons {
		if horizon > trainedTo {
			break
		}
		lab.Budget.Schedule.Horizon = horizon
		chains, err := lab.Budget.Chains()
		if err != nil {
			return err
		}
		runs, err := runsOf(ctx, &lab, fromHorizon, chains, recipe, t.runs, task)
		if err != nil {
			return err
		}
		t.errors = append(t.errors, runs)
	}
	return nil
}

func overHorizons(ctx context.Context, lab *study.Lab, task oracle.Task) ([]training, error) {
	all := trainings(lab.Budget, task)
	for n := range all {
		if err := all[n].measure(ctx, *lab, task); err != nil {
			return nil, err
		}
	}
	return all, nil
}

func drawHorizon(ctx context.Context, lab *study.Lab) (*chart.Figure, error) {
	all, err := overHorizons(ctx, lab, oracle.Sine)
	if err != nil {
		return nil, err
	}
	var panels []*chart.Figure
	for _, moment := range startMoments {
		for s, method := range horizonSolvers(oracle.Sine) {
			panel := chart.New(method.Name, "horizon T", moment.axis)
			for _, t := range all {
				curve := collect.Each(t.errors, func(runs [][]startErrors) float64 {
					errs := collect.Each(runs, func(run []startErrors) float64 { return moment.of(run[s]) })
					return max(1e-3, stat.GeometricMean(errs, nil))
				})
				if t.name == trueScore {
					panel.Reference(t.name, horizons, curve)
				} else {
					panel.Marked(t.name, horizons[:len(curve)], curve)
				}
			}
			panels = append(panels, panel)
		}
	}
	return chart.Grid(2, panels...).LogY().ShareY().Letters().Title("What a longer horizon does").Note(
		"Root mean squares over inputs, then geometric means over runs. Errors below 0.001 are drawn there. Long training has the " +
			"paper's budget and short training the standard one, both with the objective of snr, up to t = 20. The other weight has " +
			"one run. The course's networks have the standard budget, and were trained up to t = 10."), nil
}

func horizonTable(ctx context.Context, lab *study.Lab) (chart.Table, error) {
	table := chart.Table{Title: "Errors against the horizon", Header: []string{"dataset", "training", "runs", "solver", "horizon",
		"var_error", "var_greatest", "mean_error", "mean_greatest"}}
	for _, task := range lab.Budget.StudyTasks() {
		all, err := overHorizons(ctx, lab, task)
		if err != nil {
			return chart.Table{}, err
		}
		for _, t := range all {
			for s, method := range horizonSolvers(task) {
				for h, runs := range t.errors {
					row := []any{task.Name, t.name, len(runs), method.Name, horizons[h]}
					for _, moment := range startMoments {
						errs := collect.Each(runs, func(run []startErrors) float64 { return moment.of(run[s]) })
						row = append(row, stat.GeometricMean(errs, nil), slices.Max(errs))
					}
					table.Rows = append(table.Rows, row)
				}
			}
		}
	}
	return table, nil
}
