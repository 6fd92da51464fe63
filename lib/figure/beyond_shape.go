package figure

import (
	"context"
	"fmt"

	"github.com/varpath/varpath/internal/overall"
	"github.com/varpath/varpath/lib/chart"
	"github.com/varpath/varpath/lib/oracle"
	"github.com/varpath/varpath/lib/study"
)

// Laws that are not scalar Gaussians.
var (
	Shapes = Figure{Name: "shapes", Draw: drawShapes,
		Caption: "Predicted and true densities on the mixture tasks at one input, on a linear and a logarithmic scale."}
	ShapeErrors = Table{Name: "shape-errors", Draw: drawShapeErrors,
		Caption: "The calibrated recipe and DeepHetero on the mixture tasks, averaged over inputs. Wasserstein distances are in " +
			"the data's units. The last columns are the true masses outside the predicted 99% and 99.9% intervals, which " +
			"should be 0.01 and 0.001."}
	Ellipses = Figure{Name: "ellipses", Draw: drawEllipses,
		Caption: "95% covariance ellipses on a task with two responses, whose correlation changes with x. Each panel has its own scale."}
	CovarianceErrors = Table{Name: "covariance-errors", Draw: drawCovarianceErrors,
		Caption: "Covariance errors on that task, as Frobenius norms relative to the true covariance's. oracle_error is what the " +
			"grid and the samples leave with the true score. The gap between the two chains is followed by its contributions."}
)

func drawShapes(ctx context.Context, lab *study.Lab) (*chart.Figure, error) {
	tasks := tasksOr(lab.Budget, oracle.MixtureTasks())
	panels := make([]*chart.Figure, 2*len(tasks))
	for i, task := range tasks {
		fits, err := lab.Shapes(ctx, task, 1)
		if err != nil {
			return nil, err
		}
		y, truth := fits[0].Y, task.Law(fits[0].X)
		panel := func(title string) *chart.Figure {
			f := chart.New(title, "response y", "density")
			for _, fit := range fits {
				f.Line(fit.Model, fit.Y, fit.Density)
			}
			return f.Curve("truth", truth.Density, y[0], y[len(y)-1])
		}
		panels[i] = panel(fmt.Sprintf("%s, x = %.2g", task.Name, fits[0].X))
		panels[len(tasks)+i] = panel("").LogY().YRange(1e-4, 2)
	}
	return chart.Grid(len(tasks), panels...).Note("Run 1 of the calibrated recipe, by quadrature."), nil
}

func drawShapeErrors(ctx context.Context, lab *study.Lab) (chart.Table, error) {
	table := chart.Table{
		Title: fmt.Sprintf("Errors of shape, over %d runs", lab.Budget.SideRuns()),
		Header: andSD([]string{"dataset", "model"}, "var_error", "total_variation", "wasserstein", "mode_weight", "outside_99",
			"outside_999"),
	}
	ctx, eachTask := overall.Each(ctx, overall.Tasks, tasksOr(lab.Budget, oracle.MixtureTasks()))
	for _, task := range eachTask {
		runs, err := gather(ctx, []oracle.Task{task}, lab.Budget.SideRuns(),
			func(ctx context.Context, task oracle.Task, n int) ([]study.ShapeFit, error) {
				return lab.Shapes(ctx, task, n)
			})
		if err != nil {
			return chart.Table{}, err
		}
		for m, fit := range runs[0] {
			table.Rows = append(table.Rows, append([]any{task.Name, fit.Model}, spreads(runs, func(run []study.ShapeFit) []float64 {
				s := run[m].Mean
				return []float64{s.VarError, s.TotalVariation, s.Wasserstein, s.ModeWeight, s.Outside99, s.Outside999}
			})...))
		}
	}
	return table, nil
}

func drawEllipses(ctx context.Context, lab *study.Lab) (*chart.Figure, error) {
	var panels []*chart.Figure
	for _, variant := range contrast(lab.Budget) {
		fits, err := lab.Covariances(ctx, oracle.Rotating, 1, variant.Recipe)
		if err != nil {
			return nil, err
		}
		for i := 0; i < len(fits[0].X); i += 2 {
			x := fits[0].X[i]
			panel, truth := chart.New(fmt.Sprintf("%s, x = %.2g", variant.Name, x), "response y₁", "response y₂"), oracle.Rotating.Law(x)
			for _, fit := range fits {
				panel.Ellipse(fit.Solver, fit.Mean[i], fit.Cov[i])
			}
			panels = append(panels, panel.Ellipse("truth", truth.Mean(), truth.Cov()))
		}
	}
	return chart.Grid(len(panels)/2, panels...).Note("Run 1 of the small network with dropout, and of the calibrated recipe."), nil
}

func drawCovarianceErrors(ctx context.Context, lab *study.Lab) (chart.Table, error) {
	table := chart.Table{
		Title:  fmt.Sprintf("Covariance errors on %s, run 1", oracle.Rotating.Name),
		Header: []string{"recipe", "solver", "error", "oracle_error", "gap", "transport", "injection", "remainder", "residual"},
	}
	for _, variant := range contrast(lab.Budget) {
		fits, err := lab.Covariances(ctx, oracle.Rotating, 1, variant.Recipe)
		if err != nil {
			return chart.Table{}, err
		}
		for _, f := range fits {
			table.Rows = append(table.Rows,
				[]any{variant.Name, f.Solver, f.Error, f.OracleError, f.Gap, f.Transport, f.Injection, f.Remainder, f.Residual})
		}
	}
	return table, nil
}
