package adapt_test

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/gomlx/gomlx/pkg/core/graph"
	"github.com/gomlx/gomlx/pkg/core/tensors"
	"github.com/gomlx/gomlx/pkg/core/tensors/numpy"
	"gonum.org/v1/gonum/floats"

	"github.com/varpath/varpath/lib/adapt"
	"github.com/varpath/varpath/lib/chain"
	"github.com/varpath/varpath/lib/dataset"
	"github.com/varpath/varpath/lib/mechanism"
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

func refused(t *testing.T, err error, cause string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), cause) {
		t.Errorf("got %v, want an error with %q", err, cause)
	}
}

var funnel = oracle.Task{Name: "Funnel", Min: 0, Max: 1, Law: func(x float64) oracle.Law { return oracle.Normal(x, 0.3+x) }}

// spoiled is the funnel's true score with a curved error, as a graph and as a function.
func spoiled() (asGraph, asFunc ou.Score) {
	asGraph = funnel.Score(dataset.Identity(1)).Plus(func(_, y *graph.Node) *graph.Node { return graph.DivScalar(graph.Tanh(y), 5) })
	return asGraph, adapt.Func(func(t, y float64, x []float64) float64 {
		mean, variance := ou.Moments(t, x[0], (0.3+x[0])*(0.3+x[0]))
		return (mean-y)/variance + math.Tanh(y)/5
	})
}

func problem(score ou.Score) chain.Problem {
	return chain.Problem{Score: score, Solvers: solver.Paper(), Grid: must(ou.Schedule{}.Grid(40)), Inputs: dataset.Rows(0.12, 0.5, 0.93)}
}

func TestAGraphAFunctionAndATableAgreeInEveryEngine(t *testing.T) {
	asGraph, asFunc := spoiled()
	table := adapt.Table{X: dataset.Rows(floats.Span(make([]float64, 41), 0, 1)...),
		T: floats.LogSpan(make([]float64, 120), 1e-3, 10), Y: floats.Span(make([]float64, 161), -8, 8)}
	table.Values = must(chain.Evaluate(t.Context(), asGraph, table.X, table.T, table.Y)).Score
	for engine, run := range map[string]func(chain.Problem) ([]chain.Result, error){
		"Exact": func(p chain.Problem) ([]chain.Result, error) { return chain.Exact(t.Context(), p, chain.Quadrature{}) },
		"Sample": func(p chain.Problem) ([]chain.Result, error) {
			return chain.Sample(t.Context(), p, chain.Sampling{Samples: 300})
		},
		"MonteCarlo": func(p chain.Problem) ([]chain.Result, error) {
			return chain.MonteCarlo(t.Context(), p, chain.Sampling{Samples: 300, Direct: true})
		},
	} {
		want := must(run(problem(asGraph)))
		for form, score := range map[string]ou.Score{"function": asFunc, "table": must(table.Score())} {
			worst := 0.0
			for s, result := range must(run(problem(score))) {
				for i, v := range result.Vars() {
					worst = max(worst, math.Abs(v/want[s].Vars()[i]-1))
				}
				for i, path := range result.Paths {
					// The slopes must agree too, or the gap to the graph would show as transport.
					if d := must(mechanism.Decompose(path, want[s].Paths[i])); !(math.Abs(d.Contribution.Transport[0]) < 0.02*path.Var[0]) {
						t.Errorf("%s on the %s: transport is %g", engine, form, d.Contribution.Transport[0])
					}
				}
			}
			if t.Logf("%s on the %s: %.2g", engine, form, worst); !(worst < 0.005) {
				t.Errorf("%s on the %s: a variance is off by %g", engine, form, worst)
			}
		}
	}
}

func TestAVectorFunctionHasItsJacobian(t *testing.T) {
	p := problem(adapt.VectorFunc(2, func(_ float64, y, _ []float64) []float64 { return []float64{-y[0] + y[1]/4, -y[1]} }))
	p.Solvers = p.Solvers[:1]
	j := must(chain.MonteCarlo(t.Context(), p, chain.Sampling{Samples: 10}))[0].MatrixPaths[0].J[5]
	if h := p.Grid[5] - p.Grid[4]; !floats.EqualApprox(append(j[0], j[1]...), []float64{1 - h/2, h / 4, 0, 1 - h/2}, 1e-9) {
		t.Errorf("EM's Jacobian is %v at h = %g", j, h)
	}
}

func TestATermAddsToAFunction(t *testing.T) {
	score := adapt.Func(func(_, y float64, _ []float64) float64 { return y * y }).Plus(func(_, y *graph.Node) *graph.Node { return y })
	if f := must(chain.Evaluate(t.Context(), score, dataset.Rows(0), []float64{1}, []float64{3})); f.Score[0][0][0] != 12 ||
		!(math.Abs(f.Slope[0][0][0]-7) < 1e-9) {
		t.Errorf("got %v", f)
	}
}

