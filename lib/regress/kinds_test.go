package regress

import (
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"
)

var (
	kindSeeds  = flag.Int("kind-seeds", 3, "the number of tables that TestKinds draws of each kind")
	kindSeed   = flag.Uint64("kind-seed", 11, "the seed of the first")
	kindEffort = flag.Float64("kind-effort", 0.15, "the effort of its fits")
	allKinds   = flag.Bool("all-kinds", false, "also run the kinds that vary another")
)

// draw is the chance in one table of a kind.
type draw struct {
	*rand.Rand
	seed uint64
	// later says that the row is for testing.
	later bool
}

func (d draw) uniform(low, high float64) float64 { return low + (high-low)*d.Float64() }
func (d draw) noise(sd float64) float64          { return sd * d.NormFloat64() }
func (d draw) poisson(mean float64) float64      { return distuv.Poisson{Lambda: mean, Src: d.Rand}.Rand() }

// of returns what belongs to a subject, which is the same on all of its rows.
func (d draw) of(subject int) draw {
	return draw{Rand: rand.New(rand.NewPCG(d.seed, uint64(subject)*0x9e3779b97f4a7c15+100))}
}

// either returns its first argument for a training row, and its second for a test row.
func (d draw) either(training, later float64) float64 {
	if d.later {
		return later
	}
	return training
}

// wander returns the value at a step of a series that keeps a share of itself, and gains unit noise, at each.
func (d draw) wander(series, step int, keeps float64) (level float64) {
	own := d.of(-1 - series)
	for range step + 1 {
		level = keeps*level + own.noise(1)
	}
	return level
}

func day(i int) string { return time.Date(2022, 1, 1+i, 0, 0, 0, 0, time.UTC).Format(time.DateOnly) }

// A kind is a family of tables, each with a target in its last column, and what a fit with no option must do on them.
type kind struct {
	name, header string
	// variant marks a kind that runs only with -all-kinds.
	variant bool
	// The test rows are numbered on from the training rows.
	rows, tests int
	row         func(d draw, i int) []any
	// coverage is the least coverage of the 95% intervals, over the seeds together. rmse and width are the most on any.
	coverage, rmse, width float64
	check                 func(f fitted, test *Table, s Scores)
}

func (f fitted) laws(test *Table) (laws []Law) {
	for _, p := range must(f.Predict(f.Context(), test, Solving{})) {
		laws = append(laws, p.Laws[0])
	}
	return laws
}

func noChanceAbove(threshold, most float64) func(fitted, *Table, Scores) {
	return func(f fitted, test *Table, _ Scores) {
		var chances []float64
		for _, law := range f.laws(test) {
			chances = append(chances, 1-law.CDF(threshold))
		}
		between(f.T, "the greatest chance", slices.Max(chances), 0, most)
		between(f.T, "the mean chance", stat.Mean(chances, nil), most/10, most)
	}
}

func widensWithTheHorizon(f fitted, _ *Table, s Scores) {
	last := len(s.High) - 1
	between(f.T, "the last width over the first", (s.High[last]-s.Low[last])/(s.High[0]-s.Low[0]), 1.5, 30)
}

func withinSizes(most float64) func(fitted, *Table, Scores) {
	return func(f fitted, test *Table, s Scores) {
		worst := 0.0
		for i, size := range must(test.Numbers("size")) {
			worst = max(worst, s.High[i]/size[0], -s.Low[i]/size[0])
		}
		between(f.T, "the furthest quantile over the size", worst, 1, most)
	}
}

func inWholeNumbers(f fitted, _ *Table, s Scores) {
	if slices.ContainsFunc(slices.Concat(s.Low, s.High), func(v float64) bool { return v != math.Round(v) || v < 0 }) {
		f.Error("a quantile is not a count")
	}
}

func floods(f fitted, _ *Table, _ Scores) {
	if strings.Contains(f.said, "left out") {
		f.Error(f.said)
	}
	between(f.T, "the chance of a flood at 70", 1-f.at("rain", 70).CDF(100), 0.25, 1)
	between(f.T, "the 90% range at 20", f.at("rain", 20).Quantile(0.95)-f.at("rain", 20).Quantile(0.05), 6, 20)
}

func flood(days int) func(draw, int) []any {
	return func(d draw, i int) []any {
		if i%50 == 0 && i < 50*days {
			return []any{d.uniform(58, 72+25*float64(i/200)), 300 + d.noise(35)}
		}
		rain := min(55, 7*(d.ExpFloat64()+d.ExpFloat64())+d.Float64()) - d.Float64()/10
		return []any{rain, 15 + 0.4*rain + d.noise(3)}
	}
}

