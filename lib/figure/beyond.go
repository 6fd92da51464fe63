package figure

import (
	"slices"

	"github.com/varpath/varpath/lib/oracle"
	"github.com/varpath/varpath/lib/study"
)

// beyond lists what the paper does not have.
func beyond() []item {
	return []item{
		Cause, AttributionMapDropout, ablation, CauseTiming, calibrated, CalibratedSpread, SolverCost, solverCostValues,
		Shapes, ShapeErrors, Ellipses, CovarianceErrors, Diagnostic, DiagnosticRanks, Heads, headValues,
		Samplers, samplerValues, Processes,
	}
}

func among(items []item, name string) bool {
	return slices.ContainsFunc(items, func(i item) bool { return i.name() == name })
}

func bringsRecipes(name string) bool { return among(beyond(), name) }

// labFor returns the lab that draws an item. Our own experiments bring their own recipes, and always use
// the dropout reading's horizon and its fresh data for each run.
func labFor(name string, lab *study.Lab) *study.Lab {
	switch {
	case among(prediction(), name):
		return lab.Prediction()
	case bringsRecipes(name) && lab.Budget.Reading != study.Dropout.Name:
		return lab.Under(study.Dropout)
	}
	return lab
}

// tasksOr returns the budget's own tasks if it has any, for an experiment whose usual tasks are not the paper's.
func tasksOr(b study.Budget, usual []oracle.Task) []oracle.Task {
	if len(b.Tasks) > 0 {
		return b.Tasks
	}
	return usual
}

// contrast returns the small network with dropout, which shows the distortion, and the recipe that cures it.
func contrast(b study.Budget) []study.Variant {
	return []study.Variant{{Name: "dropout", Recipe: b.Ablation}, {Name: "calibrated", Recipe: b.Calibrated}}
}
