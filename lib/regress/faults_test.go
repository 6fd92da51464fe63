package regress

import (
	"cmp"
	"context"
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"

	"gonum.org/v1/gonum/stat"

	"github.com/varpath/varpath/lib/progress"
)

var (
	faultEffort = flag.Float64("fault-effort", 0.3, "the effort of the fits in faults_test.go")
	faultSeed   = flag.Uint64("fault-seed", 1, "the seed of their fresh tables")
)

// listening returns a context, and a function that gives its notices so far.
func listening(t *testing.T) (context.Context, func() string) {
	var mutex sync.Mutex
	var notices strings.Builder
	return progress.With(t.Context(), func(e progress.Event) {
		if e.Notice != "" {
			mutex.Lock()
			defer mutex.Unlock()
			notices.WriteString(e.Notice + "\n")
		}
	}), notices.String
}

// fitted is a model of a table's last column, with what Fit said.
type fitted struct {
	*testing.T
	*Model
	said string
}

func fitLast(t *testing.T, table *Table, s Settings) fitted {
	ctx, said := listening(t)
	s.Targets = table.Names()[len(table.Names())-1:]
	s.Effort = cmp.Or(s.Effort, *faultEffort)
	model := must(Fit(ctx, table, s))
	// What is tested must have survived saving.
	must(0, model.UnmarshalBinary(must(model.MarshalBinary())))
	return fitted{t, model, said()}
}

func (f fitted) says(parts ...string) {
	f.Helper()
	for _, part := range parts {
		if !strings.Contains(f.said, part) {
			f.Errorf("no notice says %q:\n%s", part, f.said)
		}
	}
}

func (f fitted) scores(table *Table) Scores {
	var rows []int
	for i := 0; i < table.Len(); i += 1 + table.Len()/300 {
		rows = append(rows, i)
	}
	return must(f.Evaluate(f.Context(), must(table.Select(rows)), Solving{}))[0]
}

func (f fitted) at(column string, x float64) Law {
	return must(f.Predict(f.Context(), must(FromColumns(Format{}, Column{Name: column, Numbers: []float64{x}})), Solving{}))[0].Laws[0]
}

func between(t *testing.T, what string, got, low, high float64) {
	t.Helper()
	if t.Logf("%s = %.4g", what, got); !(low <= got && got <= high) {
		t.Errorf("%s = %.4g, want %g to %g", what, got, low, high)
	}
}

func width(s Scores) float64 { return stat.Mean(s.High, nil) - stat.Mean(s.Low, nil) }

func pinned(t *testing.T, name string) *Table {
	return must(ReadFile(t.Context(), "testdata/faults/"+name+".csv", Format{}))
}

// fresh makes n rows with a function that is called for each in turn.
func fresh(t *testing.T, header string, n int, stream uint64, row func(r *rand.Rand, i int) []any) *Table {
	r := rand.New(rand.NewPCG(*faultSeed, stream))
	return tableOf(t, header, n, func(i int) []any { return row(r, i) })
}

func tableOf(t *testing.T, header string, n int, row func(i int) []any) *Table {
	var text strings.Builder
	text.WriteString(header + "\n")
	for i := range n {
		text.WriteString(strings.ReplaceAll(fmt.Sprintln(row(i)...), " ", ","))
	}
	return must(Read(t.Context(), strings.NewReader(text.String()), Format{}))
}

func TestRepeatedRowsDoNotNarrowTheIntervals(t *testing.T) {
	draw := func(r *rand.Rand, _ int) []any {
		a, b, c := r.Float64(), r.Float64(), r.Float64()
		return []any{a, b, c, math.Sin(4*a) + b*c + 0.5*r.NormFloat64()}
	}
	var rows []int
	for i := range 200 {
		rows = append(rows, slices.Repeat([]int{i}, 1+i%4)...)
	}
	for repeats, tables := range map[string][2]*Table{
		"earlier row (300)": {pinned(t, "twice"), pinned(t, "once-test")},
		"(300)":             {must(fresh(t, "a,b,c,y", 200, 1, draw).Select(rows)), fresh(t, "a,b,c,y", 299, 2, draw)},
	} {
		f := fitLast(t, tables[0], Settings{})
		f.says(repeats)
		between(t, "the coverage", f.scores(tables[1]).Coverage, 0.9, 0.99)
	}
}

