package chain_test

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/varpath/varpath/internal/expect"
	"github.com/varpath/varpath/internal/seed"
	"github.com/varpath/varpath/lib/chain"
	"github.com/varpath/varpath/lib/dataset"
	"github.com/varpath/varpath/lib/oracle"
	"github.com/varpath/varpath/lib/ou"
	"github.com/varpath/varpath/lib/solver"
)

func TestTheEnginesFollowAlgorithms1And2(t *testing.T) {
	const x, samples = 0.3, 50
	s := func(t, y float64) float64 { return mixtureScore(oracle.Skewed, x, t, y) }
	p := chain.Problem{Score: oracle.Skewed.Score(unit), Solvers: oneStep(), Grid: must(ou.Schedule{}.Grid(32)), Inputs: dataset.Rows(x)}
	for direct, tolerance := range map[bool]float64{true: 1e-9, false: 5e-3} {
		settings := chain.Sampling{Samples: samples, Seed: 7, Direct: direct, Trajectories: true}
		sampled, summarized := must(chain.Sample(t.Context(), p, settings)), must(chain.MonteCarlo(t.Context(), p, settings))
		for n, method := range p.Solvers {
			var trajectories [][]float64
			for m := range samples {
				trajectories = append(trajectories, must(chain.Algorithm1(s, method, p.Grid, seed.New(7, seed.Chain, 0, m).NormFloat64)))
			}
			v, u, c, err := chain.Algorithm2(s, p.Grid, trajectories)
			if err != nil {
				t.Fatal(err)
			}
			for k, path := 0, summarized[n].Paths[0]; k < len(p.Grid); k++ {
				name := fmt.Sprintf("direct %t, %s, t_%d: ", direct, method.Name, k)
				for m, y := range sampled[n].Trajectories[0][k] {
					expect.Near(t, name+"a sample", y, trajectories[m][k], tolerance)
				}
				expect.Near(t, name+"Var(Y)", path.Var[k], v[k], tolerance*v[k])
				expect.Near(t, name+"Var(s)", path.ScoreVar[k], u[k], 10*tolerance*u[k])
				expect.Near(t, name+"Cov(Y, s)", path.ScoreCov[k], c[k], 10*tolerance*math.Abs(c[k]))
			}
		}
	}
}

func TestASolverWithMemoryIsRefusedByName(t *testing.T) {
	// Each is Adams–Bashforth on the ODE, with its own rule for when it trusts the slope that it remembers.
	for name, trusts := range map[string]func(calls int, lastT, lastNext, t float64) bool{
		"always":       func(calls int, _, _, _ float64) bool { return calls > 0 },
		"in sequence":  func(_ int, _, lastNext, t float64) bool { return lastNext == t },
		"as time runs": func(_ int, lastT, _, t float64) bool { return t < lastT },
	} {
		var calls int
		var lastT, lastNext, lastSlope float64
		method := solver.Solver{Name: name, Step: func(s solver.Field, t, next, y float64) float64 {
			slope := (y + s(t, y)) / 2
			used := slope
			if trusts(calls, lastT, lastNext, t) {
				used = 1.5*slope - 0.5*lastSlope
			}
			calls, lastT, lastNext, lastSlope = calls+1, t, next, slope
			return y + (t-next)*used
		}}
		_, err := chain.Exact(t.Context(), problemOn(oracle.Normal(0, 2), 16, method), chain.Quadrature{})
		if err == nil || !strings.Contains(err.Error(), name) || !strings.Contains(err.Error(), "keeps state") {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestAVectorsCoordinatesAreNotPooled(t *testing.T) {
	p := problemOn(oracle.MultiNormal([]float64{-3, 3}, [][]float64{{0.25, 0}, {0, 1}}), 64, solver.PFODE)
	settings := chain.Sampling{Samples: 4_000, Seed: 1}
	for _, result := range append(must(chain.Sample(t.Context(), p, settings)), must(chain.MonteCarlo(t.Context(), p, settings))...) {
		for j, want := range [][2]float64{{-3, 0.25}, {3, 1}} {
			expect.Near(t, "a mean", result.Coordinate(j).Means()[0], want[0], 0.1)
			expect.Near(t, "a variance", result.Coordinate(j).Vars()[0], want[1], 0.1*want[1])
		}
		func() {
			defer func() {
				if cause := fmt.Sprint(recover()); !strings.Contains(cause, "vector") {
					t.Errorf("Vars of a vector response panicked with %s", cause)
				}
			}()
			result.Vars()
		}()
	}
}
