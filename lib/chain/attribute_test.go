package chain_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/gomlx/gomlx/pkg/core/graph"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/varpath/varpath/internal/expect"
	"github.com/varpath/varpath/lib/adapt"
	"github.com/varpath/varpath/lib/chain"
	"github.com/varpath/varpath/lib/dataset"
	"github.com/varpath/varpath/lib/mechanism"
	"github.com/varpath/varpath/lib/oracle"
	"github.com/varpath/varpath/lib/ou"
	"github.com/varpath/varpath/lib/process"
	"github.com/varpath/varpath/lib/solver"
)

// tilted adds 0.1·y − 0.05 to the problem's score.
func tilted(p chain.Problem) chain.Problem {
	return p.With(p.Score.Plus(func(_, y *graph.Node) *graph.Node { return graph.AddScalar(graph.MulScalar(y, 0.1), -0.05) }))
}

// tiltedUpTo returns the exact end of a one-stage solver on Gaussian data, with that error at all times up to last.
func tiltedUpTo(last float64, law oracle.Law, method solver.Solver, grid ou.Grid) chain.Normal {
	truth := law.Field()
	return superposed(func(t, y float64) float64 {
		if t > last {
			return truth(t, y)
		}
		return truth(t, y) + 0.1*y - 0.05
	}, method, grid, chain.Normal{Var: 1})
}

func after(time float64) func(t, y *graph.Node) *graph.Node {
	return func(t, _ *graph.Node) *graph.Node { return graph.GreaterThan(t, graph.ConstAs(t, time)) }
}

func TestAttributeMatchesTheClosedFormOfALinearError(t *testing.T) {
	law := oracle.Normal(0.4, 0.6)
	p := problemOn(law, 16, solver.EM, solver.DDIM, solver.DPMPP2M, solver.UniPC, solver.DDPM)
	for s, found := range must(chain.Attribute(t.Context(), tilted(p), p.Score, chain.Swapping{})) {
		a := found.Inputs[0]
		if found.Sampled != (p.Solvers[s].Multistep != nil) || found.Sampled != (a.Var.Map == nil) {
			t.Errorf("%s: Sampled is %t, with a map of %d steps", found.Solver, found.Sampled, len(a.Var.Map))
		}
		for k := 1; k < len(p.Grid); k++ {
			with, without := tiltedUpTo(p.Grid[k], law, p.Solvers[s], p.Grid), tiltedUpTo(p.Grid[k-1], law, p.Solvers[s], p.Grid)
			expect.Near(t, fmt.Sprint(found.Solver, "'s part of the variance at step ", k), a.Var.Parts[k], with.Var-without.Var, 1e-8)
			expect.Near(t, fmt.Sprint(found.Solver, "'s part of the mean at step ", k), a.Mean.Parts[k], with.Mean-without.Mean, 1e-8)
		}
	}
}

func TestAttributeFollowsThePlainPairAndSumsToExactsGap(t *testing.T) {
	for _, task := range oracle.MixtureTasks() {
		p := chain.Problem{Score: task.Score(unit), Grid: must(ou.Schedule{}.Grid(32)), Inputs: task.Inputs(2),
			Solvers: []solver.Solver{solver.Churn(process.VE, 4), solver.ExpInt, solver.PFODE, solver.DPM2}}
		wrong := wavy(tilted(p), 0.1, 2)
		learned := must(chain.Exact(t.Context(), wrong, chain.Quadrature{Resolution: 2}))
		ideal := must(chain.Exact(t.Context(), p, chain.Quadrature{Resolution: 2}))
		for s, found := range must(chain.Attribute(t.Context(), wrong, p.Score, chain.Swapping{})) {
			for i, a := range found.Inputs {
				name := fmt.Sprintf("%s, %s, input %d: ", task.Name, found.Solver, i)
				gap, shift := learned[s].Vars()[i]-ideal[s].Vars()[i], learned[s].Means()[i]-ideal[s].Means()[i]
				expect.Near(t, name+"the parts of the variance", floats.Sum(a.Var.Parts), gap, 0.005*math.Abs(gap))
				expect.Near(t, name+"the parts of the mean", floats.Sum(a.Mean.Parts), shift, 0.005*floats.Norm(a.Mean.Parts, 1))

				truth := task.Law(p.Inputs[i][0]).Field()
				pair := mechanism.Pair{True: truth, Solver: p.Solvers[s], Grid: p.Grid,
					Learned: func(t, y float64) float64 { return truth(t, y) + 0.1*y - 0.05 + 0.1*math.Sin(2*y+0.5) }}
				plain := must(mechanism.Attribute(must(pair.Steps())))
				expect.Near(t, name+"the distance from the plain parts",
					floats.Distance(a.Var.Parts, plain.Var.Parts, 1), 0, 0.005*math.Abs(gap))
			}
		}
	}
}