func TestRowsThatAreEqualByChanceAreTheData(t *testing.T) {
	f := fitLast(t, fresh(t, "a,y", 600, 1, func(r *rand.Rand, i int) []any { return []any{i % 4, min(1, r.IntN(2+i%4))} }), Settings{})
	between(t, "P(y = 1 | a = 3)", f.at("a", 3).Probability(1), 0.7, 0.9)
	if strings.Contains(f.said, "repeat") {
		t.Error(f.said)
	}
}

func TestANewSubjectGetsAWideIntervalAndAKnownOneANarrow(t *testing.T) {
	f := fitLast(t, pinned(t, "subjects"), Settings{})
	f.says(`at a new value of "subject"`)
	between(t, "the coverage", f.scores(pinned(t, "subjects-test")).Coverage, 0.85, 1)

	// Subjects have numbers here, under a name that says nothing.
	visits := func(first int, stream uint64) *Table {
		return fresh(t, "unit,age,dose,y", 295, stream, func(r *rand.Rand, i int) []any {
			own, dose := rand.New(rand.NewPCG(*faultSeed, uint64(100+first+i/5))), r.Float64()
			return []any{first + i/5, own.Float64(), dose, own.NormFloat64() + 2*dose + 0.2*r.NormFloat64()}
		})
	}
	f = fitLast(t, visits(0, 1), Settings{})
	known, others := f.scores(visits(0, 2)), f.scores(visits(1000, 3))
	between(t, "new subjects' coverage", others.Coverage, 0.85, 1)
	between(t, "known subjects' coverage", known.Coverage, 0.88, 1)
	between(t, "their share of the width", width(known)/width(others), 0.1, 0.4)
}

func TestAWildTargetIsNamedAndLeftOut(t *testing.T) {
	f := fitLast(t, pinned(t, "outlier"), Settings{})
	f.says("left out", "9999 on line")
	between(t, "the sd", f.at("x", 0).SD(), 0.4, 0.65)
	between(t, "the RMSE", f.scores(pinned(t, "outlier-test")).RMSE, 0.4, 0.6)

	f = fitLast(t, fresh(t, "x,y", 300, 1, func(r *rand.Rand, i int) []any {
		x := r.Float64()
		return []any{x, (200 + 50*x + 5*r.NormFloat64()) * map[bool]float64{false: 1, true: float64(i - 90)}[i%100 == 7]}
	}), Settings{})
	f.says("line 9,", "line 109,", "line 209.")
	between(t, "the sd", f.at("x", 0.5).SD(), 4, 6.5)
}

func TestALongTailLeavesTheOtherRowsTheirSize(t *testing.T) {
	// Both tables are y = 8·x^0.75 times a log-normal factor with σ = 0.6 to 0.7.
	for _, table := range []*Table{pinned(t, "powerlaw"), fresh(t, "body,brain", 60, 1, func(r *rand.Rand, _ int) []any {
		x := math.Exp(3 * r.NormFloat64())
		return []any{x, 8 * math.Pow(x, 0.75) * math.Exp(0.65*r.NormFloat64())}
	})} {
		f := fitLast(t, table, Settings{})
		for _, x := range []float64{0.05, 0.3, 2, 20} {
			law, mean := f.at("body", x), 8*math.Pow(x, 0.75)*1.235
			between(t, fmt.Sprint("the mean's factor at ", x), law.Mean()/mean, 0.4, 2.5)
			between(t, "the sd's", law.SD()/(0.725*mean), 1.0/3, 4)
		}
	}
}

func TestPastTheRangeATrendGoesOnAndTheIntervalWidens(t *testing.T) {
	curved := fresh(t, "x,y", 300, 2, func(r *rand.Rand, _ int) []any {
		x := 10 * r.Float64()
		return []any{x, 8*math.Tanh(x/2) + r.NormFloat64()}
	})
	for n, c := range []struct {
		table *Table
		truth func(float64) float64
	}{
		{pinned(t, "line"), func(x float64) float64 { return 20 + 2*x }},
		{fresh(t, "x,y", 150, 1, func(r *rand.Rand, _ int) []any { x := 10 * r.Float64(); return []any{x, 5 - x + r.NormFloat64()} }),
			func(x float64) float64 { return 5 - x }},
		{curved, func(float64) float64 { return 8 }},
	} {
		f, last := fitLast(t, c.table, Settings{}), 0.0
		for _, x := range []float64{10, 12, 20, 50, 1000} {
			law := f.at("x", x)
			if between(t, fmt.Sprint("the truth's place at ", x), law.CDF(c.truth(x)), 0.025, 0.975); !(law.SD() > last) {
				t.Errorf("the sd goes from %g to %g at %g", last, law.SD(), x)
			}
			if last = law.SD(); n < 2 && x == 20 {
				between(t, "the mean's error", law.Mean()-c.truth(x), -2, 2)
			}
		}
	}
}

