package figure

import (
	"context"
	"slices"

	"github.com/varpath/varpath/internal/collect"
	"github.com/varpath/varpath/internal/overall"
	"github.com/varpath/varpath/lib/chain"
	"github.com/varpath/varpath/lib/chart"
	"github.com/varpath/varpath/lib/inspect"
	"github.com/varpath/varpath/lib/metric"
	"github.com/varpath/varpath/lib/study"
)

// The repair that needs no oracle, judged by one.
var (
	Repair = repairTable("repair", "The variance MSE before and after a repair on each run's 2,500 validation rows, by quadrature "+
		"and averaged over runs.", false)
	repairSpread = repairTable("repair-spread", "The same with its spread over runs, and the number of runs that the repair changed.", true)
)

// beforeAndAfter holds each solver's variance MSE before a repair and after it, in the data's units.
type beforeAndAfter struct{ Before, After []float64 }

// repaired fits [inspect.Fit] on a run's validation rows, and judges it against the true variances by quadrature.
var repaired = study.Experiment[study.Chains, beforeAndAfter]{Name: "repair", Version: 2, Measure: measureRepair}

func measureRepair(ctx context.Context, chains study.Chains, run study.Run) (beforeAndAfter, error) {
	p := chains.Problem(run, run.Network.Score())
	before, err := varianceErrors(ctx, p, run)
	if err != nil {
		return beforeAndAfter{}, err
	}
	repair, err := inspect.Fit(ctx, p.Score, p.Grid, run.Data.Validation, run.Data.YScale)
	if err != nil || !repair.Changed() {
		return beforeAndAfter{before, before}, err
	}
	mended, err := repair.Apply(p.Score)
	if err != nil {
		return beforeAndAfter{}, err
	}
	after, err := varianceErrors(ctx, p.With(mended), run)
	return beforeAndAfter{before, after}, err
}

// varianceErrors returns each solver's variance MSE.
func varianceErrors(ctx context.Context, p chain.Problem, run study.Run) ([]float64, error) {
	results, err := chain.Exact(ctx, p, chain.Quadrature{MomentsOnly: true})
	if err != nil {
		return nil, err
	}
	each := make([]float64, len(results))
	for s, result := range results {
		if each[s], err = metric.VarianceMSE(run.Data.YScale.RestoreVar(result.Vars()), run.Task.Vars(p.Inputs)); err != nil {
			return nil, err
		}
	}
	return each, nil
}

func repairTable(name, caption string, spread bool) Table {
	return Table{name, caption, func(ctx context.Context, lab *study.Lab) (chart.Table, error) {
		table := chart.Table{Title: "The repair", Header: []string{"dataset", "reading", "solver", "before", "after"}}
		if spread {
			table.Header = append(table.Header, "before_sd", "after_sd", "runs", "changed")
		}
		dropout, calibrated := lab.Under(study.Dropout), lab.Under(study.Dropout)
		dropout.Budget.Runs = collect.FewRuns(lab.Budget)
		calibrated.Budget.Network, calibrated.Budget.XsinxNetwork = lab.Budget.Calibrated, lab.Budget.Calibrated
		labs, names := []*study.Lab{lab, dropout, calibrated}, []string{lab.Budget.Reading, study.Dropout.Name, "calibrated"}
		if names[0] == study.Dropout.Name {
			labs, names = labs[1:], names[1:]
		}
		ctx, eachTask := overall.Each(ctx, overall.Tasks, lab.Budget.StudyTasks())
		for _, task := range eachTask {
			for n, lab := range labs {
				chains, err := lab.Budget.Chains()
				if err != nil {
					return chart.Table{}, err
				}
				chains.Inputs = min(chains.Inputs, 48)
				runs, err := runsOf(ctx, lab, repaired, chains, lab.Budget.Recipe(task, 1), lab.Budget.Runs, task)
				if err != nil {
					return chart.Table{}, err
				}
				for s, method := range lab.Budget.StudySolvers() {
					before := collect.Spread(runs, func(r beforeAndAfter) float64 { return r.Before[s] })
					after := collect.Spread(runs, func(r beforeAndAfter) float64 { return r.After[s] })
					changed := len(slices.DeleteFunc(slices.Clone(runs), func(r beforeAndAfter) bool { return r.After[s] == r.Before[s] }))
					row := []any{task.Name, names[n], method.Name, before.Mean, after.Mean, before.SD, after.SD, len(runs), changed}
					table.Rows = append(table.Rows, row[:len(table.Header)])
				}
			}
		}
		return table, nil
	}}
}