func TestMendingRemovesWhatIsAttributed(t *testing.T) {
	p := problemOn(twoModes, 24, solver.EM, solver.DDIM, solver.DPMPP2M)
	p.Start = []chain.Normal{{Mean: 0.1, Var: 1.2}}
	truth := twoModes.Field()
	// A plain function, so that the splice has to hand on its condition.
	wrong := p.With(adapt.Func(func(t, y float64, x []float64) float64 { return truth(t, y) + 0.2*x[0]*y + 0.1*math.Sin(2*y) }))
	attributed := must(chain.Attribute(t.Context(), wrong, p.Score, chain.Swapping{}))
	learned := must(chain.Exact(t.Context(), wrong, chain.Quadrature{}))
	for _, time := range []float64{0.3, 3} {
		for s, mended := range must(chain.Exact(t.Context(), must(wrong.Mend(p.Score, after(time))), chain.Quadrature{})) {
			a := attributed[s].Inputs[0]
			expect.Near(t, mended.Solver+"'s variance removed", learned[s].Vars()[0]-mended.Vars()[0], a.Var.Past(time), 0.002*a.Var.Gap())
			expect.Near(t, mended.Solver+"'s mean removed", learned[s].Means()[0]-mended.Means()[0], a.Mean.Past(time), 1e-3)
		}
	}
}

// The window has hard edges in t and in y.
func TestAPlantedWindowGetsTheMapAndMendingItRemovesTheGap(t *testing.T) {
	const from, to, low, high = 2.0, 4.0, 0.5, 1.5
	between := func(x *graph.Node, low, high float64) *graph.Node {
		return graph.And(graph.GreaterThan(x, graph.ConstAs(x, low)), graph.LessThan(x, graph.ConstAs(x, high)))
	}
	window := func(t, y *graph.Node) *graph.Node {
		return graph.And(between(graph.BroadcastToShape(t, y.Shape()), from, to), between(y, low, high))
	}
	for name, law := range map[string]oracle.Law{"Gaussian": oracle.Normal(0.4, 0.6), "mixture": oracle.Bimodal.Law(0.3)} {
		p := problemOn(law, 64, solver.Paper()...)
		wrong := p.With(p.Score.Plus(func(t, y *graph.Node) *graph.Node {
			return graph.MulScalar(graph.ConvertDType(window(t, y), y.DType()), 0.3)
		}))
		for _, found := range must(chain.Attribute(t.Context(), wrong, p.Score, chain.Swapping{})) {
			a := found.Inputs[0]
			var inside, whole float64
			for k := 1; k < len(p.Grid); k++ {
				for j, piece := range a.Var.Map[k] {
					whole += math.Abs(piece)
					if p.Grid[k] > from && p.Grid[k-1] < to && a.Y[k][j] > low && a.Y[k][j] < high {
						inside += math.Abs(piece)
					}
				}
			}
			t.Logf("%s, %s: the window has %.4f of the map", name, found.Solver, inside/whole)
			if !(inside > 0.95*whole) {
				t.Errorf("%s, %s: that is too little", name, found.Solver)
			}
		}
		for _, found := range must(chain.Attribute(t.Context(), must(wrong.Mend(p.Score, window)), p.Score, chain.Swapping{})) {
			expect.Near(t, name+", "+found.Solver+": the mended parts", floats.Norm(found.Inputs[0].Var.Parts, 1), 0, 1e-12)
		}
	}
}

