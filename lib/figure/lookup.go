package figure

import (
	"math"

	"github.com/varpath/varpath/lib/mechanism"
	"github.com/varpath/varpath/lib/metric"
	"github.com/varpath/varpath/lib/study"
)

// A budget may lack a solver that a claim is about, and the paper has no figures for our own tasks and solvers.
// Such a figure is unknown, which spreads through any formula and leaves its cell empty.
var unknown = math.NaN()

func cell(value float64) any {
	if math.IsNaN(value) || math.IsInf(value, 0) {
		return nil
	}
	return value
}

// The solvers that the paper's claims name.
const em, expInt, pfODE = "EM", "ExpInt", "PF-ODE"

func solverOf(o study.Outcome, name string) study.Findings {
	for _, f := range o.Solvers {
		if f.Solver == name {
			return f
		}
	}
	return study.Findings{Scores: metric.Scores{RMSE: unknown, CoverageQICE: unknown}, HighRatio: unknown,
		Accounting: mechanism.Accounting{Learned: unknown, OracleBias: unknown, Gap: unknown}}
}

func regimeOf(o study.Outcome, name string, regime int) mechanism.Summary {
	if regimes := solverOf(o, name).Regimes; regime < len(regimes) {
		return regimes[regime].Summary
	}
	return mechanism.Summary{GapMean: unknown, TransportShare: unknown}
}

func rmse(o study.Outcome, name string) float64   { return solverOf(o, name).Scores.RMSE }
func qice(o study.Outcome, name string) float64   { return solverOf(o, name).Scores.CoverageQICE }
func varMSE(o study.Outcome, name string) float64 { return solverOf(o, name).Accounting.Learned }
