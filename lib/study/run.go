package study

import (
	"context"
	"fmt"

	"github.com/varpath/varpath/internal/measure"
	"github.com/varpath/varpath/lib/chain"
	"github.com/varpath/varpath/lib/dataset"
	"github.com/varpath/varpath/lib/oracle"
	"github.com/varpath/varpath/lib/scorenet"
)

// Run is one independent piece of the study: a draw of a task's data, and a network trained on it.
type Run struct {
	Task oracle.Task
	// Number counts from 1. Seed follows from it, and seeds the run's networks and samples.
	Number  int
	Seed    uint64
	Data    dataset.Splits
	Network *scorenet.Network
}

// Run returns a run of a task, with the budget's network.
func (lab *Lab) Run(ctx context.Context, task oracle.Task, number int) (Run, error) {
	if lab == nil {
		return Run{}, errNoLab
	}
	return lab.RunWith(ctx, task, number, lab.Budget.Recipe(task, number))
}

// RunWith is Run with any recipe. The run's Seed replaces the recipe's.
func (lab *Lab) RunWith(ctx context.Context, task oracle.Task, number int, recipe scorenet.Recipe) (Run, error) {
	if err := recipe.Validate(); err != nil {
		return Run{}, err
	}
	return lab.run(ctx, Subject{task, number, recipe}, lab.Train)
}

// WithoutDropout returns a lab on the same store whose score networks have no dropout.
func (lab *Lab) WithoutDropout() *Lab {
	other := *lab.must()
	other.Budget.Network.Dropout, other.Budget.XsinxNetwork.Dropout = 0, 0
	return &other
}

func (lab *Lab) run(ctx context.Context, s Subject,
	obtain func(context.Context, dataset.Splits, scorenet.Recipe) (*scorenet.Network, error),
) (run Run, err error) {
	if lab == nil {
		return Run{}, errNoLab
	}
	if s.Number < 1 {
		return Run{}, fmt.Errorf("runs count from 1, so there is no run %d", s.Number)
	}
	run = Run{Task: s.Task, Number: s.Number, Seed: lab.Budget.runSeed(s.Task, s.Number)}
	run.Data, err = lab.Budget.Data(s.Task, s.Number)
	if err != nil || s.Recipe == (scorenet.Recipe{}) {
		return run, err
	}
	s.Recipe.Seed = run.Seed
	run.Network, err = obtain(ctx, run.Data, s.Recipe)
	if run.Network != nil {
		run.Network.Label.Name += fmt.Sprint(", run ", s.Number)
	}
	return run, err
}

// Problem returns the run's network with the budget's solvers and grid.
func (lab *Lab) Problem(run Run, inputs [][]float64) (chain.Problem, error) {
	if lab == nil {
		return chain.Problem{}, errNoLab
	}
	chains, err := lab.Budget.Chains()
	p := chains.Problem(run, run.Network.Score())
	p.Inputs = inputs
	return p, err
}

func (r Run) truth() measure.Truth { return measure.Truth{Task: r.Task, Scale: r.Data.YScale} }
