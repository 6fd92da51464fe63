package figure

import (
	"context"
	"slices"

	"github.com/varpath/varpath/internal/overall"
	"github.com/varpath/varpath/lib/chart"
	"github.com/varpath/varpath/lib/oracle"
	"github.com/varpath/varpath/lib/study"
)

// The repair that needs no oracle, judged by one.
var (
	Repair = repairTable("repair", "The variance MSE before and after a repair on each run's 2,500 validation rows, by quadrature "+
		"and averaged over runs.", false)
	RepairSpread = repairTable("repair-spread", "The same with its spread over runs, and the number of runs that the repair changed.", true)
)

func repairTable(name, caption string, spread bool) Table {
	return Table{name, caption, func(ctx context.Context, lab *study.Lab) (chart.Table, error) {
		table := chart.Table{Title: "The repair", Header: []string{"dataset", "reading", "solver", "before", "after"}}
		if spread {
			table.Header = append(table.Header, "before_sd", "after_sd", "runs", "changed")
		}
		dropout, calibrated := lab.Under(study.Dropout), lab.Under(study.Dropout)
		dropout.Budget.Runs = fewRuns(lab.Budget)
		calibrated.Budget.Network, calibrated.Budget.XsinxNetwork = lab.Budget.Calibrated, lab.Budget.Calibrated
		labs, names := []*study.Lab{lab, dropout, calibrated}, []string{lab.Budget.Reading, study.Dropout.Name, "calibrated"}
		if names[0] == "" { // the lab is the dropout reading's
			labs, names = labs[1:], names[1:]
		}
		ctx, eachTask := overall.Each(ctx, overall.Tasks, lab.Budget.StudyTasks())
		for _, task := range eachTask {
			for n, lab := range labs {
				runs, err := gather(ctx, []oracle.Task{task}, lab.Budget.Runs,
					func(ctx context.Context, task oracle.Task, number int) (study.Repaired, error) {
						return lab.Repair(ctx, lab.Budget.Subject(task, number))
					})
				if err != nil {
					return chart.Table{}, err
				}
				for s, method := range lab.Budget.StudySolvers() {
					before := overRuns(runs, func(r study.Repaired) float64 { return r.Before[s] })
					after := overRuns(runs, func(r study.Repaired) float64 { return r.After[s] })
					changed := len(slices.DeleteFunc(slices.Clone(runs), func(r study.Repaired) bool { return r.After[s] == r.Before[s] }))
					row := []any{task.Name, names[n], method.Name, before.Mean, after.Mean, before.SD, after.SD, len(runs), changed}
					table.Rows = append(table.Rows, row[:len(table.Header)])
				}
			}
		}
		return table, nil
	}}
}
