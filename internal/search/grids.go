package search

import (
	"context"
	"math"
	"slices"
	"sync"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/interp"
	"gonum.org/v1/gonum/optimize"
	"gonum.org/v1/gonum/stat"

	"github.com/varpath/varpath/internal/collect"
	"github.com/varpath/varpath/internal/reported"
	"github.com/varpath/varpath/lib/chart"
	"github.com/varpath/varpath/lib/oracle"
	"github.com/varpath/varpath/lib/ou"
	"github.com/varpath/varpath/lib/solver"
	"github.com/varpath/varpath/lib/study"
)

// Table 10's oracle bias needs no network. On a Gaussian task the oracle chain is Gaussian too, so each entry has a closed form,
// and we can ask whether any grid that meets the step rule gives all twelve.

// biasInputs is the number of evenly spaced inputs. Three divides it, so each level of Cubic-Step-Hetero gets its share.
const biasInputs = 24

// oracleBias returns Table 10's ⟨B²⟩ in the data's units, with the floor that the paper's sampling adds.
func oracleBias(task oracle.Task, method solver.Solver, grid ou.Grid) float64 {
	inputs := task.Inputs(biasInputs)
	variances := task.Vars(inputs)
	unit := stat.Mean(variances, nil) + stat.PopVariance(task.Means(inputs), nil) // the variance of y over all inputs
	protocol := study.Paper()
	total := 0.0
	for _, truth := range variances {
		slope := func(t, y float64) float64 { // the true score, about its mean
			_, v := ou.Moments(t, 0, truth/unit)
			return -y / v
		}
		v := 1.0
		for k := grid.Steps(); k >= 1; k-- {
			j := method.Step(slope, grid[k], grid[k-1], 1)
			v *= j * j
			if method.Noise != nil {
				v += method.Noise(grid[k], grid[k-1])
			}
		}
		v *= unit
		floor := 2 * v * v / float64(protocol.Repetitions*(protocol.Samples-1))
		total += (v-truth)*(v-truth) + floor
	}
	return total / biasInputs
}

// overPaper returns our twelve entries over the paper's, by task and then by solver.
func overPaper(grid ou.Grid) (ratios []float64) {
	for t, task := range oracle.PaperTasks() {
		for _, method := range solver.Paper() {
			theirs := reported.Solver(paperOutcomes()[t], method.Name).Accounting.OracleBias
			ratios = append(ratios, oracleBias(task, method, grid)/theirs)
		}
	}
	return ratios
}

var paperOutcomes = sync.OnceValue(func() []study.Outcome { return collect.Each(oracle.PaperTasks(), reported.Outcome) })

func worstFactor(ratios []float64) float64 { return max(slices.Max(ratios), 1/slices.Min(ratios)) }

// freeGrid steps up from δ to the horizon. Each step's h/ϑ² is a share of the rule's limit, and the logits of that share
// are given at some knots in log t. So every grid meets the rule, and any smooth "hybrid" one is close to one of them.
func freeGrid(logits []float64, horizon float64) ou.Grid {
	const limit, least = 1.01, 0.01 // the least keeps K within the rule's 2,000
	knots := floats.Span(make([]float64, len(logits)), math.Log(ou.DefaultDelta), math.Log(horizon))
	var logit interp.PiecewiseLinear
	_ = logit.Fit(knots, logits) // the knots rise
	grid := ou.Grid{ou.DefaultDelta}
	for t := ou.DefaultDelta; t < horizon; {
		share := 1 / (1 + math.Exp(-logit.Predict(math.Log(t))))
		t = min(horizon, t+(least+share*(limit-least))*ou.NoiseVar(t))
		grid = append(grid, t)
	}
	return grid
}

// fitGrid returns the free grid whose worst entry is closest to the paper's, from a coarse start and a fine one.
func fitGrid(ctx context.Context, horizon float64) (best ou.Grid, _ error) {
	const knots, evaluations = 8, 400
	problem := optimize.Problem{
		Func:   func(logits []float64) float64 { return worstFactor(overPaper(freeGrid(logits, horizon))) },
		Status: func() (optimize.Status, error) { return optimize.NotTerminated, ctx.Err() },
	}
	least := math.Inf(1)
	for _, start := range []float64{0, -2} {
		found, err := optimize.Minimize(problem, slices.Repeat([]float64{start}, knots),
			&optimize.Settings{FuncEvaluations: evaluations}, &optimize.NelderMead{SimplexSize: 2})
		if err != nil {
			return nil, err
		}
		if found.F < least {
			best, least = freeGrid(found.X, horizon), found.F
		}
	}
	return best, nil
}

// Grids sets the oracle bias of some grids beside the paper's.
func Grids(ctx context.Context, lab *study.Lab) (chart.Table, error) {
	table := chart.Table{Title: "Table 10's oracle bias on other grids, over the paper's",
		Header: []string{"grid", "T", "K", "worst_factor"}}
	for _, task := range []string{"xsinx", "sine", "curve", "cubic"} {
		table.Header = append(table.Header, task+"_em", task+"_expint", task+"_ode")
	}
	add := func(name string, grid ou.Grid) {
		ratios := overPaper(grid)
		row := []any{name, grid[grid.Steps()], grid.Steps(), worstFactor(ratios)}
		table.Rows = append(table.Rows, append(row, collect.Each(ratios, collect.Cell)...))
	}
	for _, horizon := range []float64{10, 20} {
		for _, spacing := range []ou.Spacing{ou.Power, ou.Logarithmic} {
			grid, err := ou.StepRule{}.Grid(ou.Schedule{Spacing: spacing, Horizon: horizon})
			if err != nil {
				return chart.Table{}, err
			}
			add(string(spacing)+", by the step rule", grid)
		}
		finest, err := ou.Schedule{Horizon: horizon}.Grid(2000)
		if err != nil {
			return chart.Table{}, err
		}
		add("power, at the rule's cap", finest)
		fitted, err := study.Remember(ctx, lab, "fitted grid", []any{horizon}, func() (ou.Grid, error) { return fitGrid(ctx, horizon) })
		if err != nil {
			return chart.Table{}, err
		}
		add("fitted to the twelve entries", fitted)
	}
	return table, nil
}
