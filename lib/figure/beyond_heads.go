package figure

import (
	"context"
	"fmt"

	"github.com/varpath/varpath/internal/overall"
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
	HeadValues = Table{Name: "head-values", Draw: drawHeadValues,
		Caption: "The same in numbers: each solver's variance over the true one, as a geometric mean over inputs."}
)

var heads = []process.Head{process.Noise, process.Denoiser, process.V, process.Velocity, process.EDM}

// headConditions are the small network with dropout and even times, and without dropout at times even in log ϑ.
func headConditions(b study.Budget) []study.Variant {
	dropout, logNoise := b.Ablation, b.Ablation
	logNoise.Dropout, logNoise.Objective.Times = 0, scorenet.EvenInLogNoise
	return []study.Variant{{Name: "dropout", Recipe: dropout}, {Name: "times even in log ϑ", Recipe: logNoise}}
}

func headRatios(ctx context.Context, lab *study.Lab, recipe scorenet.Recipe, head process.Head, task oracle.Task) ([][]float64, error) {
	recipe.Objective.Head = head
	return gather(ctx, []oracle.Task{task}, lab.Budget.SideRuns(),
		func(ctx context.Context, task oracle.Task, number int) ([]float64, error) {
			return lab.Ratios(ctx, task, number, recipe)
		})
}

func lastOverFirst(ratios []float64) float64 { return ratios[len(ratios)-1] / ratios[0] }

func ratioColumns(b study.Budget) []string {
	columns := each(b.StudySolvers(), column)
	return append(columns, columns[len(columns)-1]+"_over_"+columns[0])
}

func ratioCells(runs [][]float64) []any {
	return spreads(runs, func(ratios []float64) []float64 { return append(ratios, lastOverFirst(ratios)) })
}

func drawHeads(ctx context.Context, lab *study.Lab) (*chart.Figure, error) {
	b := lab.Budget
	first, last := contrasted(b)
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
				over = append(over, overRuns(runs, lastOverFirst).Mean)
				own = append(own, overRuns(runs, func(ratios []float64) float64 { return ratios[first] }).Mean)
			}
			names := each(heads, func(h process.Head) string { return string(h) })
			added.Bars(task.Name, names, over)
			kept.Bars(task.Name, names, own)
		}
		adds, keeps = append(adds, added), append(keeps, kept)
	}
	return chart.Grid(2, append(adds, keeps...)...).HLine("", 1).ShareY().Letters().Note(fmt.Sprintf(
		"Geometric means over inputs, averaged over %d runs; head-values has their spread. Width %d, %d updates, an unweighted loss.",
		b.SideRuns(), b.Ablation.Width, b.Ablation.Steps)), nil
}

func drawHeadValues(ctx context.Context, lab *study.Lab) (chart.Table, error) {
	b := lab.Budget
	table := chart.Table{Title: fmt.Sprintf("The heads, over %d runs", b.SideRuns()),
		Header: andSD([]string{"condition", "head", "dataset"}, ratioColumns(b)...)}
	for _, condition := range headConditions(b) {
		for _, head := range heads {
			for _, task := range b.StudyTasks() {
				runs, err := headRatios(ctx, lab, condition.Recipe, head, task)
				if err != nil {
					return chart.Table{}, err
				}
				table.Rows = append(table.Rows, append([]any{condition.Name, string(head), task.Name}, ratioCells(runs)...))
			}
		}
	}
	return table, nil
}
