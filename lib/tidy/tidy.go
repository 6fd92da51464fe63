// Package tidy lays results out for other tools: one row for each solver, input and step, with all that made them.
// Save a table under a name that ends in .csv. Its numbers keep all their digits, and are in standardized units.
package tidy

import (
	"errors"
	"fmt"
	"slices"
	"strconv"

	"gonum.org/v1/gonum/stat"

	"github.com/varpath/varpath/internal/version"
	"github.com/varpath/varpath/lib/chain"
	"github.com/varpath/varpath/lib/chart"
	"github.com/varpath/varpath/lib/dataset"
	"github.com/varpath/varpath/lib/mechanism"
	"github.com/varpath/varpath/lib/solver"
)

// Origin is what made some results. Every row ends with it, in the columns engine, settings, seed, score and version.
type Origin struct {
	Problem chain.Problem
	// Settings is the chain.Sampling or the chain.Quadrature.
	Settings any
	// Score says what the score is: a file's name, or a value such as its Recipe, which has the training's seed.
	Score any
}

// Paths returns the moment paths of a scalar response, with the fields of [mechanism.Path] as columns.
func (o Origin) Paths(results []chain.Result) (chart.Table, error) {
	header := []string{"mean", "var", "mean_err", "var_err", "j", "injected", "remainder", "centre", "mean_remainder",
		"score_var", "score_cov"}
	return o.table(results, header, func(s, i int) ([][]float64, error) {
		if len(results[s].Paths) != len(o.Problem.Inputs) {
			return nil, errNoPaths
		}
		p := results[s].Paths[i]
		return [][]float64{p.Mean, p.Var, p.MeanErr, p.VarErr, p.J, p.Injected, p.Remainder, p.Centre, p.MeanRemainder,
			p.ScoreVar, p.ScoreCov}, nil
	})
}

var errNoPaths = errors.New("it needs a scalar response's path at each input, from Exact or MonteCarlo")

// Decompositions returns the gap between two problems' paths. A mechanism's column is its contribution at that step,
// and its column _defect is what the step itself adds.
func (o Origin) Decompositions(learned, oracle []chain.Result) (chart.Table, error) {
	header := []string{"var", "oracle_var", "gap", "initial", "transport", "injection", "remainder", "residual",
		"transport_defect", "injection_defect", "remainder_defect", "residual_defect"}
	return o.table(learned, header, func(s, i int) ([][]float64, error) {
		if len(oracle) != len(learned) || oracle[s].Solver != learned[s].Solver {
			return nil, errors.New("the oracle's results are for other solvers")
		} else if n := len(o.Problem.Inputs); len(learned[s].Paths) != n || len(oracle[s].Paths) != n {
			return nil, errNoPaths
		}
		d, err := mechanism.Decompose(learned[s].Paths[i], oracle[s].Paths[i])
		c, e := d.Contribution, d.Defect
		return [][]float64{learned[s].Paths[i].Var, oracle[s].Paths[i].Var, d.Gap, d.Initial, c.Transport, c.Injection, c.Remainder,
			c.Residual, e.Transport, e.Injection, e.Remainder, e.Residual}, err
	})
}

// Laws returns each law by its quantiles, in columns such as q0.05. Without levels they are 0.01, 0.05, 0.1, 0.25, 0.5 and so on.
// It has every step if the results kept their Laws or Trajectories, and else step 0, from Final or Samples.
func (o Origin) Laws(results []chain.Result, levels ...float64) (chart.Table, error) {
	if len(levels) == 0 {
		levels = []float64{0.01, 0.05, 0.1, 0.25, 0.5, 0.75, 0.9, 0.95, 0.99}
	}
	var header []string
	for _, level := range levels {
		if header = append(header, fmt.Sprint("q", level)); !(level > 0 && level < 1) {
			return chart.Table{}, fmt.Errorf("the level %g must lie between 0 and 1", level)
		}
	}
	return o.table(results, header, func(s, i int) ([][]float64, error) {
		columns := make([][]float64, len(levels))
		for _, quantile := range quantileFunctions(results[s], i) {
			for j, level := range levels {
				columns[j] = append(columns[j], quantile(level))
			}
		}
		if columns[0] == nil {
			return nil, errors.New("it needs a scalar response's laws: use Sample, or set Final, Laws or Trajectories")
		}
		return columns, nil
	})
}

