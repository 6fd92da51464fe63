package study

import (
	"fmt"

	"github.com/varpath/varpath/lib/baseline"
	"github.com/varpath/varpath/lib/oracle"
	"github.com/varpath/varpath/lib/ou"
	"github.com/varpath/varpath/lib/scorenet"
	"github.com/varpath/varpath/lib/solver"
)

// Budget is how much work the study does. The three budgets are defined here and nowhere else.
type Budget struct {
	Name string
	// Tasks and Solvers replace the paper's in every figure and table, if they are set.
	Tasks   []oracle.Task
	Solvers []solver.Solver
	// Steps is K, if it is set. It is used as it is, with a notice if the grid then breaks the Rule.
	Steps int

	Sizes oracle.Sizes
	// Runs is the number of runs of each task, which count from 1.
	Runs int
	// FixedSplits gives all runs of a task the same data, as D.1 does, and each task random streams of
	// its own, which follow its name. Without it, run n of every task draws everything from the seed n.
	FixedSplits bool
	// Seed moves all of the study's random streams, for a fresh repetition of it.
	Seed uint64
	// Reading names the reading that [Budget.Under] applied. It is empty for [Dropout].
	Reading string
	// ReadingSeed is that reading's Seed.
	ReadingSeed uint64

	// Network is the score network's recipe. XsinxNetwork replaces it on Xsinx-Hetero (Table 7).
	Network, XsinxNetwork scorenet.Recipe
	// Calibrated is our own recipe.
	Calibrated scorenet.Recipe
	// Ablation is the small network whose settings the search for the distortion's cause varies.
	Ablation  scorenet.Recipe
	Baselines []baseline.Recipe

	// Rule picks the grid from the Schedule, unless Steps is set.
	Rule     ou.StepRule
	Schedule ou.Schedule
	// ClipMoves makes a recipe's Clip also bound the score's part h·s of each solver step.
	ClipMoves bool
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
	recipe.Seed = b.runSeed(task, run)
	return recipe
}

// StudyTasks returns Tasks, or else the paper's four.
func (b Budget) StudyTasks() []oracle.Task {
	if len(b.Tasks) > 0 {
		return b.Tasks
	}
	return oracle.PaperTasks()
}

// StudySolvers returns Solvers, or else the paper's three.
func (b Budget) StudySolvers() []solver.Solver {
	if len(b.Solvers) > 0 {
		return b.Solvers
	}
	return solver.Paper()
}

// Grid returns the reverse grid that all solvers share.
func (b Budget) Grid() (ou.Grid, error) {
	if b.Steps != 0 {
		return b.Schedule.Grid(b.Steps)
	}
	return b.Rule.Grid(b.Schedule)
}

// SideRuns is the number of runs in experiments that compare many recipes or tasks: Runs, but at most three.
func (b Budget) SideRuns() int { return min(b.Runs, 3) }

// sideInputs is the number of evenly spaced inputs at which those experiments look.
func (b Budget) sideInputs() int { return min(b.PathInputs, 16) }
