package study

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/varpath/varpath/lib/oracle"
	"github.com/varpath/varpath/lib/ou"
	"github.com/varpath/varpath/lib/scorenet"
	"github.com/varpath/varpath/lib/solver"
)

// Label is the budget's name and its reading, marked as changed if a setting is not theirs.
func (b Budget) Label() string {
	if len(b.changes()) > 0 {
		return b.title() + " (changed)"
	}
	return b.title()
}

// Describe is Label with the changes spelled out. It tells of the settings: for what a cell really ran, use chain.Describe.
func (b Budget) Describe() string {
	if changes := b.changes(); len(changes) > 0 {
		return b.title() + " (changed: " + strings.Join(changes, "; ") + ")"
	}
	return b.title()
}

func (b Budget) title() string { return b.Name + ", " + b.Reading + " reading" }

// describe names a recipe's network by the budget and the reading that have this very recipe, if any do.
func describe(recipe scorenet.Recipe) string {
	recipe.Seed = 0
	if recipe == (scorenet.Recipe{}) {
		return "" // a run with no network
	}
	for _, sizes := range []Budget{standardSizes(), paperSizes(), smokeSizes()} {
		for _, reading := range []Reading{LogNoise, Dropout, Literal, SNR, SNRControl} {
			b := sizes.Under(reading)
			if recipe == b.Network || recipe == b.XsinxNetwork {
				return fmt.Sprintf("%s network (%s budget)", reading.Name, b.Name)
			}
		}
		switch recipe {
		case sizes.Calibrated:
			return fmt.Sprintf("calibrated network (%s budget)", sizes.Name)
		case sizes.Ablation:
			return fmt.Sprintf("small dropout network (%s budget)", sizes.Name)
		}
	}
	return recipe.Describe()
}

// The paper's solvers and tasks are variables, which a cell can replace. These are as the library has them.
var paperSolvers, paperTasks = solver.Paper(), oracle.PaperTasks()

func (b Budget) changes() (changes []string) {
	original, budgetErr := BudgetNamed(b.Name)
	reading, readingErr := ReadingNamed(b.Reading)
	if budgetErr != nil || readingErr != nil {
		return []string{"it is not one of the library's"}
	}
	if !slices.EqualFunc(b.StudySolvers(), paperSolvers, sameSolver) {
		changes = append(changes, "solvers "+names(b.StudySolvers(), func(s solver.Solver) string { return s.Name }))
	}
	if !slices.EqualFunc(b.StudyTasks(), paperTasks, sameTask) {
		changes = append(changes, "tasks "+names(b.StudyTasks(), func(t oracle.Task) string { return t.Name }))
	}
	if b.Steps != 0 {
		changes = append(changes, fmt.Sprint("K = ", b.Steps))
	}
	b.Solvers, b.Tasks, b.Steps = nil, nil, 0
	ours, theirs := reflect.ValueOf(b), reflect.ValueOf(original.Under(reading))
	for i := range ours.NumField() {
		if field := ours.Field(i); !reflect.DeepEqual(field.Interface(), theirs.Field(i).Interface()) {
			change := ours.Type().Field(i).Name
			if field.Kind() != reflect.Struct && field.Kind() != reflect.Slice {
				change += fmt.Sprint(" = ", field)
			}
			changes = append(changes, change)
		}
	}
	return changes
}

func sameCode(f, g any) bool { return reflect.ValueOf(f).Pointer() == reflect.ValueOf(g).Pointer() }

func sameSolver(a, b solver.Solver) bool {
	return a.Name == b.Name && sameCode(a.Step, b.Step) && sameCode(a.Noise, b.Noise) &&
		sameCode(a.Multistep, b.Multistep) && sameCode(a.Raise, b.Raise)
}

func sameTask(a, b oracle.Task) bool {
	return a.Name == b.Name && a.Min == b.Min && a.Max == b.Max && sameCode(a.Law, b.Law)
}

func names[T any](list []T, name func(T) string) string {
	words := make([]string, len(list))
	for i, item := range list {
		words[i] = name(item)
	}
	return strings.Join(words, ", ")
}

// brokenRule returns a notice if a grid has the budget's Steps, and the step rule asks for more. Otherwise it returns "".
func (b Budget) brokenRule(grid ou.Grid) string {
	if b.Steps != grid.Steps() || grid.Validate() != nil {
		return ""
	}
	ruled, err := b.Rule.Grid(b.Schedule)
	if err != nil || b.Steps >= ruled.Steps() {
		return ""
	}
	return fmt.Sprintf("K = %d is used as given, but it breaks the step rule, which asks for %d steps: the largest h/ϑ² is %.3g.",
		b.Steps, ruled.Steps(), grid.MaxRatio())
}
