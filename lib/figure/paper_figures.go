package figure

import (
	"context"
	"fmt"
	"strings"

	"gonum.org/v1/gonum/floats"

	"github.com/varpath/varpath/internal/collect"
	"github.com/varpath/varpath/internal/overall"
	"github.com/varpath/varpath/lib/chart"
	"github.com/varpath/varpath/lib/dataset"
	"github.com/varpath/varpath/lib/mechanism"
	"github.com/varpath/varpath/lib/metric"
	"github.com/varpath/varpath/lib/oracle"
	"github.com/varpath/varpath/lib/study"
)

// profileBins is a multiple of three, so that no bin straddles a jump of Cubic-Step-Hetero.
const profileBins = 48

func drawProfiles(ctx context.Context, lab *study.Lab) (*chart.Figure, error) {
	var panels []*chart.Figure
	tasks := lab.Budget.StudyTasks()
	if len(lab.Budget.Tasks) == 0 {
		tasks[2], tasks[3] = tasks[3], tasks[2] // as in the paper
	}
	ctx, eachTask := overall.Each(ctx, overall.Tasks, tasks)
	for _, task := range eachTask {
		runs, err := collect.Runs(ctx, []oracle.Task{task}, lab.Budget.Runs,
			func(ctx context.Context, task oracle.Task, number int) (study.Outcome, error) {
				return lab.Endpoint(ctx, task, number)
			})
		if err != nil {
			return nil, err
		}
		curves := map[string]chart.Spread{}
		for s, findings := range runs[0].Solvers {
			var x, variances [][]float64
			for _, run := range runs {
				x, variances = append(x, run.X), append(variances, run.Solvers[s].Var)
			}
			band, err := metric.Profile(x, variances, profileBins)
			if err != nil {
				return nil, err
			}
			curves[findings.Solver] = band
		}
		inputs := task.Inputs(600)
		panels = append(panels, chart.VarianceProfile(task.Name, dataset.Column(inputs, 0), task.Vars(inputs), curves))
	}
	shown := "Means and 95% bands over the runs"
	if lab.Budget.Runs <= 1 {
		shown = "Means"
	}
	picture := chart.Grid(min(2, len(panels)), panels...).Letters()
	if len(panels) > 1 { // a lone panel keeps its task as its title
		picture.Title("Figure 1. The variance at each input")
	}
	return picture.Note(fmt.Sprintf(
		"%s, in %d bins of x. Data's units.", shown, profileBins)), nil
}

// ofTask returns a figure of the budget's task at a place. If the budget has fewer tasks, the figure says so.
func ofTask(name string, place int, caption string, draw func(context.Context, *study.Lab, oracle.Task) (*chart.Figure, error)) Figure {
	return Figure{name, oracle.PaperTasks()[place].Name + caption, func(ctx context.Context, lab *study.Lab) (*chart.Figure, error) {
		tasks := lab.Budget.StudyTasks()
		if place >= len(tasks) {
			title := fmt.Sprintf("This figure shows task %d, and the budget has %d", place+1, len(tasks))
			return chart.New(title, "", "").HLine("", 0).Size(6, 1.8), nil
		}
		picture, err := draw(ctx, lab, tasks[place])
		if err != nil {
			return nil, err
		}
		return picture.Title("Figure " + strings.TrimPrefix(name, "figure") + ". " + tasks[place].Name), nil
	}}
}

