package figure

import (
	"context"
	"fmt"
	"slices"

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

// samplerCosts runs each sampler on its own process's grids and from its start, or on VE's if it has no process.
// It takes up to one evaluation for each step of the calibrated grid. The grids end at the budget's δ,
// below which no network is trained.
func samplerCosts(ctx context.Context, lab *study.Lab, score study.Variant) ([][]cost, error) {
	b := lab.Budget
	chains, err := b.CalibratedChains()
	if err != nil {
		return nil, err
	}
	if len(b.Solvers) == 0 {
		on := process.VE
		chains.Solvers = []solver.Solver{solver.Euler(on), solver.Heun(on), solver.Midpoint(on), solver.LMS(on),
			solver.DPMPP2M, solver.UniPC, solver.EulerAncestral(on), solver.DPMPP2MSDE, solver.Churn(on, 4), solver.DPM2}
	}
	var settings costSettings
	limit := max(minEvaluations, chains.Grid.Steps())
	for _, group := range byProcess(chains.Solvers) {
		on := processOf(group[0])
		to, _, err := on.FromOU(chains.Grid[0])
		if err != nil {
			return nil, err
		}
		for steps := 8; steps <= limit; steps *= 2 {
			p, err := chain.Problem{Inputs: make([][]float64, chains.Inputs)}.On(on, process.Schedule{To: to}, steps)
			if err != nil {
				return nil, err
			}
			own := chains
			own.Solvers, own.Grid = group, p.Grid
			if err := settings.add(own, p.Start, limit); err != nil {
				return nil, err
			}
		}
	}
	return runsOf(ctx, lab, costs, settings, score.Recipe, 1, b.StudyTasks()...)
}

func processOf(s solver.Solver) process.Process {
	if s.Process.Alpha == nil {
		return process.VE
	}
	return s.Process
}

// byProcess groups solvers by their process. One that is not on VE says so in its name.
func byProcess(solvers []solver.Solver) (groups [][]solver.Solver) {
	for _, s := range solvers {
		name := processOf(s).Name
		if name != process.VE.Name {
			s.Name += " on " + name
		}
		i := slices.IndexFunc(groups, func(group []solver.Solver) bool { return processOf(group[0]).Name == name })
		if i < 0 {
			i = len(groups)
			groups = append(groups, nil)
		}
		groups[i] = append(groups[i], s)
	}
	return groups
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
		"A sampler runs on VE's grid unless its name gives another process. " +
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
