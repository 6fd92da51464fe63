package study

import (
	"fmt"
	"reflect"

	"github.com/varpath/varpath/lib/baseline"
	"github.com/varpath/varpath/lib/oracle"
	"github.com/varpath/varpath/lib/ou"
	"github.com/varpath/varpath/lib/scorenet"
)

// Budget is how much work the study does. The three budgets are defined here and nowhere else.
type Budget struct {
	Name  string
	Sizes oracle.Sizes
	// Runs is the number of independent runs of each task. Run n uses the seed n, counted from 1,
	// for its data, its networks and its samples.
	Runs int

	// Network is the score network's recipe. XsinxNetwork replaces it on Xsinx-Hetero (Table 7).
	Network, XsinxNetwork scorenet.Recipe
	// Calibrated is our own recipe.
	Calibrated scorenet.Recipe
	// Ablation is the small network whose settings the search for the distortion's cause varies.
	Ablation  scorenet.Recipe
	Baselines []baseline.Recipe

	// Rule picks the grid from the default schedule.
	Rule ou.StepRule
	// Samples is M, the samples for each input. Repetitions is R, for the endpoint variance (D.5).
	Samples, Repetitions int
	// PathInputs is the number of inputs at which whole paths are studied.
	PathInputs int
}

// Paper returns the budget of Tables 5 to 8 and D.5. The paper does not say at how many inputs it studies paths.
func Paper() Budget {
	small := scorenet.Standard().WithSteps(5_000)
	small.Width, small.Frequencies, small.Batch, small.Times, small.LearningRate = 32, 4, 256, 1, 1.5e-2
	return Budget{
		Name: "paper", Sizes: oracle.Sizes{Train: 45_000, Validation: 2_500, Test: 2_500}, Runs: 5,
		Network: scorenet.Paper(), XsinxNetwork: scorenet.PaperXsinx(), Calibrated: scorenet.Calibrated(), Ablation: small,
		Baselines: []baseline.Recipe{baseline.MCDropout(), baseline.DeepHetero()},
		Samples:   200, Repetitions: 5, PathInputs: 128,
	}
}

// Standard returns the default budget: the paper's, with much shorter training.
func Standard() Budget {
	b := Paper()
	b.Name, b.Network, b.XsinxNetwork = "standard", scorenet.Standard(), scorenet.Standard()
	for i, recipe := range b.Baselines {
		b.Baselines[i] = recipe.WithSteps(4_000)
	}
	return b
}

// Smoke returns a budget that takes seconds. It is for tests: its numbers mean little.
func Smoke() Budget {
	b := Standard()
	b.Name, b.Sizes, b.Runs = "smoke", oracle.Sizes{Train: 2_000, Validation: 100, Test: 100}, 2
	for _, recipe := range []*scorenet.Recipe{&b.Network, &b.XsinxNetwork, &b.Calibrated, &b.Ablation} {
		*recipe = recipe.WithSteps(200)
		recipe.Width, recipe.Depth, recipe.Batch, recipe.LearningRate = 24, 2, 32, 1e-2
	}
	for i, recipe := range b.Baselines {
		recipe.Width, recipe.Depth = 16, 2
		b.Baselines[i] = recipe.WithSteps(100)
	}
	b.Rule = ou.StepRule{MinSteps: 24, MaxRatio: 4}
	b.Samples, b.Repetitions, b.PathInputs = 40, 2, 12
	return b
}

// BudgetNamed returns the budget "smoke", "standard" or "paper".
func BudgetNamed(name string) (Budget, error) {
	for _, budget := range []Budget{Smoke(), Standard(), Paper()} {
		if budget.Name == name {
			return budget, nil
		}
	}
	return Budget{}, fmt.Errorf("unknown budget %q: use smoke, standard or paper", name)
}

// Recipe returns the score network's recipe for one run of a task.
func (b Budget) Recipe(task oracle.Task, run int) scorenet.Recipe {
	recipe := b.Network
	if task.Name == oracle.Xsinx.Name {
		recipe = b.XsinxNetwork
	}
	recipe.Seed = uint64(run)
	return recipe
}

// Label is the budget's name, marked as changed if a setting is not that of the budget with the name.
func (b Budget) Label() string {
	if original, err := BudgetNamed(b.Name); err != nil || !reflect.DeepEqual(b, original) {
		return b.Name + " (changed)"
	}
	return b.Name
}

// Grid returns the reverse grid that all solvers share.
func (b Budget) Grid() (ou.Grid, error) { return b.Rule.Grid(ou.Schedule{}) }

// SideRuns is the number of runs in experiments that compare many recipes or tasks: Runs, but at most three.
func (b Budget) SideRuns() int { return min(b.Runs, 3) }

// sideInputs is the number of evenly spaced inputs at which those experiments look.
func (b Budget) sideInputs() int { return min(b.PathInputs, 16) }
