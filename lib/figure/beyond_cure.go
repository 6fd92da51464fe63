package figure

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/varpath/varpath/internal/overall"
	"github.com/varpath/varpath/lib/chart"
	"github.com/varpath/varpath/lib/oracle"
	"github.com/varpath/varpath/lib/solver"
	"github.com/varpath/varpath/lib/study"
)

// The calibrated recipe, and what each solver costs.
var (
	Calibrated = Table{Name: "calibrated", Draw: drawCalibrated,
		Caption: "The calibrated recipe's endpoint variance MSE, by the paper's protocol on the test inputs, in the data's units."}
	CalibratedSpread = Table{Name: "calibrated-spread", Draw: drawCalibratedSpread,
		Caption: "The same means with their spread over runs, the protocol's Monte Carlo floor, and the least MSE that the paper " +
			"reports for any solver (Table 10)."}
	SolverCost = Figure{Name: "solver-cost", Draw: drawSolverCost,
		Caption: "Variance error against network evaluations, for the calibrated recipe and for a small network with dropout. By " +
			"quadrature."}
	SolverCostValues = Table{Name: "solver-cost-values", Draw: drawSolverCostValues,
		Caption: "The same errors in numbers: the mean of |v/σ² − 1| over inputs, for run 1. Here the mean and the spread are " +
			"over the tasks."}
)

func drawCalibrated(ctx context.Context, lab *study.Lab) (chart.Table, error) {
	table, err := drawCalibratedSpread(ctx, lab)
	if err != nil {
		return chart.Table{}, err
	}
	table.Header = table.Header[:3]
	for i, row := range table.Rows {
		table.Rows[i] = row[:3]
	}
	return table, nil
}

func drawCalibratedSpread(ctx context.Context, lab *study.Lab) (chart.Table, error) {
	b := lab.Budget
	grid, err := b.CalibratedGrid()
	if err != nil {
		return chart.Table{}, err
	}
	table := chart.Table{
		Title:  fmt.Sprintf("The calibrated recipe: %d runs, %d × %d samples, K = %d", b.Runs, b.Repetitions, b.Samples, grid.Steps()),
		Header: []string{"dataset", "solver", "var_mse", "var_mse_sd", "worst_run", "floor", "paper_best"},
	}
	ctx, eachTask := overall.Each(ctx, overall.Tasks, b.StudyTasks())
	for _, task := range eachTask {
		runs, err := gather(ctx, []oracle.Task{task}, b.Runs, func(ctx context.Context, task oracle.Task, n int) (study.Cure, error) {
			return lab.Cure(ctx, task, n)
		})
		if err != nil {
			return chart.Table{}, err
		}
		paper := reportedOutcome(task)
		best := min(varMSE(paper, em), varMSE(paper, expInt), varMSE(paper, pfODE))
		floor := overRuns(runs, func(c study.Cure) float64 { return c.Floor }).Mean
		for s, method := range b.StudySolvers() {
			mse := func(c study.Cure) float64 { return c.VarMSE[s] }
			spread := overRuns(runs, mse)
			table.Rows = append(table.Rows,
				[]any{task.Name, method.Name, spread.Mean, spread.SD, slices.Max(each(runs, mse)), floor, cell(best)})
		}
	}
	return table, nil
}

// taskCosts returns the costs of run 1 of a recipe, on each task.
func taskCosts(ctx context.Context, lab *study.Lab, variant study.Variant) ([][]study.Cost, error) {
	solvers := lab.Budget.Solvers
	if len(solvers) == 0 {
		solvers = append(solver.Paper(), solver.DDPM, solver.DDIM, solver.DPM2, solver.Eta(0.5))
	}
	return gather(ctx, lab.Budget.StudyTasks(), 1, func(ctx context.Context, task oracle.Task, number int) ([]study.Cost, error) {
		return lab.Costs(ctx, task, number, variant.Recipe, solvers)
	})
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

func costPanel(title string, runs [][]study.Cost) *chart.Figure {
	var names []string
	evaluations, errs := map[string][]float64{}, map[string][]float64{}
	for i, cost := range runs[0] {
		if errs[cost.Solver] == nil {
			names = append(names, cost.Solver)
		}
		evaluations[cost.Solver] = append(evaluations[cost.Solver], float64(cost.Evaluations))
		errs[cost.Solver] = append(errs[cost.Solver], overRuns(runs, func(c []study.Cost) float64 { return c[i].Error }).Mean)
	}
	panel := chart.New(title, "network evaluations for each sample", "mean |v/σ² − 1|")
	for _, name := range names {
		panel.Marked(name, evaluations[name], errs[name])
	}
	return panel
}

func drawSolverCostValues(ctx context.Context, lab *study.Lab) (chart.Table, error) {
	return costTable(contrast(lab.Budget), func(v study.Variant) ([][]study.Cost, error) { return taskCosts(ctx, lab, v) })
}

func costTable(variants []study.Variant, costsOf func(study.Variant) ([][]study.Cost, error)) (chart.Table, error) {
	table := chart.Table{
		Title:  "Variance error against network evaluations",
		Header: []string{"solver", "steps", "evaluations"},
	}
	for _, variant := range variants {
		runs, err := costsOf(variant)
		if err != nil {
			return chart.Table{}, err
		}
		table.Header = andSD(table.Header, variant.Name)
		for i, cost := range runs[0] {
			if i == len(table.Rows) {
				table.Rows = append(table.Rows, []any{cost.Solver, cost.Steps, cost.Evaluations})
			}
			spread := overRuns(runs, func(c []study.Cost) float64 { return c[i].Error })
			table.Rows[i] = append(table.Rows[i], spread.Mean, spread.SD)
		}
	}
	slices.SortStableFunc(table.Rows, func(a, b []any) int { return cmp.Compare(fmt.Sprint(a[0]), fmt.Sprint(b[0])) })
	return table, nil
}
