package figure

import (
	"context"
	"fmt"
	"slices"

	"github.com/varpath/varpath/internal/collect"
	"github.com/varpath/varpath/internal/overall"
	"github.com/varpath/varpath/lib/chart"
	"github.com/varpath/varpath/lib/metric"
	"github.com/varpath/varpath/lib/oracle"
	"github.com/varpath/varpath/lib/solver"
	"github.com/varpath/varpath/lib/study"
)

// The search for the distortion's cause. These results are ours: the paper's code is not available.
var (
	Cause = Figure{Name: "cause", Draw: drawCause,
		Caption: "How far PF-ODE's variance exceeds EM's, and EM's the truth, as one setting of a small network changes. By quadrature."}
	ablation = Table{Name: "ablation", Draw: drawAblation,
		Caption: "The same ablation in numbers. An error is the mean of |v/σ² − 1| over inputs, and flatness is 1 − β/β* at the " +
			"horizon. ode_gap is PF-ODE's final gap relative to the oracle's variance; the next two columns are the parts of " +
			"it that are made at t > 1 and by transport. em_gap and em_gap_early are EM's."}
	CauseTiming = Figure{Name: "cause-timing", Draw: drawCauseTiming,
		Caption: "Where the score is too flat, how much of an error each solver keeps, and when the final gap is made."}
)

func trialsOf(ctx context.Context, lab *study.Lab, variant study.Variant, tasks ...oracle.Task) ([]study.Trial, error) {
	return collect.Runs(ctx, tasks, collect.SideRuns(lab.Budget),
		func(ctx context.Context, task oracle.Task, number int) (study.Trial, error) {
			return lab.Trial(ctx, task, number, variant.Recipe)
		})
}

func drawCause(ctx context.Context, lab *study.Lab) (*chart.Figure, error) {
	first, last := sdeAndODE(lab.Budget.StudySolvers())
	sde, ode := lab.Budget.StudySolvers()[first].Name, lab.Budget.StudySolvers()[last].Name
	odeOverSDE := func(t study.Trial) float64 { return t.Solvers[last].Ratio / t.Solvers[first].Ratio }
	adds := chart.New("What "+ode+" adds", "", ode+"'s variance ÷ "+sde+"'s")
	keeps := chart.New("What "+sde+" keeps", "setting that was changed", sde+"'s variance ÷ the truth")
	ctx, eachTask := overall.Each(ctx, overall.Tasks, lab.Budget.StudyTasks())
	for _, task := range eachTask {
		var names []string
		var added, kept []float64
		for _, variant := range lab.Budget.Variants() {
			trials, err := trialsOf(ctx, lab, variant, task)
			if err != nil {
				return nil, err
			}
			names = append(names, variant.Name)
			added = append(added, collect.Spread(trials, odeOverSDE).Mean)
			kept = append(kept, collect.Spread(trials, func(t study.Trial) float64 { return t.Solvers[first].Ratio }).Mean)
		}
		adds.Bars(task.Name, names, added)
		keeps.Bars(task.Name, names, kept)
	}
	base := lab.Budget.Ablation
	return chart.Grid(1, adds, keeps).HLine("", 1).Size(9, 5.5).Note(fmt.Sprintf(
		"Geometric means over inputs, averaged over %d runs. Base: width %d, dropout %g after the %s layer, T = %g, %d updates.",
		collect.SideRuns(lab.Budget), base.Width, base.Dropout, base.DropoutAt, base.Horizon, base.Steps)), nil
}

func drawAblation(ctx context.Context, lab *study.Lab) (chart.Table, error) {
	first, last := sdeAndODE(lab.Budget.StudySolvers())
	solvers := lab.Budget.StudySolvers()
	sde, ode := column(solvers[first]), column(solvers[last])
	measures := append(collect.Each(solvers, func(s solver.Solver) string { return column(s) + "_error" }), ode+"_over_"+sde, "flatness")
	table := chart.Table{
		Title: fmt.Sprintf("The ablation, over %d runs", collect.SideRuns(lab.Budget)),
		Header: append(collect.Header([]string{"dataset", "variant"}, measures...),
			ode+"_gap", ode+"_gap_early", ode+"_gap_transport", sde+"_gap", sde+"_gap_early"),
	}
	gapAbove := func(s int, time float64) func(study.Trial) float64 {
		return func(t study.Trial) float64 {
			k, _ := slices.BinarySearch(t.Time, time)
			return t.Solvers[s].Entered[min(k, len(t.Time)-1)]
		}
	}
	for _, task := range lab.Budget.StudyTasks() {
		for _, variant := range lab.Budget.Variants() {
			trials, err := trialsOf(ctx, lab, variant, task)
			if err != nil {
				return chart.Table{}, err
			}
			row := append([]any{task.Name, variant.Name}, collect.Cells(trials, func(t study.Trial) []float64 {
				errs := collect.Each(t.Solvers, func(d study.Distortion) float64 { return d.Error })
				return append(errs, t.Solvers[last].Ratio/t.Solvers[first].Ratio, t.Flatness[len(t.Flatness)-1])
			})...)
			transport := func(t study.Trial) float64 { return t.Solvers[last].Transport }
			for _, value := range []func(study.Trial) float64{gapAbove(last, 0), gapAbove(last, 1), transport, gapAbove(first, 0),
				gapAbove(first, 1)} {
				row = append(row, collect.Spread(trials, value).Mean)
			}
			table.Rows = append(table.Rows, row)
		}
	}
	return table, nil
}

func drawCauseTiming(ctx context.Context, lab *study.Lab) (*chart.Figure, error) {
	first, last := sdeAndODE(lab.Budget.StudySolvers())
	const time = "time t (runs left to right)"
	flat := chart.New("The error in the slope", time, "flatness 1 − β/β*").HLine("", 0).
		XRange(0.1, lab.Budget.Ablation.Horizon).YRange(-0.15, 0.3)
	kept := chart.New("What survives to the end", time, "share of an error at t")
	made := chart.New("When the gap is made", time, "part of the final gap ÷ v*")
	for v, variant := range lab.Budget.Variants()[:2] {
		trials, err := trialsOf(ctx, lab, variant, lab.Budget.StudyTasks()...)
		if err != nil {
			return nil, err
		}
		// The paths of one variant share their grid and are finite, so AcrossRuns cannot fail.
		across := func(path func(study.Trial) []float64) chart.Spread {
			band, _ := metric.AcrossRuns(trials[0].Time, collect.Each(trials, path))
			return band
		}
		flat.Spread([]string{"dropout", "no dropout"}[v], across(func(t study.Trial) []float64 { return t.Flatness }))
		for _, s := range []int{first, last} {
			name, entered := trials[0].Solvers[s].Solver, across(func(t study.Trial) []float64 { return t.Solvers[s].Entered })
			if v > 0 {
				made.Line(name+" (no dropout)", entered.X, entered.Mean)
				continue
			}
			made.Line(name, entered.X, entered.Mean)
			kept.Spread(name, across(func(t study.Trial) []float64 { return t.Solvers[s].Survival }))
		}
	}
	return chart.Grid(3, flat, kept, made).LogX().ReverseX().Letters().Note(fmt.Sprintf(
		"Small networks: means over %d tasks and %d runs, with bands over nearly their whole range. Panel (a) stops at t = 0.1: "+
			"in the short time after that the slopes are erratic, with or without dropout. Panel (b) uses the true score.",
		len(lab.Budget.StudyTasks()), collect.SideRuns(lab.Budget))), nil
}
