package verdict_test

import (
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/varpath/varpath/internal/verdict"
	"github.com/varpath/varpath/lib/dataset"
)

func judge(t *testing.T, d verdict.Data) verdict.Verdict {
	t.Helper()
	v, err := verdict.Judge(t.Context(), d)
	if err != nil {
		t.Fatal(err)
	}
	return v
}

func kinds(v verdict.Verdict) (all []verdict.Kind) {
	for _, f := range v.Faults {
		all = append(all, f.Kind)
	}
	slices.Sort(all)
	return slices.Compact(all)
}

func shifted(shift, factor float64) law {
	return gaussian.changed(func([]float64) (float64, float64) { return shift, factor })
}

func TestAnErrorIsBlamedOnceAndMeasured(t *testing.T) {
	for _, c := range []struct {
		model   law
		samples int
		kind    verdict.Kind
		value   float64
	}{
		{shifted(1, 1), 100, verdict.Mean, 1},
		{shifted(-20, 1), 100, verdict.Mean, -20},
		{shifted(0, 3), 100, verdict.Variance, 3},
		{shifted(0, 0.1), 100, verdict.Variance, 0.1},
		{shifted(0, 2), 5, verdict.Variance, 2},
	} {
		v := judge(t, study{rows: 2000, inputs: 2, samples: c.samples, truth: gaussian, model: c.model}.draw(1))
		if !slices.Equal(kinds(v), []verdict.Kind{c.kind}) || v.Faults[0].Along != "" || math.Abs(v.Faults[0].Value/c.value-1) > 0.12 {
			t.Errorf("a %s of %g: %v", c.kind, c.value, v)
		}
	}
}

func TestASureErrorThatDoesNotMatterIsSound(t *testing.T) {
	v := judge(t, study{rows: 20_000, inputs: 1, samples: 20, truth: gaussian, model: shifted(0.05, 1.1)}.draw(1))
	if !v.Sound() || v.PValue > 0.01 {
		t.Errorf("p = %g: %v", v.PValue, v)
	}
}

func TestACategoryIsNamedByItsValue(t *testing.T) {
	truth := gaussian.changed(func(x []float64) (float64, float64) {
		if x[1] > 0.8 {
			return 0, 6
		}
		return 0, 1
	})
	d := study{rows: 1500, inputs: 2, samples: 50, truth: truth, model: gaussian}.draw(2)
	d.Inputs = []string{"age", "site"}
	for _, x := range d.X {
		x[1] = math.Floor(x[1] + 0.2) // −1, 0 or 1
	}
	if v := judge(t, d); !strings.Contains(v.String(), "where site is 1") {
		t.Error(v)
	}
}

func TestACorrelationThatChangesSignIsFound(t *testing.T) {
	truth := func(r *rand.Rand, x []float64) []float64 { return correlated(2, 0, 1, 0.8*x[1])(r, x) }
	v := judge(t, study{rows: 1200, inputs: 2, samples: 50, truth: truth, model: correlated(2, 0, 1, 0)}.draw(1))
	if !names(v, verdict.Dependence, "x[1]") || !slices.Equal(kinds(v), []verdict.Kind{verdict.Dependence}) {
		t.Error(v)
	}
}

func TestOneMissedCorrelationIsFoundInALongResponse(t *testing.T) {
	v := judge(t, study{rows: 600, inputs: 1, samples: 15, truth: correlated(64, 3, 40, 0.7), model: correlated(64, 3, 40, 0)}.draw(1))
	if len(v.Faults) != 1 || !strings.Contains(v.String(), "the dependence between y[3] and y[40]") {
		t.Error(v)
	}
}

func TestALoneOutlierIsNamedAndDoesNotCondemn(t *testing.T) {
	d := study{rows: 500, inputs: 1, samples: 100, truth: gaussian, model: gaussian}.draw(3)
	if v := judge(t, d); v.Outliers != nil {
		t.Errorf("the clean rows have the outliers %v", v.Outliers)
	}
	d.Y[41][0] = 9999
	if v := judge(t, d); faulty(v) || len(v.Outliers) != 1 || !strings.Contains(v.Notes[0], "Row 42 ") {
		t.Error(v, v.Notes)
	}
}

func TestNeighboursThatDependOnEachOtherAreNoticed(t *testing.T) {
	d := study{rows: 1000, inputs: 1, samples: 50, truth: gaussian, model: gaussian, group: 5, share: 0.9}.draw(1)
	if v := judge(t, d); v.Units > 200 || !strings.Contains(v.Notes[0], "Neighbouring rows") {
		t.Error(v, v.Notes)
	}
}

func TestRowsSortedByAnInputAreNotTakenForDependent(t *testing.T) {
	bent := gaussian.changed(func(x []float64) (float64, float64) { return x[0], 1 })
	d := study{rows: 1000, inputs: 1, samples: 50, truth: bent, model: gaussian}.draw(1)
	order := make([]int, len(d.X))
	for i := range order {
		order[i] = i
	}
	slices.SortFunc(order, func(a, b int) int { return slices.Compare(d.X[a], d.X[b]) })
	var sorted verdict.Data
	for _, i := range order {
		sorted.X, sorted.Y, sorted.Samples = append(sorted.X, d.X[i]), append(sorted.Y, d.Y[i]), append(sorted.Samples, d.Samples[i])
	}
	if v := judge(t, sorted); v.Units != 1000 || !names(v, verdict.Mean, "x") {
		t.Error(v, v.Notes)
	}
}

