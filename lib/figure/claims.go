package figure

import (
	"fmt"
	"math"

	"github.com/varpath/varpath/lib/mechanism"
	"github.com/varpath/varpath/lib/oracle"
	"github.com/varpath/varpath/lib/solver"
	"github.com/varpath/varpath/lib/study"
)

// The claims of section 4, in its order.
const (
	nearBestRMSE  = "EM and ExpInt are near the best RMSE"
	bestQICE      = "Their QICE is best on two tasks"
	worseRMSE     = "PF-ODE is worse on RMSE"
	worseQICE     = "PF-ODE is worse on QICE"
	overstates    = "PF-ODE overstates high variance"
	gapExplains   = "The gap mean explains variance error better than KL"
	gapDominates  = "The gap dominates the oracle bias"
	gapByRegime   = "PF-ODE's gap is the larger only at high variance"
	sharesAsTable = "The leading mechanism is the reported one"
)

var claims = []string{nearBestRMSE, bestQICE, worseRMSE, worseQICE, overstates, gapExplains, gapDominates, gapByRegime, sharesAsTable}

// side is where a claim puts a measure: above or below a threshold.
type side struct {
	above     bool
	threshold float64
}

func above(threshold float64) side { return side{true, threshold} }
func below(threshold float64) side { return side{false, threshold} }

func (s side) String() string {
	if s.above {
		return fmt.Sprint("above ", s.threshold)
	}
	return fmt.Sprint("below ", s.threshold)
}

// check is one test of a claim on one task.
type check struct {
	claim, measure string
	side           side
	// value measures one run. It is NaN if the outcome lacks what it needs, which leaves the cell empty.
	value func(study.Outcome) float64
}

// The paper's words are no numbers. These are our readings of "close to" and "substantially", in percent.
const near, substantial = 1, 10

func checks(task string) []check {
	list := []check{
		{nearBestRMSE, "the worse one's RMSE over the best model's, %", below(near), rmseOverBest},
		{worseRMSE, "its RMSE over the worse of the others, %", above(0), func(o study.Outcome) float64 {
			return percentOver(o.Solvers[pfODE].Scores.RMSE, max(o.Solvers[em].Scores.RMSE, o.Solvers[expInt].Scores.RMSE))
		}},
		{worseQICE, "its QICE minus the worse of the others", above(0), func(o study.Outcome) float64 {
			return o.Solvers[pfODE].Scores.CoverageQICE - max(o.Solvers[em].Scores.CoverageQICE, o.Solvers[expInt].Scores.CoverageQICE)
		}},
		{overstates, "its variance over σ² in the high regime, %", above(substantial), highVarianceExcess},
	}
	theirs := reportedOutcome(task)
	if qiceLead(theirs) > 0 {
		list = append(list, check{bestQICE, "the best other QICE minus their best", above(0), qiceLead})
	}
	for s, method := range solver.Paper() {
		list = append(list, check{gapDominates, method.Name + ": gap / (gap + oracle bias), %", above(50), func(o study.Outcome) float64 {
			a := o.Solvers[s].Accounting
			return 100 * a.Gap / (a.Gap + a.OracleBias)
		}})
	}
	for r, regime := range []string{"low", "middle", "high"} {
		ratio := func(o study.Outcome) float64 {
			return o.Solvers[pfODE].Regimes[r].GapMean / o.Solvers[em].Regimes[r].GapMean
		}
		if task == oracle.Xsinx.Name {
			list = append(list, check{gapByRegime, regime + " regime: its gap / EM's", side{ratio(theirs) > 1, 1}, ratio})
		}
		for s, method := range solver.Paper() {
			share := func(o study.Outcome) float64 { return 100 * o.Solvers[s].Regimes[r].TransportShare }
			list = append(list, check{sharesAsTable, fmt.Sprintf("%s, %s regime: transport's share, %%", method.Name, regime), side{share(theirs) > 50, 50}, share})
		}
	}
	return list
}

func percentOver(value, reference float64) float64 { return 100 * (value/reference - 1) }

// rmseOverBest takes the true mean for the best model where there are no baselines, as under quadrature.
func rmseOverBest(o study.Outcome) float64 {
	best := math.Inf(1)
	if len(o.Baselines) == 0 {
		best = o.Truth.RMSE
	}
	for _, model := range models(o) {
		best = min(best, model.Scores.RMSE)
	}
	return percentOver(max(o.Solvers[em].Scores.RMSE, o.Solvers[expInt].Scores.RMSE), best)
}

// qiceLead is positive when EM or ExpInt has the least QICE of all models.
func qiceLead(o study.Outcome) float64 {
	if len(o.Baselines) == 0 {
		return math.NaN()
	}
	others := math.Inf(1)
	for _, model := range models(o)[pfODE:] {
		others = min(others, model.Scores.CoverageQICE)
	}
	return others - min(o.Solvers[em].Scores.CoverageQICE, o.Solvers[expInt].Scores.CoverageQICE)
}

func highVarianceExcess(o study.Outcome) float64 {
	regimes, err := mechanism.Regimes(o.TrueVar)
	if err != nil {
		return math.NaN() // the paper draws this and gives no number
	}
	learned, truth := 0.0, 0.0
	for _, i := range regimes[len(regimes)-1].Inputs {
		learned, truth = learned+o.Solvers[pfODE].Var[i], truth+o.TrueVar[i]
	}
	return percentOver(learned, truth)
}