// Equal inputs have independent noise, so their misses, in standard errors, should be about standard normal.
func TestSampledPartsMissByTheirStandardErrors(t *testing.T) {
	laws := []oracle.Law{oracle.Normal(0.4, 0.6), oracle.Normal(-1, 1.2)}
	vector := problemOn(oracle.MultiNormal([]float64{0.4, -1}, [][]float64{{0.36, 0}, {0, 1.44}}), 12, solver.EM, solver.DPMPP2M)
	for _, p := range []chain.Problem{vector, problemOn(laws[0], 12, solver.DPMPP2MSDE)} {
		p.Inputs = dataset.Rows(make([]float64, 60)...)
		for n, found := range must(chain.Attribute(t.Context(), tilted(p), p.Score, chain.Swapping{Samples: 400, Seed: 1})) {
			method, law := p.Solvers[n/p.Score.Dim], laws[found.Coordinate]
			for _, k := range []int{0, 8} {
				want := tiltedUpTo(math.Inf(1), law, method, p.Grid).Var - tiltedUpTo(p.Grid[k], law, method, p.Grid).Var
				var misses []float64
				for _, a := range found.Inputs {
					misses = append(misses, (a.Var.Past(p.Grid[k])-want)/a.Var.Err[k+1])
				}
				mean, sd := stat.MeanStdDev(misses, nil)
				name := fmt.Sprintf("%s, coordinate %d, past step %d: ", found.Solver, found.Coordinate, k)
				expect.Near(t, name+"the mean miss", mean, 0, 0.5)
				expect.Near(t, name+"the spread of the misses", sd, 1.05, 0.35)
			}
		}
	}
}

func TestAVectorUnderChurnHasTheScalarsParts(t *testing.T) {
	churn := solver.Churn(process.VE, 4)
	scalar := problemOn(oracle.Normal(0.4, 0.6), 12, churn)
	vector := problemOn(oracle.MultiNormal([]float64{0.4, -1}, [][]float64{{0.36, 0}, {0, 1.44}}), 12, churn)
	vector.Inputs = dataset.Rows(make([]float64, 40)...)
	want := must(chain.Attribute(t.Context(), tilted(scalar), scalar.Score, chain.Swapping{}))[0].Inputs[0].Var
	got := must(chain.Attribute(t.Context(), tilted(vector), vector.Score, chain.Swapping{Samples: 500}))[0].Inputs
	for k := 1; k < len(want.Parts); k++ {
		var parts []float64
		for _, a := range got {
			parts = append(parts, a.Var.Parts[k])
		}
		mean, sd := stat.MeanStdDev(parts, nil)
		expect.Near(t, fmt.Sprint("the mean part of step ", k), mean, want.Parts[k], 4*stat.StdErr(sd, float64(len(parts))))
	}
}

func TestAttributeNamesWhatItRefuses(t *testing.T) {
	p := problemOn(oracle.Normal(0, 1), 16, solver.PFODE)
	vector := problemOn(oracle.Rotating.Law(0), 64, solver.EM)
	explosive := p.With(p.Score.Plus(func(_, y *graph.Node) *graph.Node { return graph.MulScalar(y, 40) }))
	for want, c := range map[string]struct {
		p        chain.Problem
		truth    ou.Score
		settings chain.Swapping
	}{
		"the true score":   {p, ou.Score{}, chain.Swapping{}},
		"the true one 2":   {p, vector.Score, chain.Swapping{}},
		"Resolution = 0.5": {p, p.Score, chain.Swapping{Resolution: 0.5}},
		"Samples = 3":      {p, p.Score, chain.Swapping{Samples: 3}},
		"fewer Samples":    {vector, vector.Score, chain.Swapping{Samples: 1 << 20}},
		"diverged":         {explosive, p.Score, chain.Swapping{}},
	} {
		if _, err := chain.Attribute(t.Context(), c.p, c.truth, c.settings); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("want an error with %q, got %v", want, err)
		}
	}
	stopped, stop := context.WithCancel(t.Context())
	stop()
	if _, err := chain.Attribute(stopped, p, p.Score, chain.Swapping{}); !errors.Is(err, context.Canceled) {
		t.Errorf("an interrupt gives %v", err)
	}
}
