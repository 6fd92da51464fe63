package chain_test

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"gonum.org/v1/gonum/integrate/quad"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/varpath/varpath/internal/expect"
	"github.com/varpath/varpath/lib/chain"
	"github.com/varpath/varpath/lib/dataset"
	"github.com/varpath/varpath/lib/oracle"
	"github.com/varpath/varpath/lib/ou"
	"github.com/varpath/varpath/lib/solver"
)

func TestOracleBoundsOnStandardNormalDataHaveClosedForms(t *testing.T) {
	const h, steps, horizon = 0.5, 4, 3.0
	e := must(chain.OracleBounds(chain.Normal{Var: 1}, solver.EM, ou.Grid{1, 1.5, 2, 2.5, horizon}))
	// The score is −y, so both integrands are 2 − 2·e^(−u/2), and EM's variance nears 1/(1 − h/4) geometrically.
	change, settled := steps*(2*h-4*(1-math.Exp(-h/2))), 1/(1-h/4)
	v := settled + (1-settled)*math.Pow(1-h/2, 2*steps)
	expect.Near(t, "Start", e.Start, 0, 1e-15)
	expect.Near(t, "StartBound", e.StartBound, (math.Exp(-horizon)-math.Log(1-math.Exp(-horizon)))/2, 1e-12)
	expect.Near(t, "ScoreChange", e.ScoreChange, change, 1e-12)
	expect.Near(t, "StateChange", e.StateChange, change, 1e-12)
	expect.Near(t, "Bound", e.Bound, 2*change, 1e-12)
	expect.Near(t, "KL", e.KL, (1/v-1+math.Log(v))/2, 1e-12)
}

func TestOracleBoundsMatchQuadratureOfTheirDefinitions(t *testing.T) {
	data, law, grid := chain.Normal{Mean: 1.5, Var: 0.04}, oracle.Normal(1.5, 0.2), must(ou.Schedule{Horizon: 2}.Grid(8))
	task := constant(law)
	normalAt := func(t float64) distuv.Normal {
		return distuv.Normal{Mu: law.Diffuse(t).Mean()[0], Sigma: math.Sqrt(law.Diffuse(t).Cov()[0][0])}
	}
	// Both squares are quadratic in (Y_t, Z), so the four points ±1, ±1 average them exactly.
	summed := func(f func(t, y float64) float64) (total float64) {
		for k := 1; k < len(grid); k++ {
			total += quad.Fixed(func(t float64) (mean float64) {
				for _, z := range [][2]float64{{1, 1}, {1, -1}, {-1, 1}, {-1, -1}} {
					y := normalAt(t).Mu + normalAt(t).Sigma*z[0]
					mean += math.Pow(f(t, y)-f(grid[k], ou.Perturb(grid[k]-t, y, z[1])), 2) / 4
				}
				return mean
			}, grid[k-1], grid[k], 40, nil, 0)
		}
		return total
	}
	scoreChange := summed(func(t, y float64) float64 { return mixtureScore(task, 0, t, y) })
	stateChange := map[string]float64{"EM": summed(func(_, y float64) float64 { return y })}
	p := chain.Problem{Score: task.Score(unit), Solvers: solver.Paper()[:2], Grid: grid, Inputs: dataset.Rows(0.5)}
	chains, terms := must(chain.Exact(t.Context(), p, chain.Quadrature{})), must(chain.TotalVariation(t.Context(), p, task, unit))
	for s, method := range p.Solvers {
		e := must(chain.OracleBounds(data, method, grid))
		q := distuv.Normal{Mu: chains[s].Means()[0], Sigma: math.Sqrt(chains[s].Vars()[0])}
		expect.Near(t, method.Name+" Start", e.Start, distuv.KullbackLeibler{}.DistNormal(normalAt(2), distuv.UnitNormal), 1e-12)
		expect.Near(t, method.Name+" StartBound", e.StartBound, math.Log(1/ou.NoiseVar(2))/2+math.Exp(-2)*2.29/2, 1e-12)
		expect.Near(t, method.Name+" KL", e.KL, distuv.KullbackLeibler{}.DistNormal(normalAt(grid[0]), q), 1e-6)
		expect.Near(t, method.Name+" ScoreChange", e.ScoreChange, scoreChange, 1e-9)
		expect.Near(t, method.Name+" StateChange", e.StateChange, stateChange[method.Name], 1e-9)
		expect.Near(t, method.Name+" Sigma", e.Sigma, terms[s].Sigma, 1e-9)
	}
}

func TestLemmaA6AndPropositionA7Hold(t *testing.T) {
	for _, data := range []chain.Normal{{Var: 1e-4}, {Mean: -2, Var: 0.3}, {Mean: 0.5, Var: 5}} {
		for _, horizon := range []float64{0.2, 2, 10} {
			for _, method := range []solver.Solver{solver.EM, solver.ExpInt} {
				e := must(chain.OracleBounds(data, method, must(ou.Schedule{Horizon: horizon}.Grid(64))))
				if !(0 < e.Start && e.Start < e.StartBound && 0 < e.KL && e.KL < e.Bound) {
					t.Errorf("%s on %+v from T = %g: %+v", method.Name, data, horizon, e)
				}
			}
		}
	}
}

func TestOracleBoundsNameWhatTheyRefuse(t *testing.T) {
	loud, grid := solver.EM, ou.Grid{0.5, 1}
	loud.Noise = func(t, next float64) float64 { return 2 * (t - next) }
	for _, c := range []struct {
		data   chain.Normal
		method solver.Solver
		want   string
	}{
		{chain.Normal{Var: 1}, solver.PFODE, "steps like neither"},
		{chain.Normal{Var: 1}, loud, "steps like neither"},
		{chain.Normal{}, solver.EM, "positive variance"},
		{chain.Normal{Mean: math.NaN(), Var: 1}, solver.EM, "finite mean"},
		{chain.Normal{Mean: 1e200, Var: 1}, solver.EM, "diverged"},
	} {
		if _, err := chain.OracleBounds(c.data, c.method, grid); !strings.Contains(fmt.Sprint(err), c.want) {
			t.Errorf("%s on %+v gave the error %v, want one with %q", c.method.Name, c.data, err, c.want)
		}
	}
}
