package ou_test

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/varpath/varpath/lib/ou"
)

func TestSpacingsAreEvenInTheirVariable(t *testing.T) {
	for spacing, variable := range map[ou.Spacing]func(float64) float64{
		ou.Uniform:     func(t float64) float64 { return t },
		ou.Logarithmic: math.Log,
		ou.Power:       func(t float64) float64 { return math.Pow(t, 1/ou.DefaultRho) },
	} {
		grid, err := ou.Schedule{Spacing: spacing, Delta: 0.01, Horizon: 4}.Grid(7)
		if err != nil || grid[0] != 0.01 || grid[7] != 4 {
			t.Fatalf("%s: got %v, %v", spacing, grid, err)
		}
		for k := 1; k <= 7; k++ {
			if step, want := variable(grid[k])-variable(grid[k-1]), (variable(4)-variable(0.01))/7; math.Abs(step-want) > 1e-12 {
				t.Errorf("%s: step %d is %g, want %g", spacing, k, step, want)
			}
		}
	}
}

func TestStepRuleFindsTheShortestGrid(t *testing.T) {
	for _, limit := range []float64{1.01, 0.5, 0.1} {
		grid, err := ou.StepRule{MinSteps: 1, MaxRatio: limit}.Grid(ou.Schedule{})
		if err != nil {
			t.Fatal(err)
		}
		shorter, _ := ou.Schedule{}.Grid(grid.Steps() - 1)
		if grid.MaxRatio() > limit || shorter.MaxRatio() <= limit {
			t.Errorf("limit %g: K = %d has the ratio %g, and K − 1 has %g",
				limit, grid.Steps(), grid.MaxRatio(), shorter.MaxRatio())
		}
	}
}

func TestBadGridsNameTheSetting(t *testing.T) {
	second := func(_ ou.Grid, err error) error { return err }
	for want, err := range map[string]error{
		"Delta (δ) = 5":   second(ou.Schedule{Delta: 5, Horizon: 5}.Grid(8)),
		"Horizon (T) = N": second(ou.Schedule{Horizon: math.NaN()}.Grid(8)),
		"K = 0":           second(ou.Schedule{}.Grid(0)),
		"Rho = -1":        second(ou.Schedule{Rho: -1}.Grid(8)),
		"Spacing":         second(ou.Schedule{Spacing: "hybrid"}.Grid(8)),
		"cannot be met":   second(ou.StepRule{}.Grid(ou.Schedule{Spacing: ou.Uniform})),
		"MinSteps":        second(ou.StepRule{MinSteps: 9, MaxSteps: 3}.Grid(ou.Schedule{})),
		"must increase":   ou.Grid{0.1, 0.3, 0.3, 1}.Validate(),
	} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
}

func TestDiffusingTwiceIsDiffusingOnce(t *testing.T) {
	mean, variance := ou.Moments(0.3, 2, 5)
	mean, variance = ou.Moments(0.9, mean, variance)
	if math.Abs(mean-2*math.Exp(-0.6)) > 1e-14 || math.Abs(variance-(1+4*math.Exp(-1.2))) > 1e-14 {
		t.Errorf("got the mean %g and the variance %g", mean, variance)
	}
}

func ExampleStepRule() {
	grid, err := ou.StepRule{}.Grid(ou.Schedule{})
	fmt.Println(grid.Steps(), grid[0], grid[grid.Steps()], err)
	// Output: 64 0.001 10 <nil>
}
