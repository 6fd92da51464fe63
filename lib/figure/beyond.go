package figure

import (
	"github.com/varpath/varpath/lib/study"
)

// beyond lists what the paper does not have.
func beyond() []item {
	return []item{
		Cause, Ablation, CauseTiming, Calibrated, CalibratedSpread, SolverCost, SolverCostValues,
		Shapes, ShapeErrors, Ellipses, CovarianceErrors, Diagnostic, DiagnosticRanks,
	}
}

// contrast returns the small network with dropout, which shows the distortion, and the recipe that cures it.
func contrast(b study.Budget) []study.Variant {
	return []study.Variant{{Name: "dropout", Recipe: b.Ablation}, {Name: "calibrated", Recipe: b.Calibrated}}
}
