package scorecard

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/varpath/varpath/internal/collect"
	"github.com/varpath/varpath/internal/reported"
	"github.com/varpath/varpath/lib/chart"
	"github.com/varpath/varpath/lib/oracle"
	"github.com/varpath/varpath/lib/study"
)

// entry is one of the paper's figures that a reading should reproduce.
type entry struct {
	measure, name string
	value         func(study.Outcome) float64
}

// Measures are the kinds of entry. The first three are in Tables 1 and 10.
var Measures = []string{"excess_rmse", "qice", "var_mse", "gap"}

func entries() []entry {
	list := []entry{{"excess_rmse", "PF-ODE's RMSE over EM's, %",
		func(o study.Outcome) float64 {
			return reported.PercentOver(reported.RMSE(o, reported.PFODE), reported.RMSE(o, reported.EM))
		}}}
	for _, name := range []string{reported.EM, reported.PFODE} {
		list = append(list, entry{"qice", name + "'s QICE", func(o study.Outcome) float64 { return reported.QICE(o, name) }},
			entry{"var_mse", name + "'s variance MSE", func(o study.Outcome) float64 { return reported.VarMSE(o, name) }})
		for r, regime := range []string{"low", "middle", "high"} {
			list = append(list, entry{"gap", name + "'s gap, " + regime + " regime",
				func(o study.Outcome) float64 { return reported.Regime(o, name, r).GapMean }})
		}
	}
	return list
}

// TypicalFactor compares the means over each task's runs with the paper. Tasks with no runs are left out.
func TypicalFactor(measure string, tasks []oracle.Task, runs [][]study.Outcome) float64 {
	var logs []float64
	for t, task := range tasks {
		theirs := reported.Outcome(task)
		for _, e := range entries() {
			if e.measure != measure || len(runs[t]) == 0 {
				continue
			}
			// An excess can be negative. It then counts as a thousandth of the paper's.
			if ratio := stat.Mean(collect.Each(runs[t], e.value), nil) / e.value(theirs); !math.IsNaN(ratio) {
				logs = append(logs, math.Abs(math.Log(max(ratio, 1e-3))))
			}
		}
	}
	return math.Exp(stat.Mean(logs, nil))
}

// copies is our copies of the study: the lab's own, and its networks at the paper's budget.
type copies struct {
	name string
	runs [][]study.Outcome
}

func allCopies(ctx context.Context, lab *study.Lab) ([]copies, error) {
	tasks := lab.Budget.StudyTasks()
	all := []copies{{name: "ours"}, {"paper_budget", make([][]study.Outcome, len(tasks))}}
	var err error
	if all[0].runs, err = collect.Outcomes(ctx, lab, study.Sampled, tasks...); err != nil {
		return nil, err
	}
	for t, task := range tasks {
		long, err := atPaperBudget(ctx, lab, task, study.Sampled)
		if err != nil {
			return nil, err
		}
		if len(long.Solvers) > 0 {
			all[1].runs[t] = []study.Outcome{long}
		}
	}
	return all, nil
}

// Factors is the table of typical factors.
func Factors(ctx context.Context, lab *study.Lab) (chart.Table, error) {
	all, err := allCopies(ctx, lab)
	table := chart.Table{Title: "Typical factors from the paper's entries", Header: append([]string{"study", "networks"}, Measures...)}
	for _, c := range all {
		table.Rows = append(table.Rows, factorRow(c.name, lab.Budget.StudyTasks(), c.runs))
	}
	return collect.WithBudget(lab.Budget, table), err
}

// factorRow is a name, the number of networks, and their typical factor by each of the Measures.
func factorRow(name string, tasks []oracle.Task, runs [][]study.Outcome) []any {
	row := []any{name, len(slices.Concat(runs...))}
	for _, measure := range Measures {
		row = append(row, collect.Cell(TypicalFactor(measure, tasks, runs)))
	}
	return row
}

// Likeness is the table of the entries behind them.
func Likeness(ctx context.Context, lab *study.Lab) (chart.Table, error) {
	all, err := allCopies(ctx, lab)
	if err != nil {
		return chart.Table{}, err
	}
	table := chart.Table{Title: "Our entries beside the paper's",
		Header: []string{"entry", "dataset", "paper", "ours", "ours_sd", "least", "greatest", "paper_budget", "true_score"}}
	runs := lab.Budget.Runs
	perfect, err := collect.Runs(ctx, lab.Budget.StudyTasks(), runs,
		func(ctx context.Context, task oracle.Task, n int) (study.Outcome, error) {
			return lab.Control(ctx, task, n, study.Perfect)
		})
	if err != nil {
		return chart.Table{}, err
	}
	for _, e := range entries() {
		for t, task := range lab.Budget.StudyTasks() {
			mean := func(c copies) any { return collect.Cell(stat.Mean(collect.Each(c.runs[t], e.value), nil)) }
			ours := collect.Each(all[0].runs[t], e.value)
			table.Rows = append(table.Rows, []any{e.name, task.Name, collect.Cell(e.value(reported.Outcome(task))), mean(all[0]),
				collect.Cell(tInterval(ours).SD), collect.Cell(slices.Min(ours)), collect.Cell(slices.Max(ours)), mean(all[1]),
				collect.Cell(stat.Mean(collect.Each(perfect[t*runs:(t+1)*runs], e.value), nil))})
		}
	}
	return collect.WithBudget(lab.Budget, table), nil
}