// quantileFunctions returns one for each step that a result has kept at an input.
func quantileFunctions(r chain.Result, i int) (functions []func(float64) float64) {
	var laws []chain.Law
	var samples [][]float64
	switch {
	case r.Dim > 1:
	case i < len(r.Laws):
		laws = r.Laws[i]
	case i < len(r.Trajectories):
		samples = r.Trajectories[i]
	case i < len(r.Final):
		laws = r.Final[i : i+1]
	case i < len(r.Samples):
		samples = r.Samples[i : i+1]
	}
	for _, law := range laws {
		functions = append(functions, law.Quantile)
	}
	for _, draws := range samples {
		if sorted := slices.Sorted(slices.Values(draws)); len(sorted) > 0 {
			functions = append(functions, func(p float64) float64 { return stat.Quantile(p, stat.Empirical, sorted, nil) })
		}
	}
	return functions
}

// table joins the columns of each solver and input, which are indexed by step.
func (o Origin) table(results []chain.Result, header []string, of func(s, i int) ([][]float64, error)) (chart.Table, error) {
	p := o.Problem
	origin, err := o.cells()
	if err != nil {
		return chart.Table{}, err
	}
	if !slices.EqualFunc(results, p.Solvers, func(r chain.Result, s solver.Solver) bool { return r.Solver == s.Name }) {
		return chart.Table{}, errors.New("the results are not those of the origin's solvers")
	}
	table := chart.Table{Header: []string{"solver", "input"}}
	for j := range p.Inputs[0] {
		table.Header = append(table.Header, fmt.Sprint("x", j+1))
	}
	table.Header = slices.Concat(table.Header, []string{"step", "t"}, header, []string{"engine", "settings", "seed", "score", "version"})
	for s, result := range results {
		for i, x := range p.Inputs {
			columns, err := of(s, i)
			if err == nil && (len(columns[0]) != 1 && len(columns[0]) != len(p.Grid) ||
				slices.ContainsFunc(columns, func(c []float64) bool { return len(c) != len(columns[0]) })) {
				err = errors.New("it does not have a value for each time of the origin's grid")
			}
			if err != nil {
				return chart.Table{}, fmt.Errorf("the result of %s: %w", result.Solver, err)
			}
			for k := range columns[0] {
				row := slices.Concat([]any{result.Solver, i}, exactly(x...), []any{k}, exactly(p.Grid[k]),
					exactly(dataset.Column(columns, k)...))
				table.Rows = append(table.Rows, append(row, origin...))
			}
		}
	}
	return table, nil
}

// exactly spells out numbers, which a table would round. It leaves those that are not finite for the table to refuse.
func exactly(values ...float64) (cells []any) {
	for _, v := range values {
		if dataset.CheckRow([]float64{v}, 1) != nil {
			cells = append(cells, v)
		} else {
			cells = append(cells, strconv.FormatFloat(v, 'g', -1, 64))
		}
	}
	return cells
}

func (o Origin) cells() ([]any, error) {
	if err := o.Problem.Validate(); err != nil {
		return nil, err
	}
	settings := fmt.Sprintf("%+v", o.Settings)
	if o.Problem.Regression {
		settings += " Regression"
	}
	score := ""
	if o.Score != nil {
		score = fmt.Sprintf("%+v", o.Score)
	}
	switch s := o.Settings.(type) {
	case chain.Sampling:
		return []any{"sampling", settings, s.Seed, score, version.String()}, nil
	case chain.Quadrature:
		return []any{"quadrature", settings, nil, score, version.String()}, nil
	}
	return nil, fmt.Errorf("the origin's Settings are %T, and must be a chain.Sampling or a chain.Quadrature", o.Settings)
}
