package oracle_test

import (
	"fmt"
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/stat"

	"github.com/varpath/varpath/lib/oracle"
)

func TestDrawsFollowTheLaw(t *testing.T) {
	for _, task := range slices.Concat(oracle.PaperTasks(), oracle.MixtureTasks()) {
		data, err := task.Draw(oracle.Sizes{Train: 20_000, Validation: 1, Test: 1}, 3)
		if err != nil {
			t.Fatal(err)
		}
		// Under the right law these are uniform, and the Kolmogorov distance is below 0.014 but once in a thousand.
		var levels []float64
		for i, x := range data.Train.X {
			levels = append(levels, task.Law(x[0]).CDF(data.Train.Y[i][0]))
		}
		slices.Sort(levels)
		for i, level := range levels {
			if math.Abs(level-float64(i)/20_000) > 0.014 {
				t.Fatalf("%s: %d of 20,000 responses lie below the level %g", task.Name, i, level)
			}
		}
	}
}

func TestVectorDrawsHaveTheirCorrelation(t *testing.T) {
	task := oracle.Rotating
	task.Min = 0.999
	data, err := task.Draw(oracle.Sizes{Train: 5_000}, 1)
	if err != nil {
		t.Fatal(err)
	}
	var first, second []float64
	for _, y := range data.Train.Y {
		first, second = append(first, y[0]), append(second, y[1])
	}
	if r := stat.Correlation(first, second, nil); math.Abs(r-0.9) > 0.012 {
		t.Errorf("the correlation is %g, want 0.9", r)
	}
}

func TestSplitsHaveStreamsOfTheirOwn(t *testing.T) {
	small, _ := oracle.Sine.Draw(oracle.Sizes{Train: 10, Validation: 5, Test: 5}, 1)
	large, _ := oracle.Sine.Draw(oracle.Sizes{Train: 20, Validation: 5, Test: 5}, 1)
	other, _ := oracle.Sine.Draw(oracle.Sizes{Train: 10, Validation: 5, Test: 5}, 2)
	if !reflect.DeepEqual(small.Test, large.Test) || reflect.DeepEqual(small.Test, other.Test) ||
		reflect.DeepEqual(small.Test, small.Validation) {
		t.Error("the test set must depend on the seed, and not on the other splits")
	}
}

func TestALawWithoutSpreadIsRefused(t *testing.T) {
	task := oracle.Task{Name: "flat", Max: 1, Law: func(x float64) oracle.Law { return oracle.Normal(x, 0) }}
	if _, err := task.Draw(oracle.Sizes{}, 1); err == nil || !strings.Contains(err.Error(), `task "flat" at x =`) {
		t.Errorf("got %v", err)
	}
}

func ExampleNamed() {
	task, _ := oracle.Named("cubic-step")
	fmt.Printf("%s: mean %.1f, variance %.0f\n", task.Name, task.Mean(2), task.Var(2))
	// Output: Cubic-Step-Hetero: mean 2.4, variance 100
}
