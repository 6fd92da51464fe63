package search

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/stat"

	"github.com/varpath/varpath/lib/chain"
	"github.com/varpath/varpath/lib/dataset"
	"github.com/varpath/varpath/lib/mechanism"
	"github.com/varpath/varpath/lib/metric"
	"github.com/varpath/varpath/lib/oracle"
	"github.com/varpath/varpath/lib/solver"
)

func TestTheClosedFormIsWhatQuadratureGives(t *testing.T) {
	task, grid := oracle.CubicStep, freeGrid([]float64{0, -1, 1}, 10)
	if grid.Validate() != nil || grid.MaxRatio() > 1.01 {
		t.Fatalf("the grid breaks the step rule: %v", grid)
	}
	inputs := task.Inputs(biasInputs)
	truth := task.Vars(inputs)
	scale := dataset.Scale{Mean: []float64{0}, SD: []float64{math.Sqrt(stat.Mean(truth, nil) + stat.PopVariance(task.Means(inputs), nil))}}
	results, err := chain.Exact(t.Context(), chain.Problem{Score: task.Score(scale), Solvers: solver.Paper(), Grid: grid, Inputs: inputs},
		chain.Quadrature{})
	if err != nil {
		t.Fatal(err)
	}
	for s, method := range solver.Paper() {
		v := scale.RestoreVar(results[s].Vars())
		bias, _ := metric.VarianceMSE(v, truth)
		floor, _ := mechanism.MonteCarloFloor(v, 5, 200)
		if got := oracleBias(task, method, grid); !(math.Abs(got/(bias+floor)-1) < 1e-3) {
			t.Errorf("%s: got %g, want %g", method.Name, got, bias+floor)
		}
	}
}
