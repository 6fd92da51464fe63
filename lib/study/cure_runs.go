package study

import (
	"context"
	"fmt"

	"github.com/varpath/varpath/lib/internal/store"
	"github.com/varpath/varpath/lib/oracle"
	"github.com/varpath/varpath/lib/scorenet"
)

// RunWith is Run with any recipe. The run's number replaces the recipe's Seed.
func (lab *Lab) RunWith(ctx context.Context, task oracle.Task, number int, recipe scorenet.Recipe) (Run, error) {
	recipe.Seed = uint64(number)
	return lab.run(ctx, task, number, recipe, lab.Train)
}

// SideRuns is the number of runs in experiments that compare many recipes or tasks: Runs, but at most three.
func (b Budget) SideRuns() int { return min(b.Runs, 3) }

// sideInputs is the number of evenly spaced inputs at which those experiments look.
func (b Budget) sideInputs() int { return min(b.PathInputs, 16) }

// subject names a network by the settings that make it.
type subject struct {
	Task   oracle.Task
	Number int
	Recipe scorenet.Recipe
}

// examine remembers a measurement of a network. The key is made of settings and not of weights, so that
// finding a hundred stored measurements does not mean drawing a hundred data sets.
func examine[T any](ctx context.Context, lab *Lab, name string, s subject, settings []any, measure func(Run) (T, error)) (value T, err error) {
	defer func() {
		if err != nil {
			err = fmt.Errorf("%s, run %d: %w", s.Task.Name, s.Number, err)
		}
	}()
	s.Recipe.Seed = 0
	key, err := resultKey(name, []any{trainingVersion, lab.Budget.Sizes, s, settings})
	if err != nil {
		return value, err
	}
	// An export must hold the network too, although a stored measurement does not need it.
	if lab.store.Export != "" {
		if _, exported := store.Load[T](ctx, store.Store{Dir: lab.store.Export}, key); !exported {
			if _, err := lab.RunWith(ctx, s.Task, s.Number, s.Recipe); err != nil {
				return value, err
			}
		}
	}
	return store.Remember(ctx, lab.store, key, func() (T, error) {
		run, err := lab.RunWith(ctx, s.Task, s.Number, s.Recipe)
		if err != nil {
			return value, err
		}
		return measure(run)
	})
}

// relativeErrors returns v/σ²(x) − 1 for standardized variances v at some inputs.
func (r Run) relativeErrors(inputs [][]float64, variances []float64) []float64 {
	errs := r.Data.YScale.RestoreVar(variances)
	for i, truth := range r.Task.Vars(inputs) {
		errs[i] = errs[i]/truth - 1
	}
	return errs
}
