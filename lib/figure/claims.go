package figure

import (
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/varpath/varpath/lib/oracle"
	"github.com/varpath/varpath/lib/study"
)

// The claims of section 4, in its order.
const (
	nearBestRMSE  = "EM and ExpInt are near the best RMSE"
	bestQICE      = "Their QICE is best on two tasks"
	worseRMSE     = "PF-ODE is worse on RMSE"
	worseQICE     = "PF-ODE is worse on QICE"
	tracks        = "EM and ExpInt track the true variance"
	overstates    = "PF-ODE overstates high variance"
	gapExplains   = "The gap mean explains variance error better than KL"
	gapDominates  = "The gap dominates the oracle bias"
	gapByRegime   = "PF-ODE's gap is the larger only at high variance"
	sharesAsTable = "The leading mechanism is the reported one"
)

var claims = []string{nearBestRMSE, bestQICE, worseRMSE, worseQICE, tracks, overstates, gapExplains, gapDominates, gapByRegime,
	sharesAsTable}

// check is one test of a claim on one task.
type check struct {
	claim, measure string
	rule           rule
	// value measures one run.
	value func(study.Outcome) float64
}

// The paper's words are no numbers. These are our readings of "close to", "substantially" and "track closely",
// in percent. The last is the least round number that all of the paper's own results meet.
const near, substantial, closely = 1, 10, 25

func checks(task oracle.Task) []check {
	theirs, size := reportedOutcome(task), rootMeanSquare(task.Vars(task.Inputs(600)))
	list := []check{
		{nearBestRMSE, "the worse one's RMSE over the best model's, %", rule{below(near), points(0.5), study.Planted}, rmseOverBest},
		{worseRMSE, "its RMSE over the worse of the others, %", rule{above(0), twofold, study.Perfect}, func(o study.Outcome) float64 {
			return percentOver(rmse(o, pfODE), max(rmse(o, em), rmse(o, expInt)))
		}},
		{worseQICE, "its QICE minus the worse of the others", rule{above(0), twofold, study.Perfect}, func(o study.Outcome) float64 {
			return qice(o, pfODE) - max(qice(o, em), qice(o, expInt))
		}},
		{tracks, "the worse one's variance error, % of σ²", rule{below(closely), twofold, study.Planted}, func(o study.Outcome) float64 {
			return 100 * math.Sqrt(max(varMSE(o, em), varMSE(o, expInt))) / size
		}},
		{overstates, "its variance over σ² in the high regime, %", rule{above(substantial), band{}, study.Perfect},
			func(o study.Outcome) float64 { return percentOver(solverOf(o, pfODE).HighRatio, 1) }},
		// The paper gives no number for that, so this test supplies the claim's size.
		{overstates, "its variance error, % of σ²", rule{above(closely), twofold, study.Perfect},
			func(o study.Outcome) float64 { return 100 * math.Sqrt(varMSE(o, pfODE)) / size }},
	}
	if qiceLead(theirs) > 0 {
		list = append(list, check{bestQICE, "the best other QICE minus their best", rule{above(0), twofold, study.Planted}, qiceLead})
	}
	for _, name := range []string{em, expInt, pfODE} {
		list = append(list, check{gapDominates, name + ": gap / (gap + oracle bias), % (gap less its noise)",
			rule{above(50), points(10), study.Perfect}, func(o study.Outcome) float64 {
				// Two sampled chains differ by twice the floor whatever the network, which alone would give 67%.
				a := solverOf(o, name).Accounting
				gap := max(0, a.Gap-2*o.Floor)
				return 100 * gap / (gap + a.OracleBias)
			}})
	}
	return append(list, regimeChecks(task, theirs)...)
}

// regimeChecks take their sides from Tables 3 and 9.
func regimeChecks(task oracle.Task, theirs study.Outcome) (list []check) {
	if len(theirs.Solvers) == 0 {
		return nil
	}
	// A perfect network has no transport and no excess gap, and the planted error has nothing else.
	like := func(paper, threshold float64, size band) rule {
		if paper > threshold {
			return rule{above(threshold), size, study.Perfect}
		}
		return rule{below(threshold), size, study.Planted}
	}
	for r, regime := range []string{"low", "middle", "high"} {
		ratio := func(o study.Outcome) float64 { return regimeOf(o, pfODE, r).GapMean / regimeOf(o, em, r).GapMean }
		if task.Name == oracle.Xsinx.Name {
			list = append(list, check{gapByRegime, regime + " regime: its gap / EM's", like(ratio(theirs), 1, twofold), ratio})
		}
		for _, name := range []string{em, expInt, pfODE} {
			share := func(o study.Outcome) float64 { return 100 * regimeOf(o, name, r).TransportShare }
			measure := fmt.Sprintf("%s, %s regime: transport's share, %%", name, regime)
			list = append(list, check{sharesAsTable, measure, like(share(theirs), 50, points(10)), share})
		}
	}
	return list
}

func percentOver(value, reference float64) float64 { return 100 * (value/reference - 1) }

func rootMeanSquare(values []float64) float64 {
	return floats.Norm(values, 2) / math.Sqrt(float64(len(values)))
}

// rmseOverBest takes the true mean for the best model where there are no baselines, as under quadrature.
func rmseOverBest(o study.Outcome) float64 {
	best := math.Inf(1)
	if len(o.Baselines) == 0 {
		best = o.Truth.RMSE
	}
	for _, model := range models(o) {
		best = min(best, model.Scores.RMSE)
	}
	return percentOver(max(rmse(o, em), rmse(o, expInt)), best)
}

// qiceLead is positive when EM or ExpInt has the least QICE of all models.
func qiceLead(o study.Outcome) float64 {
	if len(o.Baselines) == 0 {
		return unknown
	}
	others := math.Inf(1)
	for _, model := range models(o) {
		if model.Name != em && model.Name != expInt {
			others = min(others, model.Scores.CoverageQICE)
		}
	}
	return others - min(qice(o, em), qice(o, expInt))
}
