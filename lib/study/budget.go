package study

import (
	"fmt"

	"github.com/varpath/varpath/internal/measure"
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
	// Reading is the name of the reading that [Budget.Under] applied, and ReadingSeed is its Seed.
	Reading     string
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

// Paper returns the budget of Tables 5 to 8 and D.5, under the default reading.
func Paper() Budget { return paperSizes().Under(LogNoise) }

// Standard returns the default budget: the paper's, with much shorter training.
func Standard() Budget { return standardSizes().Under(LogNoise) }

// Smoke returns a budget that takes seconds. It is for tests: its numbers mean little.
func Smoke() Budget { return smokeSizes().Under(LogNoise) }

// budgets holds each budget before a reading is applied to it.
var budgets = map[string]func() Budget{"paper": paperSizes, "standard": standardSizes, "smoke": smokeSizes}

func paperSizes() Budget {
	small := scorenet.Standard().WithSteps(5_000)
	small.Width = 32
	small.Frequencies = 4
	small.Batch = 256
	small.Times = 1
	small.LearningRate = 1.5e-2
	return Budget{
		Name: "paper", Sizes: oracle.Sizes{Train: 45_000, Validation: 2_500, Test: 2_500}, Runs: 5,
		Network: scorenet.Paper(), XsinxNetwork: scorenet.PaperXsinx(), Calibrated: scorenet.Calibrated(), Ablation: small,
		Baselines: []baseline.Recipe{baseline.MCDropout(), baseline.DeepHetero()},
		Samples:   200, Repetitions: 5,
		PathInputs: 128, // The paper does not say at how many inputs it studies paths.
	}
}

func standardSizes() Budget {
	b := paperSizes()
	b.Name = "standard"
	b.Network, b.XsinxNetwork = scorenet.Standard(), scorenet.Standard()
	for i, recipe := range b.Baselines {
		b.Baselines[i] = recipe.WithSteps(4_000)
	}
	return b
}

func smokeSizes() Budget {
	b := standardSizes()
	b.Name = "smoke"
	b.Sizes = oracle.Sizes{Train: 2_000, Validation: 100, Test: 100}
	b.Runs = 2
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
	sizes, found := budgets[name]
	if !found {
		return Budget{}, fmt.Errorf("unknown budget %q: use smoke, standard or paper", name)
	}
	return sizes().Under(LogNoise), nil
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

// CalibratedGrid returns the grid for the calibrated recipe: the study's, with twice the steps.
// With a score this good, the step error of EM and ExpInt on the study's grid would be the larger error.
func (b Budget) CalibratedGrid() (ou.Grid, error) {
	grid, err := b.Grid()
	if err != nil {
		return nil, err
	}
	return b.Schedule.Grid(2 * grid.Steps())
}

func (b Budget) draws() measure.Draws {
	return measure.Draws{Samples: b.Samples, Repetitions: b.Repetitions}
}