func TestBoundsAreKept(t *testing.T) {
	scores := func(header string, top float64) *Table {
		return fresh(t, header, 200, 1, func(r *rand.Rand, _ int) []any {
			x := r.Float64()
			return []any{x, top / (1 + math.Exp(-5*x-r.NormFloat64()))}
		})
	}
	for top, f := range map[float64]fitted{1: fitLast(t, pinned(t, "share"), Settings{}),
		100: fitLast(t, scores("x,mark", 100), Settings{}),
		7:   fitLast(t, scores("x,y", 7), Settings{Bounds: []float64{0, 7}})} {
		f.says(fmt.Sprint("will not pass ", top))
		for _, x := range []float64{-9, 0, 1, 9} {
			between(t, "a low quantile", f.at("x", x).Quantile(1e-6), 0, top)
			between(t, "a high one", f.at("x", x).Quantile(1-1e-6), 0, top)
		}
	}
	if _, err := Fit(t.Context(), scores("x,y", 7), Settings{Targets: []string{"y"}, Bounds: []float64{0, 5}}); err == nil ||
		!strings.Contains(err.Error(), "outside the bounds") {
		t.Errorf("got %v", err)
	}
}

func TestFarModesStayApartAndFewStepsAreWarnedOf(t *testing.T) {
	uneven := fresh(t, "x,y", 300, 1, func(r *rand.Rand, _ int) []any {
		x := r.Float64()
		return []any{x, x - 0.5 + []float64{-3.2, 3.2, 3.2}[r.IntN(3)] + 0.4*r.NormFloat64()}
	})
	for _, table := range []*Table{uneven, pinned(t, "modes")} {
		f := fitLast(t, table, Settings{})
		for _, x := range []float64{0.2, 0.5, 0.8} {
			between(t, "the mass in the gap", f.at("x", x).CDF(1.5)-f.at("x", x).CDF(-1.5), 0, 0.05)
		}
		for steps, warns := range map[int]bool{2: true, 24: false} {
			ctx, said := listening(t)
			must(f.Predict(ctx, must(table.Select([]int{0})), Solving{Steps: steps}))
			if strings.Contains(said(), "steps are enough") != warns {
				t.Errorf("with %d steps: %s", steps, said())
			}
		}
	}
}

func TestAPlaceholderGetsAHint(t *testing.T) {
	ctx, said := listening(t)
	coded := fresh(t, "rain,y", 100, 1, func(r *rand.Rand, i int) []any { return []any{max(r.Float64(), float64(i/97*9999)), r.Float64()} })
	// 36 is as far from the other packs, but is a real size.
	packs := fresh(t, "pack,y", 300, 1, func(r *rand.Rand, _ int) []any {
		pack := max(1+r.IntN(10), 36*(r.IntN(4)/3))
		return []any{pack, 0.5*float64(pack) + r.NormFloat64()}
	})
	for _, table := range []*Table{pinned(t, "sentinel"), coded, packs} {
		if _, err := Fit(ctx, table, Settings{Targets: []string{"y"}, Effort: 0.01}); err != nil {
			t.Fatal(err)
		}
	}
	if text := said(); !strings.Contains(text, `"y" is -999 on 15 rows`) || !strings.Contains(text, "--missing=9999") ||
		strings.Count(text, "Warning") != 2 {
		t.Error(text)
	}
}

func TestWeightsCountAsRepeats(t *testing.T) {
	table := fresh(t, "x,w,y", 400, 1, func(r *rand.Rand, i int) []any {
		return []any{r.Float64(), 0.5 + 1.5*float64(i%2), float64(i%2) + 0.3*r.NormFloat64()}
	})
	between(t, "the mean", fitLast(t, table, Settings{Weight: "w"}).at("x", 0.5).Mean(), 0.7, 0.9)
}
