package figure

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/varpath/varpath/internal/collect"
	"github.com/varpath/varpath/internal/gapmap"
	"github.com/varpath/varpath/internal/misuse"
	"github.com/varpath/varpath/lib/chain"
	"github.com/varpath/varpath/lib/chart"
	"github.com/varpath/varpath/lib/mechanism"
	"github.com/varpath/varpath/lib/oracle"
	"github.com/varpath/varpath/lib/study"
)

// What made the gap: when and where the score's error matters, and the test of that by mending the score.
var (
	AttributionMap = Figure{"attribution-map", "When and where the score's error makes the gap in the final variance, for each task " +
		"and solver.", func(ctx context.Context, lab *study.Lab) (*chart.Figure, error) { return drawMaps(ctx, causes(lab)[0]) }}
	AttributionMapDropout = Figure{"attribution-map-dropout", "The map of the gap for the second cause: networks with dropout.",
		func(ctx context.Context, lab *study.Lab) (*chart.Figure, error) {
			return drawMaps(ctx, underDropout(lab))
		}}
	Attribution = Table{"attribution", "The share of the variance's gap that is attributed to the steps past a time, and the share " +
		"that the true score there really removes. cancellation is the sum of the steps' absolute parts over the absolute gap. Each " +
		"input counts by the size of its gap, and the entries are means over runs.", attributionTable}
	AttributionTails = Table{"attribution-tails", "The shares past t = 3 with their spread over runs. tails is the same for |z| > 2 " +
		"alone, and mean is for the gap in the mean. gap is the mean absolute gap in the final variance, standardized.", tailsTable}
)

// GapMap draws when and where the variance's gap arises, pooled over some inputs on one grid.
func GapMap(title string, inputs ...mechanism.Attribution) *chart.Figure {
	misuse.If(len(inputs) == 0, "a map needs at least one attribution")
	first := inputs[0].Var
	for i, a := range inputs {
		times := len(a.Var.Time)
		whole := times >= 2 && len(a.Var.Parts) == times && (a.Var.Map == nil || len(a.Var.Map) == times)
		alike := slices.Equal(a.Var.Time, first.Time) && len(a.Var.Map) == len(first.Map)
		misuse.If(!whole || !alike, "attribution %d is not whole, or not from the same solver and grid as the first", i)
	}
	return gapmap.Of(inputs).Draw(title)
}

// region is the times past T, at Z or more standard deviations from the mean.
type region struct{ T, Z float64 }

// The regions that are tested by mending. The tails are those of the second.
var (
	lateRegions = []region{{1, 0}, {3, 0}, {5, 0}}
	tailRegion  = region{3, 2}
)

// account is one solver's gap on one network. Its slices hold shares of the gap: for each late region, and then the tails.
// A solver with no map has nothing attributed to the tails, and the mean has only the late regions.
type account struct {
	Gap, Cancellation           float64
	Attributed, Removed         []float64
	MeanAttributed, MeanRemoved []float64
	Map                         gapmap.Map
}

var attributed = study.Experiment[study.Chains, []account]{Name: "attribution", Version: 1, Measure: measureAttribution}

func measureAttribution(ctx context.Context, chains study.Chains, run study.Run) ([]account, error) {
	p, truth := chains.Problem(run, run.Network.Score()), chains.Problem(run, run.Task.Score(run.Data.YScale)).Score
	found, err := chain.Attribute(ctx, p, truth, chain.Swapping{Seed: run.Seed})
	if err != nil {
		return nil, err
	}
	// What mending removes is measured by the other engine alone, which shares no nodes with the attribution.
	learned, err := chain.Exact(ctx, p, chain.Quadrature{MomentsOnly: true})
	if err != nil {
		return nil, err
	}
	accounts := make([]account, len(found))
	law := func(x []float64) oracle.Law { return run.Task.Law(x[0]).Standardize(run.Data.YScale) }
	for _, r := range append(slices.Clip(lateRegions), tailRegion) {
		mendedProblem, err := gapmap.Mend(p, truth, law, r.T, r.Z)
		if err != nil {
			return nil, err
		}
		before := learned
		mended, err := chain.Exact(ctx, mendedProblem, chain.Quadrature{MomentsOnly: true})
		if err != nil && r.Z > 0 && ctx.Err() == nil {
			// Mending the tails leaves a jump in y, which quadrature may refuse. Samples with common noise do not mind it.
			before, mended, err = sampleBoth(ctx, p, mendedProblem, run.Seed)
		}
		if err != nil {
			return nil, err
		}
		for s := range accounts {
			accounts[s].add(r, found[s], before[s], mended[s])
		}
	}
	for s := range accounts {
		inputs := found[s].Inputs
		for _, a := range inputs {
			accounts[s].Gap += math.Abs(a.Var.Gap()) / float64(len(inputs))
		}
		accounts[s].Cancellation = gapmap.Cancellation(inputs, gapmap.Var)
		accounts[s].Map = gapmap.Of(inputs)
	}
	return accounts, nil
}

func sampleBoth(ctx context.Context, p, mended chain.Problem, seed uint64) (before, after []chain.Result, _ error) {
	noise := chain.Sampling{Samples: 20_000, Seed: seed}
	before, beforeErr := chain.Sample(ctx, p, noise)
	after, afterErr := chain.Sample(ctx, mended, noise)
	return before, after, cmp.Or(beforeErr, afterErr)
}

