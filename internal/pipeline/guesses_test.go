package pipeline

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/varpath/varpath/internal/table"
)

// prepared draws a table whose last column is y, and takes it as far as the quick learner.
func prepared(t *testing.T, seed uint64, header string, n int, row func(r *rand.Rand, i int) []any) (Model, training, probe) {
	t.Helper()
	random, text := rand.New(rand.NewPCG(seed, 5)), header+"\n"
	for i := range n {
		text += strings.ReplaceAll(fmt.Sprintln(row(random, i)...), " ", ",")
	}
	cells, err := table.Read(t.Context(), strings.NewReader(text), table.Options{})
	if err != nil {
		t.Fatal(err)
	}
	settings := Settings{Targets: []string{"y"}, Seed: seed}
	m, data, err := prepare(t.Context(), cells, settings)
	if err != nil {
		t.Fatal(err)
	}
	p, err := probeOf(data, data.scaled[0], settings)
	if err != nil {
		t.Fatal(err)
	}
	return m, data, p
}

// Each hypothesis is put to tables of which it is true, and to like ones of which it is false.
func TestHypothesesAreRarelyWrongEitherWay(t *testing.T) {
	const tables, mostWrong, n = 20, 2, 200
	for name, accepts := range map[string]func(seed uint64, effect float64) bool{
		"subjects": func(seed uint64, effect float64) bool {
			own := 0.0
			_, _, p := prepared(t, seed, "unit,x,y", n, func(r *rand.Rand, i int) []any {
				if i%5 == 0 {
					own = 1.5 * effect * r.NormFloat64()
				}
				x := r.Float64()
				return []any{i / 5, x, own + 2*x + r.NormFloat64()}
			})
			found, err := p.findSubjects(t.Context())
			return err == nil && len(found) == 1
		},
		"series": func(seed uint64, effect float64) bool {
			level := 0.0
			m, _, p := prepared(t, seed, "day,y", n, func(r *rand.Rand, i int) []any {
				level += effect * r.NormFloat64()
				return []any{i, level + 0.02*float64(i) + r.NormFloat64()}
			})
			g := Marginal{Trends: make([][2]trend, len(m.Inputs))}
			// What matters is whether the interval really widens: by a half, one standard deviation of the days ahead.
			return g.fitSeries(t.Context(), p) == nil &&
				logisticMeanSize*math.Sqrt(g.Trends[0][1].Wander/1.25) > noiseOf(t, p)
		},
		"twins": func(seed uint64, effect float64) bool {
			_, data, _ := prepared(t, seed, "a,b,y", 2*n, func(r *rand.Rand, _ int) []any {
				a, b := r.IntN(20), r.IntN(20)
				if effect > 0 {
					r = rand.New(rand.NewPCG(seed, uint64(20*a+b)*0x9e3779b97f4a7c15))
				}
				return []any{a, b, r.IntN(10) / 9}
			})
			return data.twinsTogether
		},
		"an identifier helps": func(seed uint64, effect float64) bool {
			m, _, _ := prepared(t, seed, "id,x,y", n, func(r *rand.Rand, i int) []any {
				x := r.Float64()
				return []any{i, x, effect*float64(i)/30 + x + r.NormFloat64()}
			})
			return len(m.Inputs) == 2
		},
		"far rows are explained": func(seed uint64, effect float64) bool {
			_, data, _ := prepared(t, seed, "a,b,y", n, func(r *rand.Rand, i int) []any {
				if a := r.Float64(); i < 3 {
					return []any{a + effect*(1-a)*0.95, r.Float64(), 300 + r.Float64()}
				}
				return []any{r.Float64(), r.Float64(), r.NormFloat64()}
			})
			return len(data.rows.X) == n
		},
		"a size": func(seed uint64, effect float64) bool {
			m, _, _ := prepared(t, seed, "x,y", n, func(r *rand.Rand, _ int) []any {
				x := math.Exp(1.5 * r.NormFloat64())
				return []any{x, (1-effect)*(5*x-1) + math.Pow(x, effect)*r.NormFloat64()}
			})
			return m.Targets[0].Size != nil
		},
	} {
		missed, imagined := 0, 0
		for seed := range uint64(tables) {
			if !accepts(seed, 1) {
				missed++
			}
			if accepts(seed, 0) {
				imagined++
			}
		}
		t.Logf("%s: missed in %d of %d tables, imagined in %d", name, missed, tables, imagined)
		if missed > mostWrong || imagined > mostWrong {
			t.Errorf("%s is wrong too often", name)
		}
	}
}

func noiseOf(t *testing.T, p probe) float64 {
	errs, err := p.errorsAt(t.Context(), p.sample(), nil, noColumn)
	if err != nil {
		t.Fatal(err)
	}
	return meanSize(errs)
}

func TestTheRowNumbersOfASortedFileAreNoInput(t *testing.T) {
	m, _, _ := prepared(t, 1, "rank,x,y", 100, func(r *rand.Rand, i int) []any {
		return []any{i + 1, r.Float64(), 100 - math.Sqrt(float64(i))}
	})
	if len(m.Inputs) != 1 {
		t.Errorf("the inputs are %v", m.Schema.Features())
	}
}

func TestOffsetsAreThoseOfARandomIntercept(t *testing.T) {
	// With equal variances between and within groups, three rows give 3/4 of their mean, and two give 2/3.
	random := rand.New(rand.NewPCG(1, 2))
	var errs []float64
	var groups [][]int
	for i := 0; i < 30_000; i += 3 {
		own := random.NormFloat64()
		errs = append(errs, own+random.NormFloat64(), own+random.NormFloat64(), own+random.NormFloat64())
		groups = append(groups, []int{i, i + 1, i + 2})
	}
	byRow, byGroup := randomIntercepts(errs, groups, nil)
	near(t, "a group's share", byGroup[0]/((errs[0]+errs[1]+errs[2])/3), 3.0/4, 0.02)
	near(t, "a row's share", byRow[0]/((errs[1]+errs[2])/2), 2.0/3, 0.02)
}

func TestASoftLimitKeepsAChanceAndYieldsToATrend(t *testing.T) {
	straight, inside := axis{Warp: warp{Width: 1, SD: 1}}, logistic{centre: 1, scale: 0.5, tail: 1e-6}
	floor := softLimit{At: 0, Side: -1, Chance: 0.001}
	plain := lawOf(straight, inside, distuv.UnitNormal)
	held := plain.within(floor, inside)
	near(t, "the chance below the floor", held.CDF(0), 0.001, 1e-5)
	near(t, "the chance below 1", held.CDF(1), 0.5, 1e-5)
	moved := lawOf(straight, logistic{centre: -2, scale: 0.5, tail: 1e-6}, distuv.UnitNormal)
	near(t, "the chance after a trend", moved.within(floor, inside).CDF(0), moved.CDF(0)-plain.CDF(0), 1e-4)
	near(t, "the chance above a ceiling", plain.within(softLimit{At: 2, Side: 1, Chance: 0.001}, inside).CDF(2), 0.999, 1e-5)
}

func TestACopyIsAMixture(t *testing.T) {
	counts := axis{Warp: warp{Width: 1, SD: 1}, Step: 1}
	plain := lawOf(counts, logistic{centre: 5, scale: 1, tail: 1e-6}, distuv.UnitNormal)
	mixed := plain.withCopy(7, 0.6)
	near(t, "the twin's value", mixed.Probability(7), 0.6+0.4*plain.Probability(7), 1e-3)
	near(t, "another value", mixed.Probability(4), 0.4*plain.Probability(4), 1e-3)
}
