package baseline_test

import (
	"math"
	"reflect"
	"testing"

	"gonum.org/v1/gonum/stat"

	"github.com/varpath/varpath/lib/baseline"
	"github.com/varpath/varpath/lib/dataset"
	"github.com/varpath/varpath/lib/oracle"
)

func TestBaselinesLearnTheMeanAndTheNoise(t *testing.T) {
	task := oracle.Task{Name: "line", Max: 1, Law: func(x float64) oracle.Law { return oracle.Normal(100+20*x, 2+6*x) }}
	data, err := task.Draw(oracle.Sizes{Train: 8_000, Validation: 1, Test: 1}, 1)
	if err != nil {
		t.Fatal(err)
	}
	inputs := dataset.Rows(0.25, 0.75)
	for _, recipe := range []baseline.Recipe{baseline.DeepHetero(), baseline.MCDropout()} {
		recipe.Width, recipe.Depth = 32, 2
		model, err := baseline.Train(t.Context(), data, recipe.WithSteps(600))
		if err != nil {
			t.Fatal(err)
		}
		samples, err := model.Sample(t.Context(), inputs, 4_000, 1)
		if err != nil {
			t.Fatal(err)
		}
		for i, x := range inputs {
			if mean, variance := stat.MeanVariance(samples[i], nil); math.Abs(mean-task.Mean(x[0])) > 0.7 ||
				math.Abs(variance/task.Var(x[0])-1) > 0.25 {
				t.Errorf("%s at x = %g: the mean is %g and the variance %g", recipe.Name(), x[0], mean, variance)
			}
		}
		if again, _ := model.Sample(t.Context(), inputs, 4_000, 1); !reflect.DeepEqual(samples, again) {
			t.Errorf("%s: the same seed gave other samples", recipe.Name())
		}
		if _, err := model.Sample(t.Context(), dataset.Rows(math.Inf(1)), 10, 1); err == nil {
			t.Errorf("%s accepted an infinite input", recipe.Name())
		}
	}
}
