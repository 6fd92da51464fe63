package chain_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/gomlx/gomlx/pkg/core/graph"
	"gonum.org/v1/gonum/floats"

	"github.com/varpath/varpath/internal/expect"
	"github.com/varpath/varpath/lib/chain"
	"github.com/varpath/varpath/lib/dataset"
	"github.com/varpath/varpath/lib/mechanism"
	"github.com/varpath/varpath/lib/oracle"
	"github.com/varpath/varpath/lib/ou"
	"github.com/varpath/varpath/lib/solver"
)

var twoModes = oracle.Mix([]float64{0.3, 0.7}, oracle.Normal(-1, 0.5), oracle.Normal(0.6, 0.7))

// scoreOf differentiates the log density numerically, so it owes nothing to the oracle's graph.
func scoreOf(law oracle.Law) solver.Field {
	return func(t, y float64) float64 {
		at := law.Diffuse(t)
		return math.Log(at.Density(y+1e-4)/at.Density(y-1e-4)) / 2e-4
	}
}

func TestJMatchesFiniteDifferences(t *testing.T) {
	p := wavy(problemOn(twoModes, 16, oneStep()...), 0.2, 2)
	score := func(t, y float64) float64 { return scoreOf(twoModes)(t, y) + 0.2*math.Sin(2*y+0.5) }
	sampled := must(chain.MonteCarlo(t.Context(), p, chain.Sampling{Samples: 50}))
	for s, result := range must(chain.Exact(t.Context(), p, chain.Quadrature{})) {
		for _, path := range []mechanism.Path{result.Paths[0], sampled[s].Paths[0]} {
			for k := 1; k <= path.Steps(); k++ {
				step := func(y float64) float64 { return p.Solvers[s].Step(score, p.Grid[k], p.Grid[k-1], y) }
				expect.Near(t, result.Solver+"'s J", path.J[k], (step(path.Mean[k]+1e-3)-step(path.Mean[k]-1e-3))/2e-3, 1e-5)
				expect.Near(t, result.Solver+"'s centre", path.Centre[k], step(path.Mean[k]), 1e-6)
			}
		}
	}
}

func TestDecompositionProperties(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	between := func(low, high float64) float64 { return low + (high-low)*random.Float64() }
	for range 6 {
		// Each input has a random mixture of its own.
		laws := make([]oracle.Law, 4)
		for i := range laws {
			weight := between(0.2, 0.8)
			laws[i] = oracle.Mix([]float64{weight, 1 - weight}, oracle.Normal(between(-1, 0), between(0.4, 1)),
				oracle.Normal(between(0, 1), between(0.4, 1)))
		}
		grid := ou.Grid{between(0.005, 0.05)}
		for range 8 + random.IntN(24) {
			last := grid[grid.Steps()]
			grid = append(grid, last+between(0.1, 0.8)*ou.NoiseVar(last))
		}
		task := oracle.Task{Max: 4, Law: func(x float64) oracle.Law { return laws[int(x)] }}
		p := chain.Problem{Score: task.Score(unit), Solvers: oneStep(), Grid: grid, Inputs: task.Inputs(4),
			Regression: random.IntN(2) == 0}
		truth := must(chain.Exact(t.Context(), p, chain.Quadrature{}))
		same := must(chain.Exact(t.Context(), wavy(p, 0, 1), chain.Quadrature{}))
		for s, learned := range must(chain.Exact(t.Context(), wavy(p, between(0.1, 0.4), between(0.5, 3)), chain.Quadrature{})) {
			// Against the next solver's oracle chain the noise differs too, so injection takes part.
			for _, other := range []chain.Result{truth[s], truth[(s+1)%len(truth)]} {
				for _, d := range must(mechanism.DecomposeAll(learned.Paths, other.Paths)) {
					for k, gap := range d.Gap {
						c := d.Contribution
						expect.Near(t, learned.Solver+"'s contributions", c.Transport[k]+c.Injection[k]+c.Remainder[k], gap, 1e-5)
					}
					if d.Gap[0] == 0 || math.Abs(d.Gap[0]) > d.Bound.Total+1e-5 {
						t.Errorf("%s: the gap is %g and its bound %g", learned.Solver, d.Gap[0], d.Bound.Total)
					}
				}
			}
			for _, d := range must(mechanism.DecomposeAll(same[s].Paths, truth[s].Paths)) {
				expect.Near(t, learned.Solver+"'s gap between equal scores", max(slices.Max(d.Gap), -slices.Min(d.Gap)), 0, 1e-12)
			}
		}
	}
}

func TestCentreDriftNeedsACurvedOracle(t *testing.T) {
	for curved, law := range map[bool]oracle.Law{false: oracle.Normal(0.2, 0.8), true: twoModes} {
		truth := problemOn(law, 24, solver.ExpInt)
		p := wavy(truth, 0.3, 1)
		learned, exact := must(chain.Exact(t.Context(), p, chain.Quadrature{}))[0].Paths,
			must(chain.Exact(t.Context(), truth, chain.Quadrature{}))[0].Paths
		split := must(mechanism.SplitTransport(learned[0], exact[0], must(chain.Slopes(t.Context(), p, truth.Score, learned, exact))[0]))
		drift := 0.0
		for k, defect := range must(mechanism.Decompose(learned[0], exact[0])).Defect.Transport {
			expect.Near(t, "the two parts", split.SlopeError[k]+split.CentreDrift[k], defect, 1e-10)
			drift += math.Abs(split.CentreDrift[k])
		}
		if curved && drift < 0.01 || !curved && drift > 1e-12 {
			t.Errorf("curved %t: the centre drift adds up to %g", curved, drift)
		}
	}
	p := problemOn(twoModes, 4, solver.PFODE)
	if _, err := chain.Slopes(t.Context(), p, p.Score, nil, nil); err == nil || !strings.Contains(err.Error(), "PF-ODE") {
		t.Errorf("Heun's step gave %v", err)
	}
}

