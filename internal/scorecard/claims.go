package scorecard

import (
	"fmt"
	"math"

	"github.com/varpath/varpath/internal/collect"
	"github.com/varpath/varpath/internal/measure"
	"github.com/varpath/varpath/internal/reported"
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
	theirs, size := reported.Outcome(task), measure.RootMeanSquare(task.Vars(task.Inputs(600)))
	list := []check{
		{nearBestRMSE, "the worse one's RMSE over the best model's, %", rule{below(near), points(0.5), study.Planted}, rmseOverBest},
		{worseRMSE, "its RMSE over the worse of the others, %", rule{above(0), twofold, study.Perfect}, func(o study.Outcome) float64 {
			return reported.PercentOver(reported.RMSE(o, reported.PFODE),
				max(reported.RMSE(o, reported.EM), reported.RMSE(o, reported.ExpInt)))
		}},
		{worseQICE, "its QICE minus the worse of the others", rule{above(0), twofold, study.Perfect}, func(o study.Outcome) float64 {
			return reported.QICE(o, reported.PFODE) - max(reported.QICE(o, reported.EM), reported.QICE(o, reported.ExpInt))
		}},
		{tracks, "the worse one's variance error, % of σ²", rule{below(closely), twofold, study.Planted}, func(o study.Outcome) float64 {
			return 100 * math.Sqrt(max(reported.VarMSE(o, reported.EM), reported.VarMSE(o, reported.ExpInt))) / size
		}},
		{overstates, "its variance over σ² in the high regime, %", rule{above(substantial), band{}, study.Perfect},
			func(o study.Outcome) float64 {
				return reported.PercentOver(reported.Solver(o, reported.PFODE).HighRatio, 1)
			}},
		// The paper gives no number for that, so this test supplies the claim's size.
		{overstates, "its variance error, % of σ²", rule{above(closely), twofold, study.Perfect},
			func(o study.Outcome) float64 { return 100 * math.Sqrt(reported.VarMSE(o, reported.PFODE)) / size }},
	}
	if qiceLead(theirs) > 0 {
		list = append(list, check{bestQICE, "the best other QICE minus their best", rule{above(0), twofold, study.Planted}, qiceLead})
	}
	for _, name := range []string{reported.EM, reported.ExpInt, reported.PFODE} {
		list = append(list, check{gapDominates, name + ": gap / (gap + oracle bias), % (gap less its noise)",
			rule{above(50), points(10), study.Perfect}, func(o study.Outcome) float64 {
				// Two sampled chains differ by twice the floor whatever the network, which alone would give 67%.
				a := reported.Solver(o, name).Accounting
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
		ratio := func(o study.Outcome) float64 {
			return reported.Regime(o, reported.PFODE, r).GapMean / reported.Regime(o, reported.EM, r).GapMean
		}
		if task.Name == oracle.Xsinx.Name {
			list = append(list, check{gapByRegime, regime + " regime: its gap / EM's", like(ratio(theirs), 1, twofold), ratio})
		}
		for _, name := range []string{reported.EM, reported.ExpInt, reported.PFODE} {
			share := func(o study.Outcome) float64 { return 100 * reported.Regime(o, name, r).TransportShare }
			measure := fmt.Sprintf("%s, %s regime: transport's share, %%", name, regime)
			list = append(list, check{sharesAsTable, measure, like(share(theirs), 50, points(10)), share})
		}
	}
	return list
}

// rmseOverBest takes the true mean for the best model where there are no baselines, as under quadrature.
func rmseOverBest(o study.Outcome) float64 {
	best := math.Inf(1)
	if len(o.Baselines) == 0 {
		best = o.Truth.RMSE
	}
	for _, model := range collect.Models(o) {
		best = min(best, model.Scores.RMSE)
	}
	return reported.PercentOver(max(reported.RMSE(o, reported.EM), reported.RMSE(o, reported.ExpInt)), best)
}

// qiceLead is positive when EM or ExpInt has the least QICE of all models.
func qiceLead(o study.Outcome) float64 {
	if len(o.Baselines) == 0 {
		return reported.Unknown
	}
	others := math.Inf(1)
	for _, model := range collect.Models(o) {
		if model.Name != reported.EM && model.Name != reported.ExpInt {
			others = min(others, model.Scores.CoverageQICE)
		}
	}
	return others - min(reported.QICE(o, reported.EM), reported.QICE(o, reported.ExpInt))
}
