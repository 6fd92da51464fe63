package inspect_test

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/gomlx/gomlx/pkg/core/graph"
	"gonum.org/v1/gonum/floats"

	"github.com/varpath/varpath/internal/sampler"
	"github.com/varpath/varpath/lib/chain"
	"github.com/varpath/varpath/lib/dataset"
	"github.com/varpath/varpath/lib/inspect"
	"github.com/varpath/varpath/lib/ou"
	"github.com/varpath/varpath/lib/process"
	"github.com/varpath/varpath/lib/solver"
)

// planted adds slope·y + shift to the funnel's score, at the times from low to high. Its graph is the same for all of them.
func planted(low, high, slope, shift float64) ou.Score {
	exact := gaussian(0, 1)
	score := exact
	score.Clock = func(t float64) ([]float64, error) {
		if low < t && t < high {
			return []float64{slope, shift}, nil
		}
		return []float64{0, 0}, nil
	}
	score.Graph = func(q ou.Query) *graph.Node {
		return graph.Add(exact.Graph(q), graph.Add(graph.Mul(q.Clock[0], q.Y), q.Clock[1]))
	}
	return score
}

// left returns the share of a planted error that its repair leaves in the means and the standard deviations.
func left(t *testing.T, p chain.Problem, set dataset.Set) (share float64, repair inspect.Repair) {
	repair = must(inspect.FitSampler(t.Context(), must(inspect.Chain{Problem: p}.Sampler()), inspect.HeldOut{Set: set, Scale: plain}))
	p.Inputs = funnel.Inputs(3)
	moments := func(score ou.Score) []float64 {
		result := must(chain.Exact(t.Context(), p.With(score), chain.Quadrature{}))[0]
		values := result.Means()
		for _, variance := range result.Vars() {
			values = append(values, math.Sqrt(variance))
		}
		return values
	}
	clean := moments(planted(0, 0, 0, 0))
	return floats.Distance(moments(must(repair.Apply(p.Score))), clean, 2) / floats.Distance(moments(p.Score), clean, 2), repair
}

func TestAnErrorAtAnyOneStepIsFoundAndRemoved(t *testing.T) {
	const steps = 32
	set, worst := rows(funnel, 1000, 4), 0.0
	for _, method := range []solver.Solver{solver.PFODE, solver.DDIM} {
		p := problem(ou.Score{}, steps, method)
		for k := 1; k <= steps; k++ {
			// The error widens the law by about a sixth, or moves it by about a fifth of its width, whatever the step's length.
			time, size := p.Grid[k], 0.3/(p.Grid[k]-p.Grid[k-1])
			p.Score = planted(0.999*time, 1.001*time, size*float64(k%2), size*float64(1-k%2))
			share, repair := left(t, p, set)
			var changed []float64
			for n, at := range repair.Time {
				if repair.A[0][n] != 1 {
					changed = append(changed, at)
				}
			}
			if worst = max(worst, share); !(share <= 0.2) || len(changed) != 1 || math.Abs(changed[0]/time-1) > 1e-9 {
				t.Errorf("%s, at t = %.3g: %.0f%% is left, and the repair changes the times %.3g", method.Name, time, 100*share, changed)
			}
		}
	}
	t.Logf("at most %.1f%% is left", 100*worst)
}

func TestAnErrorInAShortLateWindowIsRemoved(t *testing.T) {
	if share, _ := left(t, problem(planted(7, 8, 0.3, 0), 64, solver.PFODE), rows(funnel, 1000, 5)); !(share <= 0.2) {
		t.Errorf("%.0f%% is left", 100*share)
	}
}

func TestGroupedRowsDoNotDamageAnExactScore(t *testing.T) {
	s := must(inspect.Chain{Problem: problem(gaussian(0, 1), 16, solver.PFODE)}.Sampler())
	changed := map[bool]int{}
	for seed := range uint64(10) {
		subjects, held := rows(funnel, 60, seed), inspect.HeldOut{Scale: plain}
		for i := range 10 * subjects.Len() {
			held.X, held.Y = append(held.X, subjects.X[i/10]), append(held.Y, subjects.Y[i/10])
			held.Groups = append(held.Groups, fmt.Sprint(i/10))
		}
		for _, labelled := range []bool{true, false} {
			if !labelled {
				held.Groups = nil
			}
			if must(inspect.FitSampler(t.Context(), s, held)).Changed() {
				changed[labelled]++
			}
		}
	}
	if changed[true] > 0 || changed[false] < 5 {
		t.Errorf("of 10 draws, %d change the score with the groups, and %d without", changed[true], changed[false])
	}
}

// At must do to a model's own output what Apply does to its score.
func TestARepairHoldsInEveryHeadAndProcess(t *testing.T) {
	repair := inspect.Repair{Time: []float64{0.01, 5}, A: [][]float64{{1.2, 0.5}}, B: [][]float64{{0.3, -0.5}}, C: [][]float64{{-1, 0.25}}}
	inputs, y := dataset.Rows(0.3), [][]float64{{-0.7, 1.9}}
	for _, on := range []process.Process{process.VP, process.VE, process.Flow, process.CFM} {
		for _, head := range []process.Head{process.Score, process.Noise, process.Denoiser, process.V, process.Velocity} {
			p := must(chain.Problem{Score: gaussian(0, 1), Solvers: []solver.Solver{solver.DDIM}}.On(on, process.Schedule{}, 4))
			s := must(inspect.Chain{Problem: p, Process: on, Head: head}.Sampler())
			before, after := must(s.Model(inputs)), must(must(s.Corrected(repair)).Model(inputs))
			for n, level := range s.About().Asked {
				a, b, c, err := repair.At(level)
				output, got := must(before.Output(t.Context(), n, y))[0], must(after.Output(t.Context(), n, y))[0]
				want := []float64{a[0]*output[0] + b[0]*y[0][0] + c[0], a[0]*output[1] + b[0]*y[0][1] + c[0]}
				if err != nil || !floats.EqualApprox(got, want, 1e-8) {
					t.Errorf("%s, %s, at %.3g: the output is %v, and At gives %v, %v", on.Name, head, level.Time, got, want, err)
				}
			}
			before.Close()
			after.Close()
		}
	}
}

func TestARepairIsFiniteAtPureNoise(t *testing.T) {
	none := inspect.Repair{Time: []float64{1, 2}, A: [][]float64{{1, 1}}, B: [][]float64{{0, 0}}, C: [][]float64{{0, 0}}}
	a, b, c, err := none.At(sampler.Level{Time: 1, Sigma: 1, Clean: -1, Noise: 1})
	if got := slices.Concat(a, b, c); err != nil || !floats.Equal(got, []float64{1, 0, 0}) {
		t.Errorf("got %v, %v", got, err)
	}
}
