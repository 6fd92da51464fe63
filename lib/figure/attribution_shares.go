package figure

import (
	"cmp"
	"context"
	"slices"

	"github.com/varpath/varpath/internal/collect"
	"github.com/varpath/varpath/internal/reported"
	"github.com/varpath/varpath/internal/scorecard"
	"github.com/varpath/varpath/lib/chain"
	"github.com/varpath/varpath/lib/chart"
	"github.com/varpath/varpath/lib/mechanism"
	"github.com/varpath/varpath/lib/study"
)

// Leftover tests a reading of the paper's shares: that its remainder is whatever the other terms leave over, sampling noise included.
var Leftover = Table{"leftover", "Transport's share in percent, by the paper's protocol, with the remainder as printed (equation 9) " +
	"and taken as what is left over. The columns long_ are the same for run 1 trained at the paper's budget, where that network is " +
	"shipped.", leftoverTable}

// twoShares holds transport's share in percent, with the remainder as printed and as left over.
type twoShares struct {
	Regime            string
	Printed, Leftover float64
}

type leftoverSettings struct {
	Chains  study.Chains
	Samples int
}

// The result is indexed by the solver, and then the regime.
var leftover = study.Experiment[leftoverSettings, [][]twoShares]{Name: "leftover", Version: 1, Measure: measureLeftover}

func measureLeftover(ctx context.Context, s leftoverSettings, run study.Run) ([][]twoShares, error) {
	p, ideal := s.Chains.Problem(run, run.Network.Score()), s.Chains.Problem(run, run.Task.Score(run.Data.YScale))
	noise := chain.Sampling{Samples: s.Samples, Seed: run.Seed, FirstInput: run.Data.Test.Len()} // that of Tables 3 and 9
	learned, learnedErr := chain.MonteCarlo(ctx, p, noise)
	oracle, oracleErr := chain.MonteCarlo(ctx, ideal, noise.Independent())
	regimes, regimesErr := mechanism.Regimes(run.Task.Vars(p.Inputs))
	if err := cmp.Or(learnedErr, oracleErr, regimesErr); err != nil {
		return nil, err
	}
	shares := make([][]twoShares, len(learned))
	for n := range learned {
		printed, printedErr := mechanism.DecomposeAll(learned[n].Paths, oracle[n].Paths)
		left, leftErr := mechanism.DecomposeAll(collect.Each(learned[n].Paths, leftOver), collect.Each(oracle[n].Paths, leftOver))
		for _, regime := range regimes {
			first, firstErr := regime.Summarize(printed)
			second, secondErr := regime.Summarize(left)
			if err := cmp.Or(printedErr, leftErr, firstErr, secondErr); err != nil {
				return nil, err
			}
			shares[n] = append(shares[n], twoShares{regime.Name, 100 * first.TransportShare, 100 * second.TransportShare})
		}
	}
	return shares, nil
}

// leftOver solves equation 8 for the remainder, so that the path has no residual.
func leftOver(p mechanism.Path) mechanism.Path {
	p.Remainder = slices.Clone(p.Remainder)
	for k := 1; k <= p.Steps(); k++ {
		p.Remainder[k] = p.Var[k-1] - p.J[k]*p.J[k]*p.Var[k] - p.Injected[k]
	}
	return p
}

func leftoverTable(ctx context.Context, lab *study.Lab) (chart.Table, error) {
	table := chart.Table{Title: "Transport's share, %, under two readings of the remainder"}
	table.Header = collect.Header([]string{"dataset", "regime", "solver", "paper"}, "printed", "leftover")
	table.Header = append(table.Header, "long_printed", "long_leftover")
	chains, err := lab.Budget.Chains()
	if err != nil {
		return chart.Table{}, err
	}
	settings := leftoverSettings{chains, lab.Budget.Samples}
	for _, task := range lab.Budget.StudyTasks() {
		runs, err := runsOf(ctx, lab, leftover, settings, lab.Budget.Recipe(task, 1), lab.Budget.Runs, task)
		if err != nil {
			return chart.Table{}, err
		}
		var long [][]twoShares
		longLab, err := scorecard.LongTrained(ctx, lab, task)
		if longLab != nil {
			long, err = leftover.On(ctx, longLab, longLab.Budget.Subject(task, 1), settings)
		}
		if err != nil {
			return chart.Table{}, err
		}
		for s, method := range chains.Solvers {
			for r, first := range runs[0][s] {
				paper := reported.Regime(reported.Outcome(task), method.Name, r)
				cells := collect.Cells(runs, func(run [][]twoShares) []float64 { return []float64{run[s][r].Printed, run[s][r].Leftover} })
				longCells := []any{nil, nil}
				if long != nil {
					longCells = []any{long[s][r].Printed, long[s][r].Leftover}
				}
				names := []any{task.Name, first.Regime, method.Name, collect.Cell(100 * paper.TransportShare)}
				table.Rows = append(table.Rows, slices.Concat(names, cells, longCells))
			}
		}
	}
	return table, nil
}
