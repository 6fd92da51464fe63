package measure

import (
	"math"
	"testing"

	"github.com/gomlx/gomlx/pkg/core/graph"

	"github.com/varpath/varpath/lib/chain"
	"github.com/varpath/varpath/lib/dataset"
	"github.com/varpath/varpath/lib/oracle"
	"github.com/varpath/varpath/lib/ou"
	"github.com/varpath/varpath/lib/solver"
)

// On N(0, 1), the score −(1 − ε)·y makes the ODE's variance grow at the rate ε throughout,
// while the SDE's settles at 1/(1 − 2ε) and forgets its past at the rate 1.
func TestDistortionOfAFlatScore(t *testing.T) {
	const epsilon, horizon, steps = 0.05, 8.0, 400
	task := oracle.Task{Name: "unit", Max: 1, Law: func(float64) oracle.Law { return oracle.Normal(0, 1) }}
	grid, err := ou.Schedule{Spacing: ou.Uniform, Horizon: horizon}.Grid(steps)
	if err != nil {
		t.Fatal(err)
	}
	p := chain.Problem{Score: task.Score(dataset.Identity(1)), Solvers: []solver.Solver{solver.EM, solver.PFODE}, Grid: grid,
		Inputs: task.Inputs(2), Regression: true}
	exact, err := chain.Exact(t.Context(), p, chain.Quadrature{})
	if err != nil {
		t.Fatal(err)
	}
	p.Score = p.Score.Plus(func(_, y *graph.Node) *graph.Node { return graph.MulScalar(y, epsilon) })
	learned, err := chain.Exact(t.Context(), p, chain.Quadrature{})
	if err != nil {
		t.Fatal(err)
	}
	var found [2]Distortion
	for s := range found {
		v := learned[s].Vars()
		if found[s], err = distortion(learned[s].Paths, exact[s].Paths, []float64{v[0] - 1, v[1] - 1}); err != nil {
			t.Fatal(err)
		}
	}
	em, ode, whole := found[0], found[1], math.Expm1(epsilon*horizon)
	for name, pair := range map[string][2]float64{
		"flatness":                {flatness(learned[0].Paths, exact[0].Paths)[steps/2], epsilon},
		"EM's ratio":              {em.Ratio, 1 / (1 - 2*epsilon)},
		"EM's survival at t = 1":  {em.Survival[steps/8], math.Exp(-1)},
		"the ODE's error":         {ode.Error, whole},
		"the ODE's survival":      {ode.Survival[steps], 1},
		"the ODE's whole gap":     {ode.Entered[0], whole},
		"the ODE's transport":     {ode.Transport, whole},
		"the ODE's gap above T/2": {ode.Entered[steps/2], whole - math.Expm1(epsilon*horizon/2)},
	} {
		if math.Abs(pair[0]/pair[1]-1) > 0.01 {
			t.Errorf("%s = %g, want %g", name, pair[0], pair[1])
		}
	}
}
