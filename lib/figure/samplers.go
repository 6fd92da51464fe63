package figure

import (
	"context"
	"fmt"

	"github.com/varpath/varpath/internal/collect"
	"github.com/varpath/varpath/lib/chain"
	"github.com/varpath/varpath/lib/chart"
	"github.com/varpath/varpath/lib/process"
	"github.com/varpath/varpath/lib/scorenet"
	"github.com/varpath/varpath/lib/solver"
	"github.com/varpath/varpath/lib/study"
)

// The samplers and processes that people use outside the paper.
var (
	Samplers = Figure{Name: "samplers", Draw: drawSamplers,
		Caption: "Variance error against network evaluations for each sampler, on EDM's process and grid."}
	samplerValues = Table{Name: "sampler-values", Caption: "The same in numbers, with the spread over tasks.",
		Draw: func(ctx context.Context, lab *study.Lab) (chart.Table, error) {
			return costTable(samplerScores(lab.Budget), func(v study.Variant) ([][]cost, error) { return samplerCosts(ctx, lab, v) })
		}}
	Processes = Table{Name: "processes", Draw: drawProcesses, Caption: "The small network with dropout and the noise head, trained " +
		"at the times that each process trains at: each solver's variance over the true one, over all tasks and runs."}
)

func samplerScores(b study.Budget) []study.Variant {
	return []study.Variant{{Name: "oracle"}, contrast(b)[1], contrast(b)[0]}
}

// samplerCosts runs the samplers on VE's grids and from its start, with up to two evaluations for each step of the budget's grid.
// The grids end at the budget's δ, below which no network is trained.
func samplerCosts(ctx context.Context, lab *study.Lab, score study.Variant) ([][]cost, error) {
	b := lab.Budget
	chains, err := b.CalibratedChains()
	if err != nil {
		return nil, err
	}
	if len(b.Solvers) == 0 {
		on := process.VE
		chains.Solvers = []solver.Solver{solver.Euler(on), solver.Heun(on), solver.Midpoint(on), solver.LMS(on), solver.DPMPP2M, solver.UniPC,
			solver.EulerAncestral(on), solver.DPMPP2MSDE, solver.Churn(on, 4), solver.DPM2}
	}
	to, _, err := process.VE.FromOU(chains.Grid[0])
	if err != nil {
		return nil, err
	}
	var settings costSettings
	limit := max(minEvaluations, chains.Grid.Steps())
	for steps := 8; steps <= limit; steps *= 2 {
		p, err := chain.Problem{Inputs: make([][]float64, chains.Inputs)}.On(process.VE, process.Schedule{To: to}, steps)
		if err != nil {
			return nil, err
		}
		chains.Grid = p.Grid
		settings.Start = p.Start
		if err := settings.add(chains, limit); err != nil {
			return nil, err
		}
	}
	return runsOf(ctx, lab, costs, settings, score.Recipe, 1, b.StudyTasks()...)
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
	table := chart.Table{Title: fmt.Sprintf("Training under each process, over %d runs of each task", collect.SideRuns(b)),
		Header: collect.Header([]string{"process"}, ratioColumns(b)...)}
	for _, on := range []struct {
		name  string
		times scorenet.TimeLaw
	}{{"OU", scorenet.EvenInTime}, {"VP", scorenet.EvenInVPTime}, {"cosine", scorenet.EvenInAngle}, {"flow", scorenet.EvenInFlowTime},
		{"VE, as in EDM", scorenet.LogNormal}} {
		recipe := b.Ablation
		recipe.Objective = scorenet.Objective{Head: process.Noise, Times: on.times}
		runs, err := ratiosOf(ctx, lab, recipe, b.StudyTasks()...)
		if err != nil {
			return chart.Table{}, err
		}
		table.Rows = append(table.Rows, append([]any{on.name}, ratioCells(b, runs)...))
	}
	return table, nil
}
