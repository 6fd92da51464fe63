package inspect_test

import (
	"flag"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/gomlx/gomlx/pkg/core/graph"
	"gonum.org/v1/gonum/stat"

	"github.com/varpath/varpath/internal/verdict"
	"github.com/varpath/varpath/lib/adapt"
	"github.com/varpath/varpath/lib/chain"
	"github.com/varpath/varpath/lib/dataset"
	"github.com/varpath/varpath/lib/inspect"
	"github.com/varpath/varpath/lib/oracle"
	"github.com/varpath/varpath/lib/ou"
	"github.com/varpath/varpath/lib/process"
	"github.com/varpath/varpath/lib/solver"
	"github.com/varpath/varpath/lib/study"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

var (
	funnel = oracle.Task{Min: 0, Max: 1, Law: func(x float64) oracle.Law { return oracle.Normal(x-0.5, 0.4+x/2) }}
	plain  = dataset.Identity(1)
)

func rows(task oracle.Task, n int, seed uint64) dataset.Set {
	return must(task.Draw(oracle.Sizes{Train: n, Validation: 2, Test: 2}, seed)).Train
}

func problem(score ou.Score, steps int, solvers ...solver.Solver) chain.Problem {
	return chain.Problem{Score: score, Solvers: solvers, Grid: must(ou.Schedule{}.Grid(steps))}
}

// gaussian is the exact score of the funnel with its mean shifted and its variance scaled. It takes x itself, as a network does.
func gaussian(shift, factor float64) ou.Score {
	return ou.Score{Dim: 1, Condition: func(x []float64) ([]float64, error) { return x, nil }, Graph: func(q ou.Query) *graph.Node {
		x, a := q.PerRow(q.X), graph.Exp(graph.DivScalar(q.T, -2))
		variance := graph.MulScalar(graph.Square(graph.AddScalar(graph.DivScalar(x, 2), 0.4)), factor)
		spread := graph.OnePlus(graph.Mul(graph.Square(a), graph.MinusOne(variance)))
		return graph.Div(graph.Sub(graph.Mul(a, graph.AddScalar(x, shift-0.5)), q.Y), spread)
	}}
}

func shipped(t testing.TB, reading study.Reading, task oracle.Task) study.Run {
	return must(must(study.Options{Budget: "standard", Reading: reading.Name, Store: t.TempDir()}.Open()).Run(t.Context(), task, 1))
}

func TestTheCurveEndsAtExactsVariance(t *testing.T) {
	sine, cubic := shipped(t, study.LogNoise, oracle.Sine), shipped(t, study.Dropout, oracle.CubicStep)
	for name, c := range map[string]struct {
		score ou.Score
		set   dataset.Set
		scale dataset.Scale
	}{
		"log-noise": {sine.Network.Score(), sine.Data.Test.Head(40), sine.Data.YScale},
		"dropout":   {cubic.Network.Score(), cubic.Data.Test.Head(40), cubic.Data.YScale},
		"two modes": {oracle.Bimodal.Score(plain), rows(oracle.Bimodal, 40, 1), plain},
	} {
		p := problem(c.score, 64, solver.EM, solver.PFODE, solver.Churn(process.VE, 4))
		p.Inputs = c.set.X
		exact := must(chain.Exact(t.Context(), p, chain.Quadrature{}))
		for s, curve := range must(inspect.Restart(t.Context(), p, c.set, c.scale, 0)) {
			end, predicted := 0.0, 0.0
			for _, row := range curve.Rows {
				end, predicted = end+row.Spread[64]/40, predicted+row.Var/40
			}
			want := stat.Mean(exact[s].Vars(), nil)
			if !(math.Abs(end/want-1) < 0.01 && math.Abs(predicted/want-1) < 0.01) {
				t.Errorf("%s, %s: the curve ends at %g and predicts %g, and Exact gives %g", name, curve.Solver, end, predicted, want)
			}
		}
	}
}

func TestAPlantedErrorShowsInItsWindow(t *testing.T) {
	set := rows(funnel, 1000, 1)
	for _, window := range [][2]float64{{0.02, 0.2}, {0.5, 1.5}} { // all solvers share the first
		planted := gaussian(0, 1).Plus(func(time, y *graph.Node) *graph.Node {
			inside := graph.LogicalAnd(graph.GreaterThan(time, graph.ConstAs(time, window[0])),
				graph.LessThan(time, graph.ConstAs(time, window[1])))
			return graph.Mul(graph.ConvertDType(inside, y.DType()), graph.DivScalar(y, 2))
		})
		p := problem(planted, 48, solver.EM, solver.PFODE, solver.DPMPP2M)
		clean := must(inspect.Restart(t.Context(), p.With(gaussian(0, 1)), set, plain, 0))
		for s, curve := range must(inspect.Restart(t.Context(), p, set, plain, 0)) {
			inside, all, unplanted := 0.0, 0.0, clean[s].Steps()
			for k, step := range curve.Steps() {
				change := math.Abs(step.Value - unplanted[k].Value)
				if all += change; k > 0 && p.Grid[k] > window[0] && p.Grid[k-1] < window[1] {
					inside += change
				}
			}
			if !(inside > 0.8*all && all > 0.02) || curve.Sampled != (s == 2) {
				t.Errorf("%v, %s: %g of a change of %g lies in the window", window, curve.Solver, inside, all)
			}
		}
	}
}

func TestAWrongMeanDoesNotHideAWrongVariance(t *testing.T) {
	set := rows(funnel, 2500, 2)
	curve := func(score ou.Score) inspect.Curve {
		return must(inspect.Restart(t.Context(), problem(score, 32, solver.PFODE), set, plain, 0))[0]
	}
	if v := must(curve(gaussian(0, 1)).Verdict()); !v.Sound() {
		t.Errorf("the true score: %v", v)
	}
	// The shift's square is a tenth of the mean variance, so the variance's curve ends at zero.
	masked := curve(gaussian(0.21, 1.1))
	v, end := must(masked.Verdict()), masked.Variance()[32]
	if v.Sound() || !strings.Contains(v.String(), "the mean is too high") ||
		!(math.Abs(end.Value) < 3*end.Err && math.Abs(v.Ratio.Value-1.1) < 3*v.Ratio.Err) {
		t.Errorf("%v %+v, and the curve ends at %v", v, v, end)
	}
	for _, mean := range []inspect.Estimate{masked.Mean()[32], masked.MeanError()[32]} {
		if !(math.Abs(mean.Value-0.21) < 3*mean.Err) {
			t.Errorf("the mean's curve ends at %v", mean)
		}
	}
}

func TestTheBandCoversTheTrueEnd(t *testing.T) {
	// The truth is the restart at T of the true law, by Exact, less the residual and the noise left at δ.
	p, want := problem(gaussian(0.1, 1.3), 6, solver.DDIM), 0.0
	p.Inputs = funnel.Inputs(200)
	free := must(chain.Exact(t.Context(), p, chain.Quadrature{}))[0]
	for _, x := range p.Inputs {
		m, v := ou.Moments(10, funnel.Mean(x[0]), funnel.Var(x[0]))
		p.Start = append(p.Start, chain.Normal{Mean: m, Var: v})
	}
	restarted := must(chain.Exact(t.Context(), p, chain.Quadrature{}))[0]
	for i, x := range p.Inputs {
		m, v := ou.Moments(p.Grid[0], funnel.Mean(x[0]), funnel.Var(x[0]))
		centre := free.Means()[i]
		after, before := restarted.Means()[i]-centre, m-centre
		want += (restarted.Vars()[i] + after*after - v - before*before) / 200
	}
	p.Start = nil
	covered := 0
	for draw := range uint64(200) {
		end := must(inspect.Restart(t.Context(), p, rows(funnel, 300, draw), plain, 0))[0].Variance()[6]
		if math.Abs(end.Value-want) < 1.96*end.Err {
			covered++
		}
	}
	if t.Logf("%d of 200", covered); covered < 180 || covered > 196 {
		t.Errorf("the band covers the true end in %d of 200 draws", covered)
	}
}

func TestAVectorIsRestartedAndRepairedByCoordinate(t *testing.T) {
	task := oracle.Task{Max: 1, Law: func(float64) oracle.Law { return oracle.MultiNormal([]float64{0, 0}, [][]float64{{1, 0}, {0, 1}}) }}
	flat := adapt.VectorFunc(2, func(_ float64, y, _ []float64) []float64 { return []float64{-y[0], -0.95 * y[1]} })
	p, scale := problem(flat, 12, solver.PFODE), dataset.Identity(2)
	mended := must(must(inspect.Fit(t.Context(), flat, p.Grid, rows(task, 1000, 1), scale)).Apply(flat))
	for n, score := range []ou.Score{flat, mended} {
		curves := must(inspect.Restart(t.Context(), p.With(score), rows(task, 1000, 2), scale, 0))
		if first, second := must(curves[0].Verdict()), must(curves[1].Verdict()); first.Word == "faulty" ||
			(math.Abs(second.Ratio.Value-1) < 0.25) != (n == 1) {
			t.Errorf("score %d: %v %v", n, first, second)
		}
	}
}

func TestRepairLeavesAGoodScore(t *testing.T) {
	grid := must(ou.Schedule{}.Grid(64))
	for seed := range uint64(5) {
		if must(inspect.Fit(t.Context(), gaussian(0, 1), grid, rows(funnel, 1000, seed), plain)).Changed() {
			t.Errorf("draw %d changed the true score", seed)
		}
	}
}

var draws = flag.Int("draws", 3, "the number of seeded draws of the responses")

// The inputs and the samples are drawn once, since they take far longer than a verdict. Each draw has new responses.
func TestTheCoursesODEIsFaultyAndItsRepairSound(t *testing.T) {
	run := shipped(t, study.LogNoise, oracle.Sine)
	scale := run.Data.YScale
	p := problem(run.Network.Score(), 64, solver.PFODE)
	p.Inputs = run.Data.Test.X
	repair := must(inspect.Fit(t.Context(), p.Score, p.Grid, run.Data.Validation, scale))
	for n, score := range []ou.Score{p.Score, must(repair.Apply(p.Score))} {
		samples := must(chain.Sample(t.Context(), p.With(score), chain.Sampling{Samples: 200}))[0].Samples
		data := inspect.Samples{X: p.Inputs, Samples: samples}
		named, sound := 0, 0
		for seed := range uint64(*draws) {
			random := rand.New(rand.NewPCG(seed, 0))
			data.Y = nil
			for _, x := range p.Inputs {
				y := run.Task.Mean(x[0]) + math.Sqrt(run.Task.Var(x[0]))*random.NormFloat64()
				data.Y = append(data.Y, scale.Standardize([]float64{y}))
			}
			v := must(inspect.Check(t.Context(), data))
			if slices.ContainsFunc(v.Faults, func(f verdict.Finding) bool { return f.Kind == verdict.Variance && f.Value > 1 }) {
				named++
			}
			if seed == 0 {
				t.Log(v)
			}
			if v.Sound() {
				sound++
			}
		}
		t.Logf("score %d: of %d draws, %d name too large a variance, and %d are sound", n, *draws, named, sound)
		if n == 0 && 20*named < 19**draws || n == 1 && (named > 0 || 3*sound < *draws) {
			t.Fail()
		}
	}
}

func TestARepairSavesAndLoads(t *testing.T) {
	want := inspect.Repair{Time: []float64{0.1, math.Log(5)}, A: [][]float64{{1, 0.5}}, B: [][]float64{{0, -0.5}},
		C: [][]float64{{0, 0.25}}}
	path := filepath.Join(t.TempDir(), "repair.json")
	if err := want.Save(path); err != nil || !reflect.DeepEqual(must(inspect.Load(path)), want) ||
		!reflect.DeepEqual(must(inspect.Load("testdata/v1.json")), want) {
		t.Errorf("%v: %s", err, must(os.ReadFile(path)))
	}
	mended := must(want.Apply(adapt.Func(func(_, y float64, _ []float64) float64 { return y * y })))
	if got := must(chain.Evaluate(t.Context(), mended, dataset.Rows(0), want.Time[1:], []float64{3})).Score[0][0][0]; got != 3.25 {
		t.Errorf("the mended score is %g", got)
	}
	for cause, text := range map[string]string{"newer": `{"varpath_repair":2}`, "damaged": `{"varpath_repair":1,"Ti`, "lacks": `{}`,
		"needs": `{"varpath_repair":1}`} {
		if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
		if _, err := inspect.Load(path); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("got %v, want an error with %q", err, cause)
		}
	}
}

