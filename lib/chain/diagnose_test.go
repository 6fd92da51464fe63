package chain_test

import (
	"context"
	"errors"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/gomlx/gomlx/pkg/core/graph"

	"github.com/varpath/varpath/internal/expect"
	"github.com/varpath/varpath/lib/chain"
	"github.com/varpath/varpath/lib/oracle"
	"github.com/varpath/varpath/lib/solver"
)

// flatEarly makes the score's slope too flat by 0.1 while t is above 4.
func flatEarly(p chain.Problem) chain.Problem {
	return p.With(p.Score.Plus(func(t, y *graph.Node) *graph.Node {
		return graph.Mul(graph.MulScalar(y, 0.1), graph.Sigmoid(graph.MulScalar(graph.AddScalar(t, -4), 10)))
	}))
}

func TestDiagnoseMeasuresStepError(t *testing.T) {
	for _, d := range must(chain.Diagnose(t.Context(), problemOn(oracle.Normal(0.3, 0.5), 48, solver.ExpInt, solver.DDIM),
		chain.Sampling{})) {
		truth := d.Var[0]/0.25 - 1
		if math.Abs(truth) < 0.05 || d.Sampled {
			t.Errorf("%s has the error %g and Sampled = %t: want a large error, found by quadrature", d.Solver, truth, d.Sampled)
		}
		expect.Near(t, d.Solver+"'s error", d.Error[0], math.Abs(truth), 0.01)
		expect.Near(t, d.Solver+"'s refinement", d.Refinement[0], truth/2, 0.01)
	}
}

func TestDiagnoseBlamesTheODEForAFlatSlope(t *testing.T) {
	found := must(chain.Diagnose(t.Context(), flatEarly(problemOn(oracle.Normal(0, 1), 128, solver.EM, solver.PFODE)), chain.Sampling{}))
	expect.Near(t, "the slope's error", found[0].Slope[0], 0.1, 1e-6)
	expect.Near(t, "EM's disagreement", found[0].Disagreement[0], 0, 0.02)
	// The ODE's variance grows at the rate 0.1 for 6 units of time.
	expect.Near(t, "PF-ODE's disagreement", found[1].Disagreement[0], math.Expm1(0.6), 0.02)
	expect.Near(t, "the drift", found[0].Drift[0], 0.6, 0.02)
}

func TestDiagnoseAgreesWithExactOnBothGrids(t *testing.T) {
	impostor := solver.DDPM
	impostor.Name = solver.EM.Name
	p := wavy(problemOn(oracle.Bimodal.Law(0.5), 24, impostor, solver.DPM2), 0.1, 2)
	p.Inputs = [][]float64{{0.1}, {0.5}, {0.9}}
	p.Start = []chain.Normal{{Var: 1}, {Var: 2}, {Mean: 1, Var: 0.5}}
	found := must(chain.Diagnose(t.Context(), p, chain.Sampling{}))
	p.Solvers = append(p.Solvers, solver.EM)
	given := must(chain.Exact(t.Context(), p, chain.Quadrature{}))
	for k := p.Grid.Steps(); k >= 1; k-- {
		p.Grid = slices.Insert(slices.Clone(p.Grid), k, (p.Grid[k-1]+p.Grid[k])/2)
	}
	refined := must(chain.Exact(t.Context(), p, chain.Quadrature{}))
	for s, d := range found {
		for i, v := range given[s].Vars() {
			reference := math.Pow(refined[2].Vars()[i], 2) / given[2].Vars()[i]
			expect.Near(t, d.Solver+"'s variance", d.Var[i], v, 1e-3*v)
			expect.Near(t, d.Solver+"'s refinement", d.Refinement[i], v/refined[s].Vars()[i]-1, 1e-3)
			expect.Near(t, d.Solver+"'s disagreement", d.Disagreement[i], v/reference-1, 1e-3)
		}
	}
}

func TestDiagnoseReportsAVectorsWorstCoordinate(t *testing.T) {
	diagonal := oracle.MultiNormal([]float64{0, 0}, [][]float64{{1, 0}, {0, 0.01}})
	vector := must(chain.Diagnose(t.Context(), problemOn(diagonal, 32, solver.ExpInt), chain.Sampling{Samples: 4000}))[0]
	scalar := must(chain.Diagnose(t.Context(), problemOn(oracle.Normal(0, 0.1), 32, solver.ExpInt), chain.Sampling{}))[0]
	if !vector.Sampled || len(vector.Error) != 1 {
		t.Fatalf("got %+v, want one sampled entry", vector)
	}
	expect.Near(t, "the variance", vector.Var[0], scalar.Var[0], 0.08*scalar.Var[0])
	// Independent noise on the two grids would leave a standard error of 0.03.
	expect.Near(t, "the refinement", vector.Refinement[0], scalar.Refinement[0], 0.012)
	expect.Near(t, "the disagreement", vector.Disagreement[0], scalar.Disagreement[0], 0.025)
	// The drift compares two unrelated samples, and this narrow law doubles its noise of 0.03.
	expect.Near(t, "the error", vector.Error[0], scalar.Error[0], 0.15)
}

func TestDiagnoseRefuses(t *testing.T) {
	p := problemOn(oracle.Normal(0, 1), 16, solver.EM)
	if _, err := chain.Diagnose(t.Context(), p, chain.Sampling{Samples: 1}); err == nil || !strings.Contains(err.Error(), "Samples") {
		t.Errorf("one sample gave %v", err)
	}
	if _, err := chain.Diagnose(t.Context(), chain.Problem{}, chain.Sampling{}); err == nil {
		t.Error("an empty problem was accepted")
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := chain.Diagnose(ctx, p, chain.Sampling{}); !errors.Is(err, context.Canceled) {
		t.Errorf("a cancelled context gave %v", err)
	}
}