func mechanisms(name string, place int) Figure {
	caption := ": the mean absolute gap between the learned and oracle variances along the chain, and the area under each " +
		"mechanism's contribution. The third column is ours: it shows how many times the gap transport and remainder add up to in " +
		"size. The top row follows the paper's protocol, and the bottom row is free of its noise."
	return ofTask(name, place, caption, func(ctx context.Context, lab *study.Lab, task oracle.Task) (*chart.Figure, error) {
		var panels []*chart.Figure
		for _, protocol := range collect.Protocols {
			runs, err := lab.Study(ctx, task, protocol)
			if err != nil {
				return nil, err
			}
			summaries := meanSummaries(runs)
			panels = append(panels, chart.GapPaths("Gap, by "+protocolNames[protocol], summaries).HLine("", 0),
				chart.MechanismBars("Mechanisms, by "+protocolNames[protocol], summaries), cancellationBars(runs))
		}
		return chart.Grid(3, panels...).Size(12, 7).Letters().Note(fmt.Sprintf(
			"Means over %d runs and %d inputs. Injection is zero, because the learned and oracle chains add the same variance. "+
				"Where the AUCs of transport and remainder are many times the gap's, they cancel, and their shares are near a half.",
			lab.Budget.Runs, lab.Budget.PathInputs)), nil
	})
}

func cancellationBars(runs []study.Outcome) *chart.Figure {
	panel := chart.New("How much cancels", "variance regime", "(transport + remainder) ÷ gap")
	for s, findings := range runs[0].Solvers {
		var names []string
		var heights []float64
		for r, regime := range findings.Regimes {
			names = append(names, regime.Name)
			spread := collect.Spread(runs, func(o study.Outcome) float64 { return o.Solvers[s].Regimes[r].Cancellation() })
			heights = append(heights, spread.Mean)
		}
		panel.Bars(findings.Solver, names, heights)
	}
	return panel.HLine("nothing cancels", 1)
}

// meanSummaries averages each solver's gap path and AUCs over the runs.
func meanSummaries(runs []study.Outcome) map[string]mechanism.Summary {
	means, share := map[string]mechanism.Summary{}, 1/float64(len(runs))
	for s, findings := range runs[0].Solvers {
		mean := mechanism.Summary{Time: findings.Paths.Time, Gap: make([]float64, len(findings.Paths.Time))}
		for _, run := range runs {
			paths := run.Solvers[s].Paths
			floats.AddScaled(mean.Gap, share, paths.Gap)
			mean.AUC.Transport += share * paths.AUC.Transport
			mean.AUC.Injection += share * paths.AUC.Injection
			mean.AUC.Remainder += share * paths.AUC.Remainder
			mean.AUC.Residual += share * paths.AUC.Residual
		}
		means[findings.Solver] = mean
	}
	return means
}

func predictions(name string, place int) Figure {
	caption := ": each solver's mean and 95% interval, one sample for each test input, and the density of all its samples."
	return ofTask(name, place, caption, func(ctx context.Context, lab *study.Lab, task oracle.Task) (*chart.Figure, error) {
		run, err := lab.Endpoint(ctx, task, 1)
		if err != nil {
			return nil, err
		}
		if len(lab.Budget.Solvers) == 0 {
			run.Solvers[0], run.Solvers[1] = run.Solvers[1], run.Solvers[0] // as in the paper
		}
		n := len(run.Solvers)
		panels := make([]*chart.Figure, 3*n)
		for column, findings := range run.Solvers {
			solver, p := findings.Solver, findings.Panel
			panels[column] = chart.Intervals(solver+": interval", solver, p.Interval, run.X, p.Targets)
			// One far sample would flatten the rest, so the axis is the density's, and the title counts what it leaves out.
			low, high, title := p.Edges[0], p.Edges[len(p.Edges)-1], solver+": samples"
			if beyond := floats.Count(func(y float64) bool { return y < low || y > high }, p.Sample); beyond > 0 {
				title += fmt.Sprintf(", %d cut off", beyond)
			}
			panels[n+column] = chart.New(title, "input x", "response y").
				Points("data", run.X, p.Targets).Points(solver, run.X, p.Sample).YRange(low, high)
			panels[2*n+column] = chart.New(solver+": all samples", "response y", "density").
				Histogram("data", p.Edges, p.Observed).Histogram(solver, p.Edges, p.Pooled)
		}
		return chart.Grid(n, panels...).ShareY().Letters().Note("Run 1, on the test set. Data's units."), nil
	})
}