func TestGroupsFindWhereTheVarianceIsWrong(t *testing.T) {
	level := adapt.Func(func(t, y float64, x []float64) float64 {
		m, v := ou.Moments(t, x[0]-0.5, 0.4225)
		return (m - y) / v
	})
	curve := must(inspect.Restart(t.Context(), problem(level, 24, solver.PFODE), rows(funnel, 900, 3), plain, 0))[0]
	var signs []float64
	for _, group := range curve.Groups(2, func(p inspect.Prediction) float64 { return p.X[0] }) {
		if end := group.Variance()[24]; math.Abs(end.Value) > 3*end.Err {
			signs = append(signs, math.Copysign(1, end.Value))
		}
	}
	if !slices.Equal(signs, []float64{1, -1}) {
		t.Errorf("the groups' errors have the signs %v", signs)
	}
}

func BenchmarkCurveAndRepair(b *testing.B) {
	for _, reading := range []study.Reading{study.LogNoise, study.Dropout} {
		run := shipped(b, reading, oracle.Sine)
		p := problem(run.Network.Score(), 64, solver.PFODE)
		b.Run(reading.Name, func(b *testing.B) {
			for b.Loop() {
				must(inspect.Restart(b.Context(), p, run.Data.Test, run.Data.YScale, 0))
				must(inspect.Fit(b.Context(), p.Score, p.Grid, run.Data.Validation, run.Data.YScale))
			}
		})
	}
}
