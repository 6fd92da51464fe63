package figure

import (
	"context"
	"fmt"

	"github.com/varpath/varpath/internal/collect"
	"github.com/varpath/varpath/internal/overall"
	"github.com/varpath/varpath/lib/chart"
	"github.com/varpath/varpath/lib/oracle"
	"github.com/varpath/varpath/lib/study"
)

// Laws that are not Gaussian.
var (
	Shapes = Figure{Name: "shapes", Draw: drawShapes,
		Caption: "Predicted and true densities on the mixture tasks at one input, on a linear and a logarithmic scale."}
	ShapeErrors = Table{Name: "shape-errors", Draw: drawShapeErrors,
		Caption: "The calibrated recipe and DeepHetero on the mixture tasks, averaged over inputs. Wasserstein distances are in " +
			"the data's units. The last columns are the true masses outside the predicted 99% and 99.9% intervals, which " +
			"should be 0.01 and 0.001."}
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
		Title: fmt.Sprintf("Errors of shape, over %d runs", collect.SideRuns(lab.Budget)),
		Header: collect.Header([]string{"dataset", "model"}, "var_error", "total_variation", "wasserstein", "mode_weight", "outside_99",
			"outside_999"),
	}
	ctx, eachTask := overall.Each(ctx, overall.Tasks, tasksOr(lab.Budget, oracle.MixtureTasks()))
	for _, task := range eachTask {
		runs, err := collect.Runs(ctx, []oracle.Task{task}, collect.SideRuns(lab.Budget),
			func(ctx context.Context, task oracle.Task, n int) ([]study.ShapeFit, error) {
				return lab.Shapes(ctx, task, n)
			})
		if err != nil {
			return chart.Table{}, err
		}
		for m, fit := range runs[0] {
			table.Rows = append(table.Rows, append([]any{task.Name, fit.Model}, collect.Cells(runs, func(run []study.ShapeFit) []float64 {
				s := run[m].Mean
				return []float64{s.VarError, s.TotalVariation, s.Wasserstein, s.ModeWeight, s.Outside99, s.Outside999}
			})...))
		}
	}
	return table, nil
}
