package study

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/varpath/varpath/lib/chain"
	"github.com/varpath/varpath/lib/metric"
	"github.com/varpath/varpath/lib/oracle"
)

// TrustTasks returns the tasks on which chain.Diagnose's formula was chosen, and those that only test it.
func TrustTasks() (design, validation []oracle.Task) {
	return []oracle.Task{oracle.Xsinx, oracle.Sine}, append([]oracle.Task{oracle.Curve, oracle.CubicStep}, oracle.MixtureTasks()...)
}

// TrustCheck holds chain.Diagnose against the truth, for one network and one solver.
type TrustCheck struct {
	// Task, Recipe and Run name the network.
	Task, Recipe string
	Run          int
	Solver       string
	// Estimate is the diagnosis's Error and Actual is |v/σ² − 1|, at evenly spaced inputs.
	Estimate, Actual []float64
}

// TrustChecks diagnoses the budget's solvers on the networks of some scalar tasks: all the calibrated
// ones, all of the ablation's, and run 1 of the study with and without dropout.
func (lab *Lab) TrustChecks(ctx context.Context, tasks ...oracle.Task) ([]TrustCheck, error) {
	if lab == nil {
		return nil, errNoLab
	}
	var all []TrustCheck
	for _, task := range tasks {
		for _, network := range lab.Budget.networks(task) {
			chains, err := lab.sideChains(network.Recipe)
			if err := cmp.Or(err, checkScalar(task)); err != nil {
				return nil, err
			}
			checks, err := trustChecks.On(ctx, lab, network.Subject, chains)
			if err != nil {
				return nil, err
			}
			for _, check := range checks {
				check.Task, check.Recipe, check.Run = task.Name, network.name, network.Number
				all = append(all, check)
			}
		}
	}
	return all, nil
}

type namedSubject struct {
	name string
	Subject
}

// networks lists a task's calibrated and ablation networks, and the full-size pair of run 1.
// A task that is not the paper's has two recipes only.
func (b Budget) networks(task oracle.Task) (all []namedSubject) {
	add := func(v Variant, runs int) {
		for number := 1; number <= runs; number++ {
			all = append(all, namedSubject{v.Name, Subject{task, number, v.Recipe}})
		}
	}
	if !slices.ContainsFunc(oracle.PaperTasks(), func(t oracle.Task) bool { return t.Name == task.Name }) {
		add(Variant{"calibrated", b.Calibrated}, b.SideRuns())
		add(b.Variants()[0], b.SideRuns())
		return all
	}
	add(Variant{"calibrated", b.Calibrated}, b.Runs)
	for _, variant := range b.Variants() {
		add(variant, b.SideRuns())
	}
	full := b.Recipe(task, 1)
	add(Variant{"full size", full}, 1)
	full.Dropout = 0
	add(Variant{"full size, no dropout", full}, 1)
	return all
}

var trustChecks = Experiment[Chains, []TrustCheck]{"trust checks", 1, checkTrust}

func checkTrust(ctx context.Context, chains Chains, run Run) (checks []TrustCheck, _ error) {
	p := chains.Problem(run, run.Network.Score())
	diagnoses, err := chain.Diagnose(ctx, p, chain.Sampling{Seed: run.Seed})
	for _, d := range diagnoses {
		actual := tabulate(math.Abs, run.relativeErrors(p.Inputs, d.Var))
		checks = append(checks, TrustCheck{Solver: d.Solver, Estimate: d.Error, Actual: actual})
	}
	return checks, err
}

// TrustRanking holds Spearman correlations between the estimated and the actual error.
type TrustRanking struct {
	Networks int
	// Pooled is over every network, solver and input. It gets credit for telling bad networks from good ones.
	Pooled float64
	// Within is the median correlation across the inputs of one network under one solver,
	// and WithinLow and WithinHigh are the quartiles.
	Within, WithinLow, WithinHigh float64
	// Missed is the share of the actual errors above 20% whose estimate is less than half as large.
	Missed float64
}

// RankTrust says how well the estimates order the actual errors.
func RankTrust(checks []TrustCheck) (ranking TrustRanking, err error) {
	var estimates, actuals, within []float64
	networks, large := map[string]bool{}, 0.0
	for _, c := range checks {
		name := fmt.Sprintf("%s, %s, run %d", c.Task, c.Recipe, c.Run)
		rho, err := metric.Spearman(c.Estimate, c.Actual)
		if err != nil {
			return TrustRanking{}, fmt.Errorf("%s: %w", name, err)
		}
		networks[name], within = true, append(within, rho)
		estimates, actuals = append(estimates, c.Estimate...), append(actuals, c.Actual...)
	}
	if ranking.Pooled, err = metric.Spearman(estimates, actuals); err != nil {
		return TrustRanking{}, err
	}
	for i, actual := range actuals {
		if actual > 0.2 {
			if large++; estimates[i] < actual/2 {
				ranking.Missed++
			}
		}
	}
	slices.Sort(within)
	quantile := func(p float64) float64 { return stat.Quantile(p, stat.Empirical, within, nil) }
	ranking.Networks, ranking.Missed = len(networks), ranking.Missed/max(large, 1)
	ranking.WithinLow, ranking.Within, ranking.WithinHigh = quantile(0.25), quantile(0.5), quantile(0.75)
	return ranking, nil
}