func TestVarianceInRareFarSamplesIsNeverSound(t *testing.T) {
	// One sample in so many doubles the variance. The rows would hold six of the first kind, and hardly one of the second.
	for oneIn, want := range map[int]verdict.Word{400: verdict.Faulty, 20_000: verdict.Undecided} {
		rarelyFar := scalar(func(r *rand.Rand) float64 {
			if r.IntN(oneIn) == 0 {
				return math.Sqrt(float64(oneIn))
			}
			return r.NormFloat64()
		})
		v := judge(t, study{rows: 2500, inputs: 1, samples: 100, truth: gaussian, model: rarelyFar}.draw(1))
		if v.Word != want || !strings.Contains(v.String(), "far samples") {
			t.Errorf("one in %d: %v", oneIn, v)
		}
	}
}

func TestTiesAndConstantsAreJudged(t *testing.T) {
	coin := func(chance float64) verdict.Data {
		d := study{rows: 3000, inputs: 1, samples: 50, truth: gaussian, model: gaussian}.draw(1)
		for i, x := range d.X {
			d.Y[i][0] = math.Floor(max(0, min(d.Y[i][0]-x[0]/2+1, 1)))
			for n, sample := range d.Samples[i] {
				d.Samples[i][n] = math.Floor(max(0, min(sample-x[0]/2+1+chance, 1)))
			}
		}
		return d
	}
	if right, wrong := judge(t, coin(0)), judge(t, coin(0.5)); !right.Sound() || !names(wrong, verdict.Mean, "") {
		t.Error(right, wrong)
	}
	point := study{rows: 100, inputs: 1, samples: 10, truth: gaussian, model: shifted(0, 0)}.draw(1)
	if v := judge(t, point); !names(v, verdict.Variance, "") {
		t.Errorf("a model with no spread: %v", v)
	}
}

func TestUnitsChangeOnlyTheWords(t *testing.T) {
	d := study{rows: 400, inputs: 1, samples: 40, truth: gaussian, model: shifted(0, 2)}.draw(1)
	first := judge(t, d)
	if again := judge(t, d); !reflect.DeepEqual(first, again) {
		t.Errorf("the same data give %v, and then %v", first, again)
	}
	scale := dataset.Scale{Mean: []float64{1e9}, SD: []float64{1e3}}
	for i := range d.Y {
		d.Y[i], d.Samples[i] = scale.Restore(d.Y[i]), scale.Restore(d.Samples[i])
	}
	if got := judge(t, d); got.String() != first.String() {
		t.Errorf("in other units %v, and before %v", got, first)
	}
}

func TestTheRowsThatAreAskedForDecide(t *testing.T) {
	decided, s := 0, study{inputs: 2, samples: 50, truth: gaussian, model: gaussian}
	for seed := range uint64(*draws) {
		s.rows = 100
		if v := judge(t, s.draw(seed)); v.Word == verdict.Undecided {
			s.rows = v.RowsNeeded
		}
		if judge(t, s.draw(seed)).Word != verdict.Undecided {
			decided++
		}
	}
	if t.Logf("%d of %d", decided, *draws); float64(decided) < (0.85-slack(0.85))*float64(*draws) || s.rows > 4000 {
		t.Errorf("%d of %d draws are decided, the last with %d rows", decided, *draws, s.rows)
	}
}

func TestScoresMatchClosedForms(t *testing.T) {
	// The study's standard deviation averages 1. A normal law's CRPS is σ/√π, and its energy score in two dimensions σ·√π/2.
	pair := correlated(2, 0, 1, 0)
	for _, samples := range []int{4, 100} {
		d := study{rows: 8000, inputs: 1, samples: samples, truth: pair, model: pair}.draw(1)
		d.Scale = dataset.Scale{Mean: []float64{0, 5}, SD: []float64{3, 3}}
		s, err := verdict.Score(d)
		near := func(got, want float64) bool { return math.Abs(got/want-1) < 0.025 }
		if err != nil || !near(s.CRPS, 3/math.SqrtPi) || !near(s.Energy, 3*math.SqrtPi/2) || !near(s.SpreadSkill, 1) ||
			!near(s.Coverage["50%"], 0.5) || !near(s.Coverage["95%"], 0.95) || math.Abs(s.Ranks[0]*float64(len(s.Ranks))-1) > 0.1 {
			s.ByRow = nil
			t.Errorf("%d samples: %+v, %v", samples, s, err)
		}
	}
}

func TestBadDataAreRefusedByName(t *testing.T) {
	for cause, spoil := range map[string]func(*verdict.Data){
		"row 3 has NaN in its samples": func(d *verdict.Data) { d.Samples[2][1] = math.NaN() },
		"row 5 has 3 numbers":          func(d *verdict.Data) { d.Samples[4] = d.Samples[4][:3] },
		"there are 10 rows":            func(d *verdict.Data) { d.X, d.Y, d.Samples = nil, d.Y[:10], d.Samples[:10] },
		"1 labels":                     func(d *verdict.Data) { d.Groups = []string{"a"} },
	} {
		d := study{rows: 30, inputs: 1, samples: 10, truth: gaussian, model: gaussian}.draw(1)
		spoil(&d)
		if _, err := verdict.Judge(t.Context(), d); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("got %v, want an error with %q", err, cause)
		}
	}
}