// seedlings have ten weeks each. The test's are numbered between the others, unless they are known.
func seedlings(known bool) func(draw, int) []any {
	return func(d draw, i int) []any {
		seedling, week := 1+2*(i%400/10), float64(1+i%10)
		if d.later && !known {
			seedling++
		}
		return []any{seedling, week, 10 + (3+d.of(seedling).noise(0.7))*week + d.noise(0.5)}
	}
}

func cities(newOnes float64) func(draw, int) []any {
	return func(d draw, _ int) []any {
		city, area := d.IntN(26)+int(d.either(0, newOnes)), d.uniform(40, 200)
		return []any{fmt.Sprint("city", city), area, d.of(city).uniform(1, 8)*area + d.noise(15)}
	}
}

var kinds = []kind{
	{name: "claims", header: "age,region,car,claim", rows: 1500, tests: 100, check: noChanceAbove(0, 0.15),
		row: func(d draw, _ int) []any {
			claim := 0.0
			if d.Float64() < 0.04 {
				claim = math.Round(math.Exp(7.5 + d.noise(0.8)))
			}
			return []any{18 + d.IntN(55), "NESW"[d.IntN(4):][:1], []string{"small", "van", "suv"}[d.IntN(3)], claim}
		}},
	{name: "rare faults", variant: true, header: "line,shift,speed,fault", rows: 1200, tests: 200, check: noChanceAbove(0.5, 0.15),
		row: func(d draw, _ int) []any {
			return []any{d.IntN(12), d.IntN(3), 10 * d.IntN(20), 1 - min(1, d.IntN(25))}
		}},
	{name: "entered twice", variant: true, header: "a,b,grade", rows: 600, tests: 100, rmse: 0.15,
		row: func(d draw, i int) []any { // the test's rows are the training table's last, which it has once
			own := d.of(min(i, 300+(i-300)%300) % 400)
			a, b := own.Float64(), own.Float64()
			return []any{a, b, math.Round(3*a + own.noise(1))}
		}},
	{name: "per person", header: "price_per_person,nights,total", rows: 500, tests: 100, coverage: 0.85, rmse: 15,
		row: func(d draw, _ int) []any {
			price, nights := 50+d.IntN(350), 1+d.IntN(4)
			return []any{price, nights, float64(price*nights) + d.noise(10)}
		}},
	{name: "an input named like an identifier", variant: true, header: "grid_id,x,y", rows: 300, tests: 100, coverage: 0.85, rmse: 0.7,
		row: func(d draw, _ int) []any {
			id, x := d.IntN(1000), d.Float64()
			return []any{id, x, float64(id)/100 + x + d.noise(0.5)}
		}},
	{name: "an idle identifier", variant: true, header: "id,x,y", rows: 300, tests: 100, coverage: 0.85, rmse: 0.6, width: 2.6,
		row: func(d draw, i int) []any {
			x := d.Float64()
			return []any{i + int(d.either(1, 90_000)), x, 3*x + d.noise(0.5)}
		}},
	{name: "city", header: "city,area,price", rows: 600, tests: 100, coverage: 0.85, rmse: 26, row: cities(0)},
	{name: "new cities", variant: true, header: "city,area,price", rows: 600, tests: 100, coverage: 0.85, width: 1600, row: cities(26)},
	{name: "many customers", variant: true, header: "customer,x,y", rows: 2000, tests: 100, coverage: 0.88, rmse: 0.7,
		row: func(d draw, i int) []any {
			x := d.Float64()
			return []any{fmt.Sprint("c", i%500), x, 2*x + d.of(i%500).noise(2) + d.noise(0.5)}
		}},
	{name: "flood", header: "rain,flow", rows: 250, tests: 10, row: flood(5), check: floods},
	{name: "two floods", variant: true, header: "rain,flow", rows: 250, tests: 10, row: flood(2), check: floods},
	{name: "a rare kind of order", variant: true, header: "kind,x,y", rows: 400, tests: 100, coverage: 0.85,
		check: func(f fitted, test *Table, _ Scores) {
			between(f.T, "the chance of a large order", 1-f.laws(must(test.Select([]int{0})))[0].CDF(100), 0.25, 1)
		},
		row: func(d draw, i int) []any {
			if x := d.Float64(); i%100 != 0 {
				return []any{[]string{"shop", "web"}[i%2], x, 20 + 10*x + d.noise(2)}
			}
			return []any{"wholesale", d.Float64(), 500 + d.noise(30)}
		}},
	{name: "temperature", header: "load,temp_f", rows: 300, tests: 50, coverage: 0.85,
		row: func(d draw, _ int) []any {
			for {
				load := d.either(d.uniform(0, 10), d.uniform(11, 13))
				if y := 60 + 3.75*load + d.noise(1.2); d.later || y < 100 {
					return []any{load, y}
				}
			}
		}},
	{name: "frost", variant: true, header: "height,temp_c", rows: 300, tests: 50, coverage: 0.85,
		row: func(d draw, _ int) []any {
			for {
				height := d.either(d.uniform(0, 10), d.uniform(11, 13))
				if y := 21.5 - 2*height + d.noise(1); d.later || y > 0 {
					return []any{height, y}
				}
			}
		}},
	{name: "a percentage that passes 100", variant: true, header: "x,pct_of_target", rows: 300, tests: 50, coverage: 0.85,
		row: func(d draw, _ int) []any {
			x := d.either(d.uniform(0, 10), d.uniform(12, 14))
			return []any{x, 40 + 5*x + d.noise(2)}
		}},
	{name: "calls", header: "x,calls", rows: 400, tests: 100, coverage: 0.85, check: inWholeNumbers,
		row: func(d draw, _ int) []any {
			x := d.either(d.uniform(0, 10), d.uniform(12, 15))
			return []any{x, d.poisson(2 + 2*x)}
		}},
	{name: "small counts", variant: true, header: "x,faults", rows: 500, tests: 100, coverage: 0.85, check: inWholeNumbers,
		row: func(d draw, _ int) []any {
			x := d.either(d.uniform(0, 10), d.uniform(15, 25))
			return []any{x, d.poisson(0.1 + 0.15*x)}
		}},
	{name: "stars", variant: true, header: "x,stars", rows: 400, tests: 100, coverage: 0.9,
		row: func(d draw, _ int) []any {
			x := d.either(d.uniform(0, 10), d.uniform(-3, 13))
			return []any{x, math.Round(max(1, min(1.5+0.35*x+d.noise(0.9), 5)))}
		},
		check: func(f fitted, _ *Table, s Scores) { between(f.T, "the highest quantile", slices.Max(s.High), 5, 5) }},
	{name: "series", header: "date,promo,sales", rows: 600, tests: 100, coverage: 0.85, width: 60, check: widensWithTheHorizon,
		row: func(d draw, i int) []any {
			promo := d.IntN(2)
			return []any{day(i), promo, 100 + d.wander(0, i, 1) + float64(promo) + d.noise(0.3)}
		}},
	// The true width is 14. A drift that is not accepted costs up to about three times that.
	{name: "a drifting series in weeks", variant: true, header: "week,level", rows: 150, tests: 26, coverage: 0.85, width: 50,
		row: func(d draw, i int) []any { return []any{i, 0.4*float64(i) + d.wander(0, i, 1)} }},
	{name: "a series that returns", variant: true, header: "day,x,y", rows: 380, tests: 100, coverage: 0.85, width: 25,
		row: func(d draw, i int) []any {
			x := d.Float64()
			return []any{i, x, d.wander(0, i, 0.95) + 3*x + d.noise(0.3)}
		}},
	{name: "a trend with seasons", variant: true, header: "date,y", rows: 1100, tests: 180, coverage: 0.88, rmse: 1.4, width: 7,
		row: func(d draw, i int) []any {
			return []any{day(i), 0.01*float64(i) + 5*math.Sin(2*math.Pi*float64(i)/365.25) + d.noise(1)}
		}},
	{name: "dates that do not matter", variant: true, header: "date,x,y", rows: 500, tests: 100, coverage: 0.88, rmse: 1.2, width: 5.2,
		row: func(d draw, i int) []any {
			x := d.Float64()
			return []any{day(i), x, 4*x + d.noise(1)}
		}},
	{name: "several series", variant: true, header: "date,shop,sales", rows: 1200, tests: 240, coverage: 0.85, width: 40,
		row: func(d draw, i int) []any {
			return []any{day(i / 6), fmt.Sprint("shop", i%6), 100 + d.wander(i%6, i/6, 1) + d.noise(0.5)}
		}},
	{name: "numbered subjects", header: "seedling,week,height", rows: 400, tests: 200, coverage: 0.85, width: 26, row: seedlings(false)},
	{name: "known subjects", variant: true, header: "seedling,week,height", rows: 400, tests: 100, coverage: 0.85, rmse: 1.5,
		row: seedlings(true)},
	{name: "subjects with no name", variant: true, header: "height,dose,y", rows: 300, tests: 200, coverage: 0.85, width: 6,
		row: func(d draw, i int) []any {
			own, dose := d.of(i/5), d.Float64()
			return []any{170 + own.noise(9), dose, own.noise(1) + 2*dose + d.noise(0.2)}
		}},
	{name: "crossed subjects", variant: true, header: "rater,item,y", rows: 800, tests: 200, coverage: 0.85, width: 9,
		row: func(d draw, i int) []any {
			rater, item := d.IntN(30), d.IntN(40)
			if d.later && i%3 > 0 {
				rater += 30
			}
			if d.later && i%3 < 2 {
				item += 40
			}
			return []any{rater, item, d.of(rater).noise(1) + d.of(1000+item).noise(1) + d.noise(0.2)}
		}},
	{name: "new gaps", header: "a,b,y", rows: 400, tests: 100, coverage: 0.85, width: 15,
		row: func(d draw, _ int) []any {
			a, b := d.noise(1), d.noise(1)
			return []any{d.either(a, math.NaN()), b, 3*a + b + d.noise(0.3)}
		}},
	{name: "new gaps in two like columns", variant: true, header: "a,c,colour,y", rows: 400, tests: 100, coverage: 0.85, width: 22,
		row: func(d draw, _ int) []any {
			a, colour := d.noise(1), d.IntN(3)
			c, name := a+d.noise(0.3), []string{"red", "green", "blue", "NA"}[int(d.either(float64(colour), 3))]
			return []any{d.either(a, math.NaN()), d.either(c, math.NaN()), name, 1.5*(a+c) + 3*float64(colour) + d.noise(0.3)}
		}},
	{name: "either sign", header: "size,strain,result", rows: 800, tests: 100, coverage: 0.85, check: withinSizes(4.5),
		row: func(d draw, _ int) []any {
			size := math.Exp(d.noise(1.5))
			return []any{size, d.Float64(), math.Copysign(size, d.noise(1)) * d.uniform(0.5, 1.5)}
		}},
	{name: "a position of either sign", variant: true, header: "position,x,gain", rows: 500, tests: 100, coverage: 0.88,
		row: func(d draw, _ int) []any {
			position := math.Copysign(math.Exp(d.noise(2)), d.noise(1))
			return []any{position, d.Float64(), position * d.noise(1)}
		},
		check: func(f fitted, test *Table, s Scores) {
			for i, position := range must(test.Numbers("position")) {
				if s.High[i] > 4.5*math.Abs(position[0]) {
					f.Errorf("at the position %g the interval reaches %g", position[0], s.High[i])
				}
			}
		}},
	{name: "profit and loss", variant: true, header: "size,x,profit", rows: 500, tests: 200, coverage: 0.88, check: withinSizes(5),
		row: func(d draw, _ int) []any {
			size, x := math.Pow(10, d.uniform(1, 6)), d.Float64()
			return []any{size, x, size * (x + d.noise(0.8))}
		}},
}

