package figure

import (
	"context"
	"fmt"
	"math"

	"github.com/varpath/varpath/internal/collect"
	"github.com/varpath/varpath/internal/overall"
	"github.com/varpath/varpath/lib/chain"
	"github.com/varpath/varpath/lib/chart"
	"github.com/varpath/varpath/lib/oracle"
	"github.com/varpath/varpath/lib/process"
	"github.com/varpath/varpath/lib/scorenet"
	"github.com/varpath/varpath/lib/study"
)

// What the network's head has to do with the distortion.
var (
	Heads = Figure{Name: "heads", Draw: drawHeads, Caption: "One small network trained with each head, under the two conditions " +
		"that distort the paper's. Only the head differs within a panel."}
	headValues = Table{Name: "head-values", Draw: drawHeadValues,
		Caption: "The same in numbers: each solver's variance over the true one, as a geometric mean over inputs."}
)

var heads = []process.Head{process.Noise, process.Denoiser, process.V, process.Velocity, process.EDM}

type ratioSettings struct {
	Chains  study.Chains
	Samples int
}

// ratios gives each solver's variance over the true one, as a geometric mean over inputs.
// It samples, because quadrature would refuse the roughest networks.
var ratios = study.Experiment[ratioSettings, []float64]{Name: "ratios", Version: 1, Apart: true, Measure: measureRatios}

func measureRatios(ctx context.Context, s ratioSettings, run study.Run) (means []float64, _ error) {
	p := s.Chains.Problem(run, run.Network.Score())
	results, err := chain.Sample(ctx, p, chain.Sampling{Samples: s.Samples, Seed: run.Seed})
	for _, result := range results {
		logMean := 0.0
		for _, excess := range truthOf(run).RelativeErrors(p.Inputs, result.Vars()) {
			logMean += math.Log1p(excess) / float64(len(p.Inputs))
		}
		means = append(means, math.Exp(logMean))
	}
	return means, err
}

// ratiosOf measures a few runs of some tasks, with twenty times the budget's samples.
func ratiosOf(ctx context.Context, lab *study.Lab, recipe scorenet.Recipe, tasks ...oracle.Task) ([][]float64, error) {
	b := lab.Budget
	chains, err := b.ChainsFor(recipe)
	if err != nil {
		return nil, err
	}
	return runsOf(ctx, lab, ratios, ratioSettings{chains, 20 * b.Samples}, recipe, collect.SideRuns(b), tasks...)
}

// headConditions are the small network with dropout and even times, and without dropout at times even in log ϑ.
// Neither weights its loss.
func headConditions(b study.Budget) []study.Variant {
	dropout := b.Ablation
	dropout.Objective.Weight = scorenet.Weight{}
	logNoise := dropout
	logNoise.Dropout = 0
	logNoise.Objective.Times = scorenet.EvenInLogNoise
	return []study.Variant{{Name: "dropout", Recipe: dropout}, {Name: "times even in log ϑ", Recipe: logNoise}}
}

func headRatios(ctx context.Context, lab *study.Lab, recipe scorenet.Recipe, head process.Head, task oracle.Task) ([][]float64, error) {
	recipe.Objective.Head = head
	return ratiosOf(ctx, lab, recipe, task)
}

func ratioColumns(b study.Budget) []string {
	columns := collect.Each(b.StudySolvers(), column)
	sde, ode := sdeAndODE(b.StudySolvers())
	return append(columns, columns[ode]+"_over_"+columns[sde])
}

func ratioCells(b study.Budget, runs [][]float64) []any {
	sde, ode := sdeAndODE(b.StudySolvers())
	return collect.Cells(runs, func(ratios []float64) []float64 { return append(ratios, ratios[ode]/ratios[sde]) })
}

func drawHeads(ctx context.Context, lab *study.Lab) (*chart.Figure, error) {
	b := lab.Budget
	first, last := sdeAndODE(b.StudySolvers())
	sde, ode := b.StudySolvers()[first].Name, b.StudySolvers()[last].Name
	var adds, keeps []*chart.Figure
	for _, condition := range headConditions(b) {
		added := chart.New("With "+condition.Name, "", ode+"'s variance ÷ "+sde+"'s")
		kept := chart.New("", "head", sde+"'s variance ÷ the truth")
		ctx, eachTask := overall.Each(ctx, overall.Tasks, b.StudyTasks())
		for _, task := range eachTask {
			var over, own []float64
			for _, head := range heads {
				runs, err := headRatios(ctx, lab, condition.Recipe, head, task)
				if err != nil {
					return nil, err
				}
				over = append(over, collect.Spread(runs, func(ratios []float64) float64 { return ratios[last] / ratios[first] }).Mean)
				own = append(own, collect.Spread(runs, func(ratios []float64) float64 { return ratios[first] }).Mean)
			}
			names := collect.Each(heads, func(h process.Head) string { return string(h) })
			added.Bars(task.Name, names, over)
			kept.Bars(task.Name, names, own)
		}
		adds = append(adds, added)
		keeps = append(keeps, kept)
	}
	return chart.Grid(2, append(adds, keeps...)...).HLine("", 1).ShareY().Letters().Note(fmt.Sprintf(
		"Geometric means over inputs, averaged over %d runs; head-values has their spread. Width %d, %d updates, an unweighted loss.",
		collect.SideRuns(b), b.Ablation.Width, b.Ablation.Steps)), nil
}

func drawHeadValues(ctx context.Context, lab *study.Lab) (chart.Table, error) {
	b := lab.Budget
	table := chart.Table{Title: fmt.Sprintf("The heads, over %d runs", collect.SideRuns(b)),
		Header: collect.Header([]string{"condition", "head", "dataset"}, ratioColumns(b)...)}
	for _, condition := range headConditions(b) {
		for _, head := range heads {
			for _, task := range b.StudyTasks() {
				runs, err := headRatios(ctx, lab, condition.Recipe, head, task)
				if err != nil {
					return chart.Table{}, err
				}
				table.Rows = append(table.Rows, append([]any{condition.Name, string(head), task.Name}, ratioCells(b, runs)...))
			}
		}
	}
	return table, nil
}
