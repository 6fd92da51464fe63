package scorenet_test

import (
	"math"
	"testing"

	"github.com/varpath/varpath/lib/chain"
	"github.com/varpath/varpath/lib/dataset"
	"github.com/varpath/varpath/lib/oracle"
	"github.com/varpath/varpath/lib/scorenet"
)

func TestBothHeadsLearnTheTrueScore(t *testing.T) {
	task := oracle.Task{Name: "line", Max: 1, Law: func(x float64) oracle.Law { return oracle.Normal(2*x, 0.4+0.4*x) }}
	data, err := task.Draw(oracle.Sizes{Train: 5_000, Validation: 500, Test: 1}, 1)
	if err != nil {
		t.Fatal(err)
	}
	inputs, times, ys := dataset.Rows(0.35, 0.65), []float64{0.5, 1, 4}, []float64{-0.7, 0, 0.7}
	truth, err := chain.Evaluate(t.Context(), task.Score(data.YScale), inputs, times, ys)
	if err != nil {
		t.Fatal(err)
	}
	for _, preconditioned := range []bool{false, true} {
		recipe := scorenet.Standard().WithSteps(800)
		recipe.Width, recipe.Depth, recipe.Dropout, recipe.LearningRate = 24, 2, 0, 1e-2
		if preconditioned {
			recipe.Objective = scorenet.Calibrated().Objective
		}
		network, err := scorenet.Train(t.Context(), data, recipe)
		if err != nil {
			t.Fatal(err)
		}
		if last := network.Losses[99]; math.Abs(network.ValidationLoss/last-1) > 0.2 {
			t.Errorf("the validation loss is %g, and the last training loss %g", network.ValidationLoss, last)
		}
		learned, err := chain.Evaluate(t.Context(), network.Score(), inputs, times, ys)
		if err != nil {
			t.Fatal(err)
		}
		for n := range 18 {
			if got, want := learned.Score[n%2][n/2%3][n/6], truth.Score[n%2][n/2%3][n/6]; !(math.Abs(got-want) < 0.15) {
				t.Errorf("preconditioned %t, point %d: the score is %g, want %g", preconditioned, n, got, want)
			}
		}
	}
}
