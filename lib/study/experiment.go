package study

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"

	"github.com/varpath/varpath/internal/key"
	"github.com/varpath/varpath/internal/origin"
	"github.com/varpath/varpath/lib/oracle"
	"github.com/varpath/varpath/lib/ou"
	"github.com/varpath/varpath/lib/scorenet"
)

// Experiment is a stored measurement of one run. Measure sees its settings and the run, and no budget.
// Both are in the key, whole, so a setting cannot be used and left out.
type Experiment[Settings, Result any] struct {
	Name string
	// Version is raised when Measure's code changes. In a notebook there is no need: the key covers a cell's code.
	Version int
	Measure func(context.Context, Settings, Run) (Result, error)
	// Apart is for an experiment whose networks are not shipped. Its results lie in a store of their own,
	// because the others can be made again from the shipped networks and these cannot.
	Apart bool
	// record puts the results there too, and leaves the networks where they are.
	record bool
}

// Subject names a run by what makes it, so that a stored result is found without the network.
type Subject struct {
	Task   oracle.Task
	Number int
	// Recipe's Seed is replaced by the run's. With the zero Recipe the run has data and no network.
	Recipe scorenet.Recipe
}

// Subject returns a run of a task with the budget's network.
func (b Budget) Subject(task oracle.Task, number int) Subject {
	return Subject{task, number, b.Recipe(task, number)}
}

// On returns the experiment's result for a subject, and trains and measures if it is not stored.
func (e Experiment[Settings, Result]) On(ctx context.Context, lab *Lab, s Subject, settings Settings) (Result, error) {
	result, err := e.on(ctx, lab, s, settings)
	if err != nil {
		err = fmt.Errorf("%s, run %d: %w", s.Task.Name, s.Number, err)
	}
	return result, err
}

type witnessed[Result any] struct {
	Result  Result
	Witness key.Witness
}

func (e Experiment[Settings, Result]) on(ctx context.Context, lab *Lab, s Subject, settings Settings) (none Result, _ error) {
	if lab == nil || e.Measure == nil {
		return none, errors.New("an experiment needs a lab and a Measure")
	}
	lab.note(ctx, settings)
	origin.From(ctx).Score(ou.Label{Task: s.Task.Name, Name: describe(s.Recipe)})
	origin.From(ctx).Run(s.Number)
	results := lab.store
	if e.Apart || e.record || lab.record {
		results = lab.apart().store
	}
	if e.Apart {
		lab = lab.apart()
	}
	b := lab.Budget
	draw, err := key.DrawOf(s.Task, b.Sizes, b.dataSeed(s.Task, s.Number))
	if err != nil {
		return none, err
	}
	s.Recipe.Seed = 0
	parts := []any{e.Version, key.Source(e.Measure), settings,
		s.Task.Name, s.Number, b.runSeed(s.Task, s.Number), s.Recipe, key.TrainingVersion, draw.Fingerprint}
	for {
		fresh := false
		stored, err := remember(ctx, lab, results, e.Name, parts, func() (w witnessed[Result], err error) {
			run, err := lab.run(ctx, s, lab.Train)
			if err != nil {
				return w, err
			}
			var witness func() key.Witness
			run.Task, witness = draw.Watch(s.Task)
			w.Result, err = e.Measure(lab.sharing(ctx, e.Name, e.Version), settings, run)
			w.Witness = witness()
			fresh = true
			return w, err
		})
		now := draw.Witness(s.Task, stored.Witness.Inputs)
		if err != nil || fresh || now.Laws == stored.Witness.Laws {
			return stored.Result, err
		}
		// The task was edited between the data's inputs, and just where this measurement looks.
		parts = append(parts, now.Laws)
	}
}

// apart returns the lab for an experiment whose networks are not shipped.
func (lab *Lab) apart() *Lab {
	apart := *lab
	apart.localNetworks = true
	for _, dir := range []*string{&apart.store.Dir, &apart.store.Shipped, &apart.store.Export} {
		if *dir != "" {
			*dir = filepath.Join(*dir, "search")
		}
	}
	return &apart
}

type storeKey struct{}

// sharing prepares the context of an experiment's Measure. What that stores on its way is keyed by the experiment's version too.
func (lab *Lab) sharing(ctx context.Context, name string, version int) context.Context {
	ctx, _ = origin.Watch(ctx) // The settings have said what runs, so a stored result gets the same footer as a new one.
	return context.WithValue(ctx, storeKey{}, &Lab{store: lab.store, within: []any{name, version}})
}

// shared returns, inside Measure, a lab with no budget. It stores what several runs have in common.
func shared(ctx context.Context) *Lab { return ctx.Value(storeKey{}).(*Lab) }
