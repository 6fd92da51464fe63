package chain_test

import (
	"math"
	"os"
	"testing"

	"github.com/varpath/varpath/internal/backend"
	"github.com/varpath/varpath/internal/expect"
	"github.com/varpath/varpath/lib/chain"
	"github.com/varpath/varpath/lib/oracle"
	"github.com/varpath/varpath/lib/ou"
	"github.com/varpath/varpath/lib/solver"
)

func TestChainsRunOnXLA(t *testing.T) {
	if os.Getenv("VARPATH_REQUIRE_XLA") == "" {
		t.Skip("make test sets VARPATH_REQUIRE_XLA")
	}
	if status := backend.Describe(); !status.IsXLA {
		t.Fatalf("these tests ran on %q: %s", status.Name, status.Fallback)
	}
}

// closedForm returns the endpoint moments of a paper's solver on the score of N(mean, variance).
// It is written from Algorithm 1, and shares no code with the solvers.
func closedForm(name string, grid ou.Grid, mean, variance float64) (m, v float64) {
	// The score is pull·(centre − y).
	line := func(t float64) (pull, centre float64) {
		return 1 / (variance*math.Exp(-t) + 1 - math.Exp(-t)), mean * math.Exp(-t/2)
	}
	m, v = 0, 1
	for k := len(grid) - 1; k > 0; k-- {
		h := grid[k] - grid[k-1]
		pull, centre := line(grid[k])
		var slope, shift, noise float64
		switch name {
		case "EM":
			slope, shift, noise = 1+h/2-h*pull, h*pull*centre, h
		case "ExpInt":
			b := 2 * (math.Exp(h/2) - 1)
			slope, shift, noise = math.Exp(h/2)-b*pull, b*pull*centre, math.Exp(h)-1
		case "PF-ODE":
			nextPull, nextCentre := line(grid[k-1])
			guessSlope, guessShift := 1+h*(1-pull)/2, h*pull*centre/2
			slope = 1 + h/4*(1-pull+(1-nextPull)*guessSlope)
			shift = h / 4 * (pull*centre + (1-nextPull)*guessShift + nextPull*nextCentre)
		}
		m, v = slope*m+shift, slope*slope*v+noise
	}
	return m, v
}

func TestOracleChainsMatchTheClosedForm(t *testing.T) {
	const mean, variance, samples = 0.8, 0.3, 50_000
	p := problemOn(oracle.Normal(mean, math.Sqrt(variance)), 20, solver.Paper()...)
	exact := must(chain.Exact(t.Context(), p, chain.Quadrature{}))
	direct := must(chain.Sample(t.Context(), p, chain.Sampling{Samples: samples, Seed: 1, Direct: true}))
	tabled := must(chain.Sample(t.Context(), p, chain.Sampling{Samples: samples, Seed: 2}))
	for s, method := range p.Solvers {
		m, v := closedForm(method.Name, p.Grid, mean, variance)
		expect.Near(t, method.Name+"'s exact mean", exact[s].Means()[0], m, 1e-8)
		expect.Near(t, method.Name+"'s exact variance", exact[s].Vars()[0], v, 1e-8)
		for _, sampled := range []chain.Result{direct[s], tabled[s]} {
			expect.Near(t, method.Name+"'s sampled mean", sampled.Means()[0], m, 4*math.Sqrt(v/samples))
			expect.Near(t, method.Name+"'s sampled variance", sampled.Vars()[0], v, 4*v*math.Sqrt(2.0/samples))
		}
	}
}

func TestMomentsConvergeAtTheDeclaredOrders(t *testing.T) {
	const mean, variance, horizon = 0.8, 0.3, 3
	solvers := append(oneStep(), solver.Eta(0.5))
	if solvers[0].Order != 1 || solvers[1].Order != 1 || solvers[2].Order != 2 {
		t.Fatal("the paper's solvers have the orders 1, 1 and 2")
	}
	p := problemOn(oracle.Normal(mean, math.Sqrt(variance)), 1, solvers...)
	p.Start = make([]chain.Normal, 1)
	p.Start[0].Mean, p.Start[0].Var = ou.Moments(horizon, mean, variance)
	m, v := ou.Moments(ou.DefaultDelta, mean, variance)
	run := func(steps int) []chain.Result {
		p.Grid = must(ou.Schedule{Horizon: horizon}.Grid(steps))
		return must(chain.Exact(t.Context(), p, chain.Quadrature{}))
	}
	coarse, fine := run(100), run(200)
	for s, method := range solvers {
		if method.Name == solver.EM.Name || method.Name == solver.PFODE.Name {
			expect.Near(t, method.Name+"'s order in the mean", math.Log2((coarse[s].Means()[0]-m)/(fine[s].Means()[0]-m)),
				float64(method.Order), 0.1)
		} else {
			// The score is zero at the mean, and the exponential solvers integrate the rest exactly.
			expect.Near(t, method.Name+"'s mean", coarse[s].Means()[0], m, 1e-9)
		}
		expect.Near(t, method.Name+"'s order in the variance", math.Log2((coarse[s].Vars()[0]-v)/(fine[s].Vars()[0]-v)),
			float64(method.Order), 0.1)
	}
}
