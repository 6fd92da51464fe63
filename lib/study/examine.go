package study

import (
	"context"
	"fmt"

	"github.com/varpath/varpath/lib/oracle"
	"github.com/varpath/varpath/lib/scorenet"
)

// subject names a network by the settings that make it.
type subject struct {
	Task   oracle.Task
	Number int
	Recipe scorenet.Recipe
}

// examine remembers a measurement of a network. The key is made of settings and not of weights, so that
// finding a hundred stored measurements does not mean drawing a hundred data sets.
func examine[T any](ctx context.Context, lab *Lab, name string, s subject, settings []any, measure func(Run) (T, error)) (T, error) {
	s.Recipe.Seed = 0
	value, err := Remember(ctx, lab, name, []any{trainingVersion, lab.Budget.Sizes, s, settings}, func() (none T, _ error) {
		run, err := lab.RunWith(ctx, s.Task, s.Number, s.Recipe)
		if err != nil {
			return none, err
		}
		return measure(run)
	})
	if err != nil {
		err = fmt.Errorf("%s, run %d: %w", s.Task.Name, s.Number, err)
	}
	return value, err
}
