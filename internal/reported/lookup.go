package reported

import (
	"math"

	"github.com/varpath/varpath/lib/mechanism"
	"github.com/varpath/varpath/lib/metric"
	"github.com/varpath/varpath/lib/study"
)

// Unknown stands for a figure that does not exist. A budget may lack a solver that a claim is about, and the paper has no
// figures for our own tasks and solvers.
// Such a figure is unknown, which spreads through any formula and leaves its cell empty.
var Unknown = math.NaN()

// The solvers that the paper's claims name.
const EM, ExpInt, PFODE = "EM", "ExpInt", "PF-ODE"

// Solver returns the findings of the solver with a name.
func Solver(o study.Outcome, name string) study.Findings {
	for _, f := range o.Solvers {
		if f.Solver == name {
			return f
		}
	}
	return study.Findings{Scores: metric.Scores{RMSE: Unknown, CoverageQICE: Unknown}, HighRatio: Unknown,
		Accounting: mechanism.Accounting{Learned: Unknown, OracleBias: Unknown, Gap: Unknown}}
}

// Regime returns a solver's summary over a variance regime, counted from the lowest.
func Regime(o study.Outcome, name string, regime int) mechanism.Summary {
	if regimes := Solver(o, name).Regimes; regime < len(regimes) {
		return regimes[regime].Summary
	}
	return mechanism.Summary{GapMean: Unknown, TransportShare: Unknown}
}

// RMSE, QICE and VarMSE are a solver's entries in Tables 1 and 10.
func RMSE(o study.Outcome, name string) float64   { return Solver(o, name).Scores.RMSE }
func QICE(o study.Outcome, name string) float64   { return Solver(o, name).Scores.CoverageQICE }
func VarMSE(o study.Outcome, name string) float64 { return Solver(o, name).Accounting.Learned }

// PercentOver is how far a value lies above a reference.
func PercentOver(value, reference float64) float64 { return 100 * (value/reference - 1) }