func TestFarTailsAreCarriedOrRefused(t *testing.T) {
	// A score that is too flat widens the law far past any fixed table, and its chain is still Gaussian.
	p := problemOn(oracle.Normal(0, 1), 40, solver.PFODE, solver.EM)
	flat := func(by float64) chain.Problem {
		return p.With(p.Score.Plus(func(_, y *graph.Node) *graph.Node { return graph.MulScalar(y, by) }))
	}
	for s, result := range must(chain.Exact(t.Context(), flat(0.65), chain.Quadrature{})) {
		v := 1.0
		for k := p.Grid.Steps(); k > 0; k-- {
			v *= math.Pow(p.Solvers[s].Step(func(_, y float64) float64 { return -0.35 * y }, p.Grid[k], p.Grid[k-1], 1), 2)
			v += result.Paths[0].Injected[k]
		}
		if expect.Near(t, result.Solver+"'s variance", result.Vars()[0], v, 1e-6*v); v < 50 {
			t.Errorf("%s: a variance of %g does not test the tails", result.Solver, v)
		}
	}
	// One in a thousand lies 40 standard deviations out, and holds most of the variance.
	outlier := problemOn(oracle.Mix([]float64{0.999, 0.001}, oracle.Normal(0, 1), oracle.Normal(40, 1)), 200, solver.EM)
	outlier.Grid = must(ou.Schedule{Horizon: 16}.Grid(200))
	expect.Near(t, "the variance with an outlier", must(chain.Exact(t.Context(), outlier, chain.Quadrature{}))[0].Vars()[0], 2.598, 0.15)

	cubic := p.With(p.Score.Plus(func(_, y *graph.Node) *graph.Node { return graph.MulScalar(graph.Mul(y, graph.Square(y)), 0.02) }))
	for _, wild := range []chain.Problem{flat(2), cubic} {
		if _, err := chain.Exact(t.Context(), wild, chain.Quadrature{}); err == nil || !strings.Contains(err.Error(), "Score") {
			t.Errorf("mass that runs away gave %v", err)
		}
	}
}

func TestTotalVariationTerms(t *testing.T) {
	const amp = 0.2
	task, p := constant(twoModes), problemOn(twoModes, 48, solver.EM, solver.ExpInt)
	// A constant error has the same mean square under every law, so ε_s is known and nothing is transferred.
	shifted := p.With(p.Score.Plus(func(_, y *graph.Node) *graph.Node { return graph.MulScalar(graph.OnesLike(y), amp) }))
	v := must(chain.TotalVariation(t.Context(), shifted, task, unit))[0]
	expect.Near(t, "ε_s", v.ScoreError, amp*math.Sqrt(ou.DefaultHorizon-ou.DefaultDelta), 1e-4)
	expect.Near(t, "the transfer term", v.Transfer, 0, 1e-3)

	for _, v := range must(chain.TotalVariation(t.Context(), wavy(p, amp, 2), task, unit)) {
		if !(0 < v.KL && v.KL <= v.KLBound && 0 < v.LearnedToOracle && v.LearnedToOracle <= v.Pinsker &&
			v.TV <= v.LearnedToOracle+v.OracleToTarget+1e-3) {
			t.Errorf("Proposition A.5, Pinsker's inequality or the triangle inequality fails: %+v", v)
		}
	}

	// On a Gaussian the same error only moves the chain's mean, and the distances have closed forms.
	gaussian := problemOn(oracle.Normal(0, 1), 48, solver.EM)
	shifted = gaussian.With(gaussian.Score.Plus(func(_, y *graph.Node) *graph.Node { return graph.MulScalar(graph.OnesLike(y), amp) }))
	end := must(chain.Exact(t.Context(), shifted, chain.Quadrature{}))[0]
	z := end.Means()[0] / math.Sqrt(end.Vars()[0])
	v = must(chain.TotalVariation(t.Context(), shifted, constant(oracle.Normal(0, 1)), unit))[0]
	expect.Near(t, "the total variation", v.LearnedToOracle, math.Erf(z/2/math.Sqrt2), 1e-3)
	expect.Near(t, "the divergence", v.KL, z*z/2, 1e-3)

	if _, err := chain.TotalVariation(t.Context(), problemOn(twoModes, 8, solver.PFODE), task, dataset.Identity(1)); err == nil ||
		!strings.Contains(err.Error(), "without noise") {
		t.Errorf("PF-ODE gave %v", err)
	}
}

// varResidual is what equation 8 fails to explain.
func varResidual(p mechanism.Path) []float64 {
	return floats.SubTo(make([]float64, len(p.Var)), p.Var, must(p.PredictedVar()))
}
