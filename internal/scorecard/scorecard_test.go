package scorecard

import (
	"math"
	"slices"
	"testing"

	"github.com/varpath/varpath/internal/reported"
	"github.com/varpath/varpath/lib/metric"
	"github.com/varpath/varpath/lib/oracle"
	"github.com/varpath/varpath/lib/study"
)

func TestVerdictsFollowTheTInterval(t *testing.T) {
	// The mean is 3 and the 95% interval ±1.963.
	values := []float64{1, 2, 3, 4, 5}
	for claim, want := range map[side]string{
		above(1.03): holds, above(1.04): withinNoise, above(4.96): withinNoise, above(4.97): fails, below(4.97): holds, below(1.03): fails,
	} {
		if got := claim.judge(tInterval(values)); got != want {
			t.Errorf("%s: got %q, want %q", claim, got, want)
		}
	}
	if got := above(0).judge(tInterval([]float64{1, math.NaN()})); got != "" {
		t.Errorf("a missing measure got the verdict %q", got)
	}
}

func TestSizesFollowTheirBand(t *testing.T) {
	ours := tInterval([]float64{1, 2, 3, 4, 5})
	for paper, want := range map[float64]string{0.5: larger, 0.6: withinNoise, 1.6: agrees, 5.9: agrees, 9.9: withinNoise, 10: smaller} {
		if got := twofold.judge(ours, paper); got != want {
			t.Errorf("against %g: got %q, want %q", paper, got, want)
		}
	}
	// An RMSE that is 0.4% worse has the paper's direction and not its size.
	slight := line{rule: checks(oracle.Xsinx)[1].rule, paper: 14.9, ours: [2]estimate{tInterval([]float64{0.3, 0.4, 0.5})},
		control: noEstimate}
	if slight.direction() != holds || slight.size() != smaller {
		t.Errorf("got %q and %q", slight.direction(), slight.size())
	}
	if slight.control = slight.ours[0]; slight.direction() != noEvidence {
		t.Errorf("a test that its control passes got %q", slight.direction())
	}
}

func TestThePapersNumbersPassItsOwnClaims(t *testing.T) {
	for _, task := range oracle.PaperTasks() {
		for _, c := range checks(task) {
			value := c.value(reported.Outcome(task))
			if c.rule.size != (band{}) && c.claim != gapDominates &&
				c.rule.side.judge(estimate{metric.Spread{Mean: value}, value, value}) != holds {
				t.Errorf("%s, %s: the paper has %g, which is not %s", task.Name, c.measure, value, c.rule.side)
			}
		}
	}
}

func TestTheTypicalFactorIsSymmetric(t *testing.T) {
	theirs := reported.Outcome(oracle.Sine)
	theirs.Solvers[0].Scores.CoverageQICE *= 2
	theirs.Solvers[2].Scores.CoverageQICE /= 8
	for measure, want := range map[string]float64{"qice": 4, "var_mse": 1} {
		if got := TypicalFactor(measure, []oracle.Task{oracle.Sine}, [][]study.Outcome{{theirs}}); math.Abs(got-want) > 1e-12 {
			t.Errorf("%s: got %g, want %g", measure, got, want)
		}
	}
}

func TestEveryClaimHasAControlThatFailsIt(t *testing.T) {
	lab, err := study.Options{Budget: "standard", Reading: study.LogNoise.Name, Store: t.TempDir()}.Open()
	if err != nil {
		t.Fatal(err)
	}
	lines, err := scorecard(t.Context(), lab)
	if err != nil {
		t.Fatal(err)
	}
	for _, claim := range claims {
		if !slices.ContainsFunc(lines, func(l line) bool { return l.claim == claim && l.rule.side.judge(l.control) != holds }) {
			t.Errorf("%q has no test, or its control passes every one", claim)
		}
	}
	for _, l := range lines {
		if l.claim == gapDominates && l.rule.side.judge(l.control) != fails {
			t.Errorf("%s, %s: a perfect network gets %.3g", l.task, l.measure, l.control.Mean)
		}
	}
}
