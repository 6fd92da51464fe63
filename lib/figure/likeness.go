package figure

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/varpath/varpath/lib/chart"
	"github.com/varpath/varpath/lib/oracle"
	"github.com/varpath/varpath/lib/study"
)

// How close our copy of the study comes, and how its reading was found.
var (
	Factors = Table{"factors", "The typical factor between our entries and the paper's: the geometric mean, over tasks, EM and " +
		"PF-ODE, of the larger over the smaller. Entries are means over runs by the paper's protocol. The reading was " +
		"chosen on the first three measures, with other seeds, and not on the gaps.", factorsTable}
	Likeness = Table{"likeness", "The entries behind those factors, with their spread over runs. true_score is the same protocol " +
		"with the true score in the network's place.", likenessTable}
)

// replication lists the items that judge our copy of the study.
func replication() []item {
	return []item{Factors, Likeness, Search, Readings, ValidationLoss, Intervention, InterventionValues, Tails, Repair, RepairSpread}
}

// entry is one of the paper's figures that a reading should reproduce.
type entry struct {
	measure, name string
	value         func(study.Outcome) float64
}

var measures = []string{"excess_rmse", "qice", "var_mse", "gap"}

func entries() []entry {
	list := []entry{{"excess_rmse", "PF-ODE's RMSE over EM's, %",
		func(o study.Outcome) float64 { return percentOver(rmse(o, pfODE), rmse(o, em)) }}}
	for _, name := range []string{em, pfODE} {
		list = append(list, entry{"qice", name + "'s QICE", func(o study.Outcome) float64 { return qice(o, name) }},
			entry{"var_mse", name + "'s variance MSE", func(o study.Outcome) float64 { return varMSE(o, name) }})
		for r, regime := range []string{"low", "middle", "high"} {
			list = append(list, entry{"gap", name + "'s gap, " + regime + " regime",
				func(o study.Outcome) float64 { return regimeOf(o, name, r).GapMean }})
		}
	}
	return list
}

// typicalFactor compares the means over each task's runs with the paper. Tasks with no runs are left out.
func typicalFactor(measure string, tasks []oracle.Task, runs []study.Outcomes) float64 {
	var logs []float64
	for t, task := range tasks {
		theirs := reportedOutcome(task)
		for _, e := range entries() {
			if e.measure != measure || len(runs[t]) == 0 {
				continue
			}
			// An excess can be negative. It then counts as a thousandth of the paper's.
			if ratio := stat.Mean(each(runs[t], e.value), nil) / e.value(theirs); !math.IsNaN(ratio) {
				logs = append(logs, math.Abs(math.Log(max(ratio, 1e-3))))
			}
		}
	}
	return math.Exp(stat.Mean(logs, nil))
}

// fewRuns is the number of runs under readings that are only there for comparison.
func fewRuns(b study.Budget) int { return min(b.Runs, 2) }

// copies is our copies of the study: the lab's own, its networks at the paper's budget, and the dropout reading's.
type copies struct {
	name string
	runs []study.Outcomes
}

func allCopies(ctx context.Context, lab *study.Lab) ([]copies, error) {
	tasks, dropout := lab.Budget.StudyTasks(), lab.Under(study.Dropout)
	dropout.Budget.Runs = fewRuns(lab.Budget)
	all := []copies{{name: "ours"}, {"paper_budget", make([]study.Outcomes, len(tasks))}, {name: "dropout"}}
	var err error
	if all[0].runs, err = outcomes(ctx, lab, study.Sampled, tasks...); err != nil {
		return nil, err
	}
	for t, task := range tasks {
		long, err := atPaperBudget(ctx, lab, task, study.Sampled)
		if err != nil {
			return nil, err
		}
		if len(long.Solvers) > 0 {
			all[1].runs[t] = study.Outcomes{long}
		}
	}
	all[2].runs, err = outcomes(ctx, dropout, study.Sampled, tasks...)
	return all, err
}

func factorsTable(ctx context.Context, lab *study.Lab) (chart.Table, error) {
	all, err := allCopies(ctx, lab)
	table := chart.Table{Title: "Typical factors from the paper's entries", Header: append([]string{"study", "networks"}, measures...)}
	for _, c := range all {
		row := []any{c.name, len(slices.Concat(c.runs...))}
		for _, measure := range measures {
			row = append(row, cell(typicalFactor(measure, lab.Budget.StudyTasks(), c.runs)))
		}
		table.Rows = append(table.Rows, row)
	}
	return naming(lab.Budget, table), err
}

func likenessTable(ctx context.Context, lab *study.Lab) (chart.Table, error) {
	all, err := allCopies(ctx, lab)
	if err != nil {
		return chart.Table{}, err
	}
	table := chart.Table{Title: "Our entries beside the paper's",
		Header: []string{"entry", "dataset", "paper", "ours", "ours_sd", "least", "greatest", "paper_budget", "dropout", "true_score"}}
	runs := lab.Budget.Runs
	perfect, err := gather(ctx, lab.Budget.StudyTasks(), runs, func(ctx context.Context, task oracle.Task, n int) (study.Outcome, error) {
		return lab.Control(ctx, task, n, study.Perfect)
	})
	if err != nil {
		return chart.Table{}, err
	}
	for _, e := range entries() {
		for t, task := range lab.Budget.StudyTasks() {
			mean := func(c copies) any { return cell(stat.Mean(each(c.runs[t], e.value), nil)) }
			ours := each(all[0].runs[t], e.value)
			table.Rows = append(table.Rows, []any{e.name, task.Name, cell(e.value(reportedOutcome(task))), mean(all[0]),
				cell(tInterval(ours).SD), cell(slices.Min(ours)), cell(slices.Max(ours)), mean(all[1]), mean(all[2]),
				cell(stat.Mean(each(perfect[t*runs:(t+1)*runs], e.value), nil))})
		}
	}
	return naming(lab.Budget, table), nil
}
