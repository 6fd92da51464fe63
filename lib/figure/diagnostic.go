package figure

import (
	"context"
	"math"
	"slices"

	"github.com/varpath/varpath/internal/collect"
	"github.com/varpath/varpath/internal/measure"
	"github.com/varpath/varpath/lib/chain"
	"github.com/varpath/varpath/lib/chart"
	"github.com/varpath/varpath/lib/oracle"
	"github.com/varpath/varpath/lib/study"
)

// The diagnostic that needs no oracle, held against the truth.
var (
	Diagnostic = Figure{Name: "diagnostic", Draw: drawDiagnostic,
		Caption: "The estimated against the actual relative variance error, on the tasks that were not used to design the " +
			"estimate. Each point is one input of one network; those beyond the axes are left out of the picture only."}
	DiagnosticRanks = Table{Name: "diagnostic-ranks", Draw: drawDiagnosticRanks,
		Caption: "Spearman's correlation between the two: pooled over networks and inputs, and across the inputs of a single " +
			"network (median and quartiles). missed is the share of errors above 20% that were estimated at less than half " +
			"their size."}
)

// trustTasks returns the tasks on which chain.Diagnose's formula was chosen, and those that only test it.
// A budget's own tasks only test it.
func trustTasks(b study.Budget) (design, validation []oracle.Task) {
	if len(b.Tasks) > 0 {
		return nil, b.Tasks
	}
	return []oracle.Task{oracle.Xsinx, oracle.Sine}, append([]oracle.Task{oracle.Curve, oracle.CubicStep}, oracle.MixtureTasks()...)
}

var trust = study.Experiment[study.Chains, []measure.TrustCheck]{Name: "trust checks", Version: 1, Measure: checkTrust}

func checkTrust(ctx context.Context, chains study.Chains, run study.Run) (checks []measure.TrustCheck, _ error) {
	p := chains.Problem(run, run.Network.Score())
	diagnoses, err := chain.Diagnose(ctx, p, chain.Sampling{Seed: run.Seed})
	for _, d := range diagnoses {
		actual := collect.Each(truthOf(run).RelativeErrors(p.Inputs, d.Var), math.Abs)
		checks = append(checks, measure.TrustCheck{Solver: d.Solver, Estimate: d.Error, Actual: actual})
	}
	return checks, err
}

// diagnosed is a recipe, and the number of its runs that are checked.
type diagnosed struct {
	study.Variant
	runs int
}

// diagnosedOn lists a task's calibrated and ablation networks, and run 1 of the study with and without dropout.
// A task that is not the paper's has two recipes only.
func diagnosedOn(b study.Budget, task oracle.Task) []diagnosed {
	calibrated := study.Variant{Name: "calibrated", Recipe: b.Calibrated}
	if !slices.ContainsFunc(oracle.PaperTasks(), func(t oracle.Task) bool { return t.Name == task.Name }) {
		return []diagnosed{{calibrated, collect.SideRuns(b)}, {b.Variants()[0], collect.SideRuns(b)}}
	}
	all := []diagnosed{{calibrated, b.Runs}}
	for _, variant := range b.Variants() {
		all = append(all, diagnosed{variant, collect.SideRuns(b)})
	}
	full := study.Variant{Name: "full size", Recipe: b.Recipe(task, 1)}
	plain := study.Variant{Name: "full size, no dropout", Recipe: full.Recipe}
	plain.Recipe.Dropout = 0
	return append(all, diagnosed{full, 1}, diagnosed{plain, 1})
}

// trustChecks diagnoses the budget's solvers on the networks of some tasks.
func trustChecks(ctx context.Context, lab *study.Lab, tasks ...oracle.Task) (all []measure.TrustCheck, _ error) {
	for _, task := range tasks {
		for _, networks := range diagnosedOn(lab.Budget, task) {
			chains, err := lab.Budget.ChainsFor(networks.Recipe)
			if err != nil {
				return nil, err
			}
			runs, err := runsOf(ctx, lab, trust, chains, networks.Recipe, networks.runs, task)
			if err != nil {
				return nil, err
			}
			for n, checks := range runs {
				for _, check := range checks {
					check.Task, check.Recipe, check.Run = task.Name, networks.Name, n+1
					all = append(all, check)
				}
			}
		}
	}
	return all, nil
}

func checksWhere(checks []measure.TrustCheck, keep func(measure.TrustCheck) bool) []measure.TrustCheck {
	return slices.DeleteFunc(slices.Clone(checks), func(c measure.TrustCheck) bool { return !keep(c) })
}

func drawDiagnostic(ctx context.Context, lab *study.Lab) (*chart.Figure, error) {
	_, validation := trustTasks(lab.Budget)
	checks, err := trustChecks(ctx, lab, validation...)
	if err != nil {
		return nil, err
	}
	ends := []float64{1e-3, 1e2}
	var panels []*chart.Figure
	for _, method := range lab.Budget.StudySolvers() {
		var estimate, actual []float64
		for _, c := range checksWhere(checks, func(c measure.TrustCheck) bool { return c.Solver == method.Name }) {
			estimate, actual = append(estimate, c.Estimate...), append(actual, c.Actual...)
		}
		panels = append(panels, chart.New(method.Name, "estimated error", "actual error |v/σ² − 1|").
			Points(method.Name, estimate, actual).Reference("estimate = actual", ends, ends))
	}
	return chart.Grid(len(panels), panels...).LogX().LogY().XRange(ends[0], ends[1]).YRange(ends[0], ends[1]), nil
}

func drawDiagnosticRanks(ctx context.Context, lab *study.Lab) (chart.Table, error) {
	table := chart.Table{
		Title:  "How well the diagnostic ranks variance errors",
		Header: []string{"tasks", "subset", "networks", "pooled", "within", "within_low", "within_high", "missed"},
	}
	design, validation := trustTasks(lab.Budget)
	for i, tasks := range [][]oracle.Task{validation, design} {
		if len(tasks) == 0 {
			continue
		}
		checks, err := trustChecks(ctx, lab, tasks...)
		if err != nil {
			return chart.Table{}, err
		}
		subsets := []string{"all", "calibrated"}
		for _, method := range lab.Budget.StudySolvers() {
			subsets = append(subsets, method.Name)
		}
		for _, task := range tasks {
			subsets = append(subsets, task.Name)
		}
		for _, subset := range subsets {
			r, err := measure.RankTrust(checksWhere(checks, func(c measure.TrustCheck) bool {
				return slices.Contains([]string{"all", c.Recipe, c.Solver, c.Task}, subset)
			}))
			if err != nil {
				return chart.Table{}, err
			}
			table.Rows = append(table.Rows, []any{[]string{"validation", "design"}[i], subset, r.Networks, r.Pooled, r.Within,
				r.WithinLow, r.WithinHigh, r.Missed})
		}
	}
	return table, nil
}
