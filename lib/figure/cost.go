package figure

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/varpath/varpath/internal/collect"
	"github.com/varpath/varpath/internal/measure"
	"github.com/varpath/varpath/lib/chain"
	"github.com/varpath/varpath/lib/chart"
	"github.com/varpath/varpath/lib/ou"
	"github.com/varpath/varpath/lib/solver"
	"github.com/varpath/varpath/lib/study"
)

// What each solver costs.
var (
	SolverCost = Figure{Name: "solver-cost", Draw: drawSolverCost,
		Caption: "Variance error against network evaluations, for the calibrated recipe and for a small network with dropout. By " +
			"quadrature."}
	solverCostValues = Table{Name: "solver-cost-values", Draw: drawSolverCostValues,
		Caption: "The same errors in numbers: the mean of |v/σ² − 1| over inputs, for run 1. Here the mean and the spread are " +
			"over the tasks."}
)

// cost is the variance error that a solver leaves for a number of network evaluations.
type cost struct {
	Solver string
	// Evaluations is Steps times the solver's evaluations a step.
	Steps, Evaluations int
	// Error is the mean of |v/σ² − 1| over evenly spaced inputs, by quadrature.
	Error float64
}

// costSettings holds, for each number of steps, the solvers whose evaluations are in range.
type costSettings struct {
	Chains []study.Chains
	// Starts, if it is set, holds the start of each of the Chains.
	Starts [][]chain.Normal
}

// With fewer evaluations than this, ExpInt leaves the score's table.
const minEvaluations = 16

// add takes those of the chains' solvers that need from minEvaluations to limit evaluations on its grid.
func (s *costSettings) add(chains study.Chains, start []chain.Normal, limit int) error {
	var inRange []solver.Solver
	for _, method := range chains.Solvers {
		n, err := evaluations(method, chains.Grid)
		if err != nil {
			return err
		}
		if minEvaluations <= n && n <= limit {
			inRange = append(inRange, method)
		}
	}
	if len(inRange) == 0 {
		return nil
	}
	chains.Solvers = inRange
	s.Chains = append(s.Chains, chains)
	if start != nil {
		s.Starts = append(s.Starts, start)
	}
	return nil
}

func evaluations(method solver.Solver, grid ou.Grid) (int, error) {
	step, err := method.Tableau(grid[1], grid[0])
	return grid.Steps() * len(step.Stages), err
}

// costs uses the true score in a run with no network.
var costs = study.Experiment[costSettings, []cost]{Name: "costs", Version: 1, Measure: measureCosts}

func measureCosts(ctx context.Context, s costSettings, run study.Run) (all []cost, _ error) {
	score := run.Task.Score(run.Data.YScale)
	if run.Network != nil {
		score = run.Network.Score()
	}
	for i, chains := range s.Chains {
		p := chains.Problem(run, score)
		if s.Starts != nil {
			p.Start = s.Starts[i]
		}
		results, err := chain.Exact(ctx, p, chain.Quadrature{MomentsOnly: true})
		if err != nil {
			return nil, fmt.Errorf("with %d steps: %w", p.Grid.Steps(), err)
		}
		for n, result := range results {
			count, _ := evaluations(p.Solvers[n], p.Grid) // the chain has just taken this step
			errs := truthOf(run).RelativeErrors(p.Inputs, result.Vars())
			all = append(all, cost{result.Solver, result.Grid.Steps(), count, measure.MeanAbs(errs)})
		}
	}
	return all, nil
}

// taskCosts runs the solvers on run 1 of each task, with up to four evaluations for each step of the budget's grid.
func taskCosts(ctx context.Context, lab *study.Lab, variant study.Variant) ([][]cost, error) {
	b := lab.Budget
	if len(b.Solvers) == 0 {
		b.Solvers = append(solver.Paper(), solver.DDPM, solver.DDIM, solver.DPM2, solver.Eta(0.5))
	}
	grid, err := b.Grid()
	if err != nil {
		return nil, err
	}
	var settings costSettings
	limit := max(minEvaluations, 4*grid.Steps())
	for b.Steps = 1; b.Steps <= limit; b.Steps *= 2 {
		chains, err := b.ChainsFor(variant.Recipe)
		if err != nil {
			return nil, err
		}
		if err := settings.add(chains, nil, limit); err != nil {
			return nil, err
		}
	}
	return runsOf(ctx, lab, costs, settings, variant.Recipe, 1, b.StudyTasks()...)
}

func drawSolverCost(ctx context.Context, lab *study.Lab) (*chart.Figure, error) {
	var panels []*chart.Figure
	for _, variant := range contrast(lab.Budget) {
		runs, err := taskCosts(ctx, lab, variant)
		if err != nil {
			return nil, err
		}
		panels = append(panels, costPanel("Recipe: "+variant.Name, runs))
	}
	return chart.Grid(2, panels...).LogX().LogY().ShareY().Size(9, 4.2).Note("Means over run 1 of each task."), nil
}

func costPanel(title string, runs [][]cost) *chart.Figure {
	var names []string
	evaluations, errs := map[string][]float64{}, map[string][]float64{}
	for i, c := range runs[0] {
		if errs[c.Solver] == nil {
			names = append(names, c.Solver)
		}
		evaluations[c.Solver] = append(evaluations[c.Solver], float64(c.Evaluations))
		errs[c.Solver] = append(errs[c.Solver], collect.Spread(runs, func(run []cost) float64 { return run[i].Error }).Mean)
	}
	panel := chart.New(title, "network evaluations for each sample", "mean |v/σ² − 1|")
	for _, name := range names {
		panel.Marked(name, evaluations[name], errs[name])
	}
	return panel
}

func drawSolverCostValues(ctx context.Context, lab *study.Lab) (chart.Table, error) {
	return costTable(contrast(lab.Budget), func(v study.Variant) ([][]cost, error) { return taskCosts(ctx, lab, v) })
}

func costTable(variants []study.Variant, costsOf func(study.Variant) ([][]cost, error)) (chart.Table, error) {
	table := chart.Table{
		Title:  "Variance error against network evaluations",
		Header: []string{"solver", "steps", "evaluations"},
	}
	for _, variant := range variants {
		runs, err := costsOf(variant)
		if err != nil {
			return chart.Table{}, err
		}
		table.Header = collect.Header(table.Header, variant.Name)
		for i, c := range runs[0] {
			if i == len(table.Rows) {
				table.Rows = append(table.Rows, []any{c.Solver, c.Steps, c.Evaluations})
			}
			spread := collect.Spread(runs, func(run []cost) float64 { return run[i].Error })
			table.Rows[i] = append(table.Rows[i], spread.Mean, spread.SD)
		}
	}
	slices.SortStableFunc(table.Rows, func(a, b []any) int { return cmp.Compare(fmt.Sprint(a[0]), fmt.Sprint(b[0])) })
	return table, nil
}