func TestAFaultyFunctionIsNamed(t *testing.T) {
	for cause, score := range map[string]ou.Score{
		"function failed":      adapt.Func(func(_, _ float64, x []float64) float64 { return x[3] }),
		"the Score is NaN":     adapt.Func(func(_, y float64, _ []float64) float64 { return math.Log(y) }),
		"returned 0 values":    adapt.VectorFunc(1, func(float64, []float64, []float64) []float64 { return nil }),
		"needs a positive Dim": adapt.Func(nil),
	} {
		_, err := chain.Sample(t.Context(), problem(score), chain.Sampling{Samples: 50})
		refused(t, err, cause)
	}
}

func line(slope float64) adapt.Table {
	rows := [][]float64{{slope, -slope}, {1, -1}}
	return adapt.Table{X: dataset.Rows(0, 1), T: []float64{1e-3, 10}, Y: []float64{-1, 1}, Values: [][][]float64{rows, rows}}
}

func TestTheStoreFollowsEveryEdit(t *testing.T) {
	lab := must(study.Options{Store: t.TempDir(), Pretrained: "off"}.Open())
	later, stretched := line(1.5), process.VE
	later.T[1], stretched.Sigma = 20, func(s float64) float64 { return 1.1 * s }
	scaled := func(f float64) ou.Score { return adapt.Func(func(_, y float64, _ []float64) float64 { return -f * y }) }
	spec := flow()
	onVE, onStretched := spec, spec
	onVE.Head, onVE.Process, onVE.TimeScale = process.Denoiser, process.VE, 1e-3
	onStretched.Head, onStretched.Process, onStretched.TimeScale = process.Denoiser, stretched, 1e-3
	for n, score := range []ou.Score{must(line(1).Score()), must(line(1.5).Score()), must(later.Score()), scaled(1), scaled(1.2),
		must(spec.Score()), must(onVE.Score()), must(onStretched.Score())} {
		p, settings := problem(score), chain.Sampling{Samples: 20}
		p.Solvers = p.Solvers[:1]
		for range 2 {
			if got := must(lab.Sample(t.Context(), p, settings)); !reflect.DeepEqual(got, must(chain.Sample(t.Context(), p, settings))) {
				t.Errorf("score %d got a stale result", n)
			}
		}
	}
}

func TestATableReadsFromCSVAndNpz(t *testing.T) {
	want := adapt.Table{X: [][]float64{{1, 5}, {2, 4}}, T: []float64{0.5, 2}, Y: []float64{-1, 0, 1.5},
		Values: [][][]float64{{{1, 2, 3}, {4, 5, 6}}, {{7, 8, 9}, {10, 11, 12.5}}}}
	text := ""
	for i, x := range want.X {
		for j, time := range want.T {
			for k, y := range want.Y {
				text = fmt.Sprintf("%g;%g;%g;%g;%g;trees\r\n", want.Values[i][j][k], y, x[0], x[1], time) + text
			}
		}
	}
	dir, text := t.TempDir(), "Score;y;x1;x2;t;model\r\n"+strings.ReplaceAll(text, ".", ",")
	read := func(text string) (adapt.Table, error) {
		if err := os.WriteFile(filepath.Join(dir, "a.csv"), []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
		return adapt.ReadTable(t.Context(), filepath.Join(dir, "a.csv"))
	}
	arrays := map[string]*tensors.Tensor{"x": tensors.FromValue([][]int64{{1, 5}, {2, 4}}), "t": tensors.FromValue([]float32{0.5, 2}),
		"y": tensors.FromValue(want.Y), "score": tensors.FromValue(want.Values)}
	readArrays := func() (adapt.Table, error) {
		if err := numpy.ToNpzFile(arrays, filepath.Join(dir, "a.npz")); err != nil {
			t.Fatal(err)
		}
		return adapt.ReadTable(t.Context(), filepath.Join(dir, "a.npz"))
	}
	if csv, npz := must(read(text)), must(readArrays()); !reflect.DeepEqual(csv, want) || !reflect.DeepEqual(npz, want) {
		t.Errorf("got %v and %v", csv, npz)
	}
	for cause, edit := range map[string][2]string{
		"each point must stand once": {"1;-1;1;5;0,5;trees\r\n", ""}, "stands twice": {"1;-1;1;5;", "1;0;1;5;"},
		"is missing": {"12,5", "NaN"}, `"score"`: {"Score", "s"},
	} {
		_, err := read(strings.Replace(text, edit[0], edit[1], 1))
		refused(t, err, cause)
	}
	arrays["y"] = tensors.FromValue([]float64{0, 1})
	_, err := readArrays()
	refused(t, err, "has the shape [2 2 3]")
	delete(arrays, "t")
	_, err = readArrays()
	refused(t, err, `no array "t"`)
}

func TestATableRefusesWhatItDoesNotCover(t *testing.T) {
	score := must(line(1).Score())
	_, err := chain.Evaluate(t.Context(), score, dataset.Rows(1.5), []float64{1}, []float64{0})
	refused(t, err, "no values at x = [1.5]")
	_, err = chain.Evaluate(t.Context(), score, dataset.Rows(1), []float64{11}, []float64{0})
	refused(t, err, "asks for 11")
}