// add sets what is attributed to a region beside what mending it has removed.
func (a *account) add(r region, found chain.Attributed, learned, mended chain.Result) {
	removed := func(moment gapmap.Moment, before, after []float64) float64 {
		weights := gapmap.Weights(found.Inputs, moment)
		return floats.Dot(weights, before) - floats.Dot(weights, after)
	}
	a.Removed = append(a.Removed, removed(gapmap.Var, learned.Vars(), mended.Vars()))
	if r.Z == 0 {
		a.Attributed = append(a.Attributed, gapmap.Past(found.Inputs, gapmap.Var, r.T))
		a.MeanAttributed = append(a.MeanAttributed, gapmap.Past(found.Inputs, gapmap.Mean, r.T))
		a.MeanRemoved = append(a.MeanRemoved, removed(gapmap.Mean, learned.Means(), mended.Means()))
	} else if !found.Sampled {
		a.Attributed = append(a.Attributed, gapmap.PastAndBeyond(found.Inputs, r.T, r.Z))
	}
}

// causes returns the lab, and one for networks with the other cause of a gap.
func causes(lab *study.Lab) []*study.Lab {
	if lab.Budget.Reading == study.Dropout.Name {
		return []*study.Lab{lab}
	}
	return []*study.Lab{lab, underDropout(lab)}
}

func underDropout(lab *study.Lab) *study.Lab {
	dropout := lab.Under(study.Dropout)
	dropout.Budget.Runs = collect.FewRuns(lab.Budget)
	return dropout
}

// eachAccount visits the runs' accounts for each task and solver of some labs.
func eachAccount(ctx context.Context, labs []*study.Lab, visit func(task, reading, solver string, runs []account)) error {
	for _, lab := range labs {
		chains, err := lab.Budget.Chains()
		if err != nil {
			return err
		}
		chains.Inputs = min(chains.Inputs, 24)
		for _, task := range lab.Budget.StudyTasks() {
			runs, err := runsOf(ctx, lab, attributed, chains, lab.Budget.Recipe(task, 1), lab.Budget.Runs, task)
			if err != nil {
				return err
			}
			for s, method := range chains.Solvers {
				visit(task.Name, lab.Budget.Reading, method.Name, collect.Each(runs, func(run []account) account { return run[s] }))
			}
		}
	}
	return nil
}

func drawMaps(ctx context.Context, lab *study.Lab) (*chart.Figure, error) {
	var panels []*chart.Figure
	err := eachAccount(ctx, []*study.Lab{lab}, func(task, _, solver string, runs []account) {
		gap := collect.Spread(runs, func(a account) float64 { return a.Gap }).Mean
		m := gapmap.Average(collect.Each(runs, func(a account) gapmap.Map { return a.Map }))
		panels = append(panels, m.Draw(fmt.Sprintf("%s\n%s, gap %.2g", task, solver, gap)))
	})
	if err != nil {
		return nil, err
	}
	columns := len(lab.Budget.StudySolvers())
	return chart.Grid(columns, panels...).Size(3.4*float64(columns), 0.9+2.4*float64(len(panels)/columns)).
		Note(gapmap.Legend + " The gap is the mean of |G| at the end, standardized. Each panel has its own scale."), nil
}

func attributionTable(ctx context.Context, lab *study.Lab) (chart.Table, error) {
	table := chart.Table{Title: "Shares of the gap: attributed, and removed by mending",
		Header: []string{"dataset", "reading", "solver", "past_t", "attributed", "removed", "cancellation"}}
	err := eachAccount(ctx, causes(lab), func(task, reading, solver string, runs []account) {
		for n, r := range lateRegions {
			cells := collect.Cells(runs, func(a account) []float64 { return []float64{a.Attributed[n], a.Removed[n], a.Cancellation} })
			table.Rows = append(table.Rows, []any{task, reading, solver, r.T, cells[0], cells[2], cells[4]})
		}
	})
	return table, err
}

func tailsTable(ctx context.Context, lab *study.Lab) (chart.Table, error) {
	table := chart.Table{Title: fmt.Sprintf("Shares of the gap past t = %g, and past it with |z| > %g", tailRegion.T, tailRegion.Z),
		Header: collect.Header([]string{"dataset", "reading", "solver", "runs"},
			"gap", "attributed", "removed", "mean_attributed", "mean_removed", "tails_removed", "tails_attributed")}
	late, tails := slices.Index(lateRegions, region{T: tailRegion.T}), len(lateRegions)
	err := eachAccount(ctx, causes(lab), func(task, reading, solver string, runs []account) {
		cells := collect.Cells(runs, func(a account) []float64 {
			byTime := []float64{a.Gap, a.Attributed[late], a.Removed[late], a.MeanAttributed[late], a.MeanRemoved[late]}
			return slices.Concat(byTime, a.Removed[tails:], a.Attributed[tails:])
		})
		row := make([]any, len(table.Header)) // a solver with no map leaves the last cells empty
		copy(row, append([]any{task, reading, solver, len(runs)}, cells...))
		table.Rows = append(table.Rows, row)
	})
	return table, err
}
