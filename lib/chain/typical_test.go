package chain_test

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/varpath/varpath/internal/expect"
	"github.com/varpath/varpath/internal/seed"
	"github.com/varpath/varpath/lib/chain"
	"github.com/varpath/varpath/lib/dataset"
	"github.com/varpath/varpath/lib/oracle"
	"github.com/varpath/varpath/lib/ou"
	"github.com/varpath/varpath/lib/solver"
)

func TestTypicalSetsOfAGaussianHaveClosedForms(t *testing.T) {
	const samples, risk = 4000, 0.9
	grid := ou.Grid{0.1, 0.4, 1, 2}
	score := constant(oracle.Normal(1, 0.5)).Score(unit)
	p := chain.Problem{Score: score, Solvers: solver.Paper()[:1], Grid: grid, Inputs: dataset.Rows(0.5)}
	// The slope is −1/v_t at every y, so a trajectory keeps a limit always or never.
	wide, sum := make([]float64, len(grid)), 0.0
	for k := 1; k < len(grid); k++ {
		_, v := ou.Moments(grid[k], 1, 0.25)
		wide[k] = 1/v - 1 + 1e-6
		sum += wide[k]
	}
	narrow := slices.Clone(wide)
	narrow[2] -= 2e-6
	got := must(chain.Typical(t.Context(), p, samples, 1,
		chain.TypicalSet{Eta: wide, NoiseRisk: risk}, chain.TypicalSet{Eta: narrow, NoiseRisk: risk}))
	radius := math.Sqrt(2 * math.Log(6/risk))
	quiet := math.Pow(2*distuv.UnitNormal.CDF(radius)-1, 3)
	expect.Near(t, "EtaSum", got[0].EtaSum, sum, 1e-12)
	expect.Near(t, "Radius", got[0].Radius, radius, 1e-12)
	expect.Near(t, "Noise", got[0].Noise, quiet, 4*math.Sqrt(quiet*(1-quiet)/samples))
	expect.Near(t, "Transport", got[0].Transport, 1, 0)
	expect.Near(t, "Both", got[0].Both, got[0].Noise, 0)
	expect.Near(t, "Bound", got[0].Bound, 1-risk, 1e-12)
	if got[1].Transport != 0 || got[1].Both != 0 || got[1].Bound != 0 {
		t.Errorf("with one limit just too low: %+v", got[1])
	}
}

func TestTypicalFollowsTheTrajectoriesOfAlgorithm1(t *testing.T) {
	const x, samples, eta = 0.5, 200, 9
	s := func(t, y float64) float64 { return mixtureScore(oracle.Bimodal, x, t, y) }
	grid, inside := must(ou.Schedule{}.Grid(16)), 0.0
	for m := range samples {
		y, steepest := must(chain.Algorithm1(s, solver.ExpInt, grid, seed.New(7, seed.Chain, 0, m).NormFloat64)), 0.0
		for k := 1; k < len(grid); k++ {
			steepest = max(steepest, math.Abs(s(grid[k], y[k]+1e-6)-s(grid[k], y[k]-1e-6))/2e-6)
		}
		if steepest <= 1+eta {
			inside++
		}
	}
	if inside == 0 || inside == samples {
		t.Fatalf("the limit keeps %g of %d trajectories, so it tests nothing", inside, samples)
	}
	p := chain.Problem{Score: oracle.Bimodal.Score(unit), Solvers: []solver.Solver{solver.ExpInt}, Grid: grid, Inputs: dataset.Rows(x)}
	set := chain.TypicalSet{Eta: slices.Repeat([]float64{eta}, len(grid)), NoiseRisk: 0.05}
	expect.Near(t, "Transport", must(chain.Typical(t.Context(), p, samples, 7, set))[0].Transport, inside/samples, 0)
}

func TestTypicalNamesWhatItRefuses(t *testing.T) {
	for want, spoil := range map[string]func(*chain.Problem, *chain.TypicalSet){
		"which PF-ODE lacks": func(p *chain.Problem, _ *chain.TypicalSet) { p.Solvers = []solver.Solver{solver.PFODE} },
		"one input":          func(p *chain.Problem, _ *chain.TypicalSet) { p.Inputs = dataset.Rows(0.2, 0.4) },
		"1 values of Eta":    func(_ *chain.Problem, set *chain.TypicalSet) { set.Eta = set.Eta[:1] },
		"Eta[1] = NaN":       func(_ *chain.Problem, set *chain.TypicalSet) { set.Eta[1] = math.NaN() },
		"NoiseRisk = 1":      func(_ *chain.Problem, set *chain.TypicalSet) { set.NoiseRisk = 1 },
	} {
		p := chain.Problem{Score: oracle.Sine.Score(unit), Solvers: solver.Paper()[:1], Grid: ou.Grid{0.5, 1}, Inputs: dataset.Rows(0.5)}
		set := chain.TypicalSet{Eta: []float64{0, 1}, NoiseRisk: 0.1}
		spoil(&p, &set)
		if _, err := chain.Typical(t.Context(), p, 10, 1, set); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("got the error %v, want one with %q", err, want)
		}
	}
}