func TestKinds(t *testing.T) {
	for _, k := range kinds {
		if k.variant && !*allKinds {
			continue
		}
		t.Run(k.name, func(t *testing.T) {
			t.Parallel()
			var coverages []float64
			for n := range uint64(*kindSeeds) {
				coverages = append(coverages, k.try(t, *kindSeed+n))
			}
			t.Logf("coverages %.2f", coverages)
			between(t, "the coverage", floats.Sum(coverages)/float64(len(coverages)), k.coverage, 1)
		})
	}
}

// try fits one table of the kind, and returns its coverage.
func (k kind) try(t *testing.T, seed uint64) float64 {
	d := draw{Rand: rand.New(rand.NewPCG(seed, 1)), seed: seed}
	train := tableOf(t, k.header, k.rows, func(i int) []any { return k.row(d, i) })
	d.later = true
	test := tableOf(t, k.header, k.tests, func(i int) []any { return k.row(d, k.rows+i) })
	f := fitLast(t, train, Settings{Effort: *kindEffort})
	s := must(f.Evaluate(t.Context(), test, Solving{}))[0]
	if k.rmse > 0 {
		between(t, "the RMSE", s.RMSE, 0, k.rmse)
	}
	if k.width > 0 {
		between(t, "the width", width(s), 0, k.width)
	}
	if k.check != nil {
		k.check(f, test, s)
	}
	if t.Failed() {
		t.Logf("seed %d said:\n%s", seed, f.said)
	}
	return s.Coverage
}
