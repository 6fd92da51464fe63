package verdict_test

import (
	"flag"
	"fmt"
	"math"
	"testing"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/varpath/varpath/internal/verdict"
)

// The rates in docs/inspecting.md come from: go test ./internal/verdict -run Rate -v -draws 200
var draws = flag.Int("draws", 5, "the number of seeded draws behind each rate")

// rate returns the share of draws whose verdict passes a check.
func rate(t *testing.T, s study, check func(verdict.Verdict) bool) float64 {
	words, passed := map[verdict.Word]int{}, 0
	for seed := range uint64(*draws) {
		v, err := verdict.Judge(t.Context(), s.draw(seed))
		if err != nil {
			t.Fatal(err)
		}
		words[v.Word]++
		if check(v) {
			passed++
		}
	}
	t.Logf("%d of %d: %v", passed, *draws, words)
	return float64(passed) / float64(*draws)
}

// slack lets a few draws miss a rate by luck. The full measurement gets none.
func slack(want float64) float64 {
	if *draws >= 200 {
		return 0
	}
	return distuv.UnitNormal.Quantile(0.99) * math.Sqrt(want*(1-want)/float64(*draws))
}

func atMost(t *testing.T, name string, want float64, s study, check func(verdict.Verdict) bool) {
	t.Run(name, func(t *testing.T) {
		if got := rate(t, s, check); got > want+slack(want) {
			t.Errorf("the rate is %.3f, and must be at most %g", got, want)
		}
	})
}

func atLeast(t *testing.T, name string, want float64, s study, check func(verdict.Verdict) bool) {
	t.Run(name, func(t *testing.T) {
		if got := rate(t, s, check); got < want-slack(want) {
			t.Errorf("the rate is %.3f, and must be at least %g", got, want)
		}
	})
}

func faulty(v verdict.Verdict) bool { return v.Word == verdict.Faulty }

func TestRateOfFalseFaults(t *testing.T) {
	vector, long := correlated(2, 0, 1, 0.7), correlated(12, 3, 8, 0.7)
	for _, rows := range []int{30, 100, 1000} {
		for _, c := range []struct {
			name string
			study
		}{
			{"gaussian", study{truth: gaussian, model: gaussian}},
			{"t3", study{truth: student3, model: student3}},
			{"log-normal", study{truth: logNormal, model: logNormal}},
			{"vector of 2", study{truth: vector, model: vector, samples: 50}},
			{"ensemble of 5", study{truth: gaussian, model: gaussian, samples: 5}},
			{"groups", study{truth: gaussian, model: gaussian, group: 5, share: 0.9, labelled: true}},
			{"log-normal groups", study{truth: logNormal, model: logNormal, group: 5, share: 1, labelled: true}},
		} {
			c.rows, c.inputs = rows, 2
			if c.samples == 0 {
				c.samples = 100
			}
			atMost(t, fmt.Sprint(c.name, " at ", rows), 0.08, c.study, faulty)
		}
	}
	atMost(t, "vector of 12 at 100", 0.08, study{rows: 100, inputs: 1, samples: 20, truth: long, model: long}, faulty)
	for _, rows := range []int{100, 1000} {
		unlabelled := study{rows: rows, inputs: 2, samples: 100, truth: gaussian, model: gaussian, group: 5, share: 0.9}
		atMost(t, fmt.Sprint("unlabelled groups at ", rows), 0.08, unlabelled, faulty)
	}
}

func TestRateOfSoundForAnExactModel(t *testing.T) {
	exact := study{rows: 2500, inputs: 8, samples: 100, truth: gaussian, model: gaussian}
	atLeast(t, "2500 rows and 8 inputs", 0.85, exact, verdict.Verdict.Sound)
	exact.rows, exact.inputs = 1000, 1
	atLeast(t, "1000 rows and 1 input", 0.4, exact, verdict.Verdict.Sound)
}

func TestRateOfSoundForAWrongVariance(t *testing.T) {
	for _, c := range []struct {
		name          string
		law           law
		rows, samples int
		factor        float64
	}{
		{"gaussian", gaussian, 300, 100, 1.3}, {"gaussian", gaussian, 1000, 100, 1.3}, {"gaussian", gaussian, 1000, 100, 1 / 1.3},
		{"gaussian", gaussian, 2500, 50, 1.3}, {"gaussian", gaussian, 10_000, 12, 1.3},
		{"t3", student3, 2500, 50, 1 / 1.3}, {"ensemble of 5", gaussian, 2500, 5, 1.3},
	} {
		s := study{rows: c.rows, inputs: 1, samples: c.samples, truth: c.law, model: c.law.times(c.factor)}
		atMost(t, fmt.Sprintf("%s times %.2f at %d", c.name, c.factor, c.rows), 0.05, s, verdict.Verdict.Sound)
	}
}

func TestRateOfNamedFaults(t *testing.T) {
	along := gaussian.changed(func(x []float64) (float64, float64) { return 0, math.Exp(0.8*x[5]) * 0.8 / math.Sinh(0.8) })
	for _, c := range []struct {
		name string
		study
		kind  verdict.Kind
		along string
	}{
		{"variance along an input", study{inputs: 8, samples: 100, truth: along, model: gaussian}, verdict.Variance, "x[5]"},
		{"two modes", study{inputs: 8, samples: 100, truth: twoModes, model: gaussian}, verdict.Shape, ""},
		{"correlation of 0.5", study{inputs: 2, samples: 50, truth: correlated(2, 0, 1, 0.5), model: correlated(2, 0, 1, 0)},
			verdict.Dependence, ""},
	} {
		c.rows = 1200
		atLeast(t, c.name, 0.95, c.study, func(v verdict.Verdict) bool { return names(v, c.kind, c.along) })
	}
}
