package figure

import (
	"context"
	"fmt"

	"github.com/varpath/varpath/lib/chart"
	"github.com/varpath/varpath/lib/oracle"
	"github.com/varpath/varpath/lib/process"
	"github.com/varpath/varpath/lib/scorenet"
	"github.com/varpath/varpath/lib/study"
)

// The samplers and processes that people use outside the paper.
var (
	Samplers = Figure{Name: "samplers", Draw: drawSamplers,
		Caption: "Variance error against network evaluations for each sampler, on EDM's process and grid."}
	SamplerValues = Table{Name: "sampler-values", Caption: "The same in numbers, with the spread over tasks.",
		Draw: func(ctx context.Context, lab *study.Lab) (chart.Table, error) {
			return costTable(samplerScores(lab.Budget), func(v study.Variant) ([][]study.Cost, error) { return samplerCosts(ctx, lab, v) })
		}}
	Processes = Table{Name: "processes", Draw: drawProcesses, Caption: "The small network with dropout and the noise head, trained " +
		"at the times that each process trains at: each solver's variance over the true one, over all tasks and runs."}
)

func samplerScores(b study.Budget) []study.Variant {
	return []study.Variant{{Name: "oracle"}, contrast(b)[1], contrast(b)[0]}
}

func samplerCosts(ctx context.Context, lab *study.Lab, score study.Variant) ([][]study.Cost, error) {
	return gather(ctx, lab.Budget.StudyTasks(), 1, func(ctx context.Context, task oracle.Task, number int) ([]study.Cost, error) {
		return lab.CostsOn(ctx, task, number, score.Recipe, process.VE)
	})
}

func drawSamplers(ctx context.Context, lab *study.Lab) (*chart.Figure, error) {
	var panels []*chart.Figure
	for _, score := range samplerScores(lab.Budget) {
		runs, err := samplerCosts(ctx, lab, score)
		if err != nil {
			return nil, err
		}
		panels = append(panels, costPanel("Score: "+score.Name, runs))
	}
	return chart.Grid(3, panels...).LogX().LogY().Size(10, 4.6).Note("Means over run 1 of each task. The panels' axes differ. " +
		"By quadrature, but a sampler with both noise and a past is sampled."), nil
}

func drawProcesses(ctx context.Context, lab *study.Lab) (chart.Table, error) {
	b := lab.Budget
	table := chart.Table{Title: fmt.Sprintf("Training under each process, over %d runs of each task", b.SideRuns()),
		Header: andSD([]string{"process"}, ratioColumns(b)...)}
	for _, on := range []struct {
		name  string
		times scorenet.TimeLaw
	}{{"OU", scorenet.EvenInTime}, {"VP", scorenet.EvenInVPTime}, {"cosine", scorenet.EvenInAngle}, {"flow", scorenet.EvenInFlowTime},
		{"VE, as in EDM", scorenet.LogNormal}} {
		recipe := b.Ablation
		recipe.Objective = scorenet.Objective{Head: process.Noise, Times: on.times}
		runs, err := gather(ctx, b.StudyTasks(), b.SideRuns(), func(ctx context.Context, task oracle.Task, number int) ([]float64, error) {
			return lab.Ratios(ctx, task, number, recipe)
		})
		if err != nil {
			return chart.Table{}, err
		}
		table.Rows = append(table.Rows, append([]any{on.name}, ratioCells(runs)...))
	}
	return table, nil
}
