// Package survey trains the study's recipes on real tables, and scores each solver before a repair and after it.
package survey

import (
	"context"
	"fmt"
	"path/filepath"
	"strings"

	"gonum.org/v1/gonum/stat"

	"github.com/varpath/varpath/internal/collect"
	"github.com/varpath/varpath/lib/chain"
	"github.com/varpath/varpath/lib/chart"
	"github.com/varpath/varpath/lib/dataset"
	"github.com/varpath/varpath/lib/inspect"
	"github.com/varpath/varpath/lib/metric"
	"github.com/varpath/varpath/lib/ou"
	"github.com/varpath/varpath/lib/progress"
	"github.com/varpath/varpath/lib/regress"
	"github.com/varpath/varpath/lib/scorenet"
	"github.com/varpath/varpath/lib/study"
)

// samples is the number of samples for each test row.
const samples = 200

// Recipe is a network, with the grid on which its reading samples it.
type Recipe struct {
	Name    string
	Network scorenet.Recipe
	Grid    ou.Grid
}

// RecipeNamed returns "calibrated", "calibrated-small" or a reading's recipe, at a budget.
func RecipeNamed(b study.Budget, name string) (Recipe, error) {
	recipe := Recipe{Name: name}
	switch name {
	case "calibrated":
		b.Schedule = ou.Schedule{}
		recipe.Network = b.Calibrated
	case "calibrated-small":
		b.Schedule = ou.Schedule{}
		recipe.Network = scorenet.CalibratedSmall()
	default:
		reading, err := study.ReadingNamed(name)
		if err != nil {
			return Recipe{}, err
		}
		if reading.ClipMoves {
			return Recipe{}, fmt.Errorf("the reading %s clips the solvers' steps, which a survey does not do", name)
		}
		b = b.Under(reading)
		recipe.Network = b.Network
	}
	var err error
	recipe.Grid, err = b.Grid()
	return recipe, err
}

// Survey is what to try on each table.
type Survey struct {
	Lab     *study.Lab
	Recipes []Recipe
	Splits  []int
}

// Run returns the means and standard deviations over the splits. Each file's last column is its target.
func (s Survey) Run(ctx context.Context, files []string) (chart.Table, error) {
	results := chart.Table{Header: collect.Header([]string{"table", "recipe", "solver", "repaired"}, "coverage", "crps", "ratio")}
	for _, file := range files {
		table, err := regress.ReadFile(ctx, file, regress.Format{})
		if err != nil {
			return chart.Table{}, err
		}
		title := strings.TrimSuffix(filepath.Base(file), filepath.Ext(file))
		for _, recipe := range s.Recipes {
			rows, err := s.rows(ctx, table, title, recipe)
			if err != nil {
				return chart.Table{}, fmt.Errorf("%s, %s: %w", file, recipe.Name, err)
			}
			results.Rows = append(results.Rows, rows...)
		}
	}
	return results, nil
}

// scored is one solver's coverage, CRPS and variance ratio on one split.
type scored struct {
	solver   string
	repaired bool
	measures []float64
}

func (s Survey) rows(ctx context.Context, table *regress.Table, title string, recipe Recipe) (rows [][]any, _ error) {
	target := table.Names()[len(table.Names())-1]
	var bySplit [][]scored
	for _, split := range s.Splits {
		data, err := table.Splits(progress.With(ctx, nil), split, target) // the reader's notices would come once a split
		if err != nil {
			return nil, err
		}
		data.Name = title
		recipe.Network.Seed = uint64(split)
		scores, err := s.beforeAndAfter(ctx, data, recipe)
		if err != nil {
			return nil, fmt.Errorf("split %d: %w", split, err)
		}
		bySplit = append(bySplit, scores)
	}
	for n, first := range bySplit[0] {
		cells := collect.Cells(bySplit, func(scores []scored) []float64 { return scores[n].measures })
		rows = append(rows, append([]any{title, recipe.Name, first.solver, first.repaired}, cells...))
	}
	return rows, nil
}

func (s Survey) beforeAndAfter(ctx context.Context, data dataset.Splits, recipe Recipe) (all []scored, _ error) {
	network, err := s.Lab.Train(ctx, data, recipe.Network)
	if err != nil {
		return nil, err
	}
	repair, err := inspect.Fit(ctx, network.Score(), recipe.Grid, data.Validation.Head(inspect.MaxRows), data.YScale)
	if err != nil {
		return nil, fmt.Errorf("the repair: %w", err)
	}
	mended, err := repair.Apply(network.Score())
	if err != nil {
		return nil, err
	}
	observed := dataset.Column(data.Test.Y, 0)
	for i, score := range []ou.Score{network.Score(), mended} {
		p := chain.Problem{Score: score, Solvers: s.Lab.Budget.StudySolvers(), Grid: recipe.Grid, Inputs: data.Test.X}
		results, err := chain.Sample(ctx, p, chain.Sampling{Samples: samples, Seed: recipe.Network.Seed})
		if err != nil {
			return nil, err
		}
		for _, result := range results {
			for row, standardized := range result.Samples {
				result.Samples[row] = data.YScale.Restore(standardized)
			}
			scores, err := metric.Score(result.Samples, observed)
			if err != nil {
				return nil, err
			}
			ratio := stat.Mean(result.Vars(), nil) / (scores.RMSE * scores.RMSE)
			all = append(all, scored{result.Solver, i == 1, []float64{scores.PICP, scores.CRPS, ratio}})
		}
	}
	return all, nil
}
