package study

import (
	"math"
	"testing"

	"github.com/varpath/varpath/lib/oracle"
)

func TestCovariancesAreInTheDatasUnits(t *testing.T) {
	lab := scratchLab(t)
	recipe := lab.Budget.Calibrated
	recipe.Batch = 128
	mean, cov := []float64{10, -1}, [][]float64{{4, -0.6}, {-0.6, 0.25}}
	task := oracle.Task{Name: "tilted", Max: 1, Law: func(float64) oracle.Law { return oracle.MultiNormal(mean, cov) }}
	fits, err := lab.Covariances(t.Context(), task, 1, recipe)
	if err != nil {
		t.Fatal(err)
	}
	ode := fits[2]
	for i, row := range cov {
		for j, want := range row {
			if got := ode.Cov[2][i][j]; math.Abs(got/want-1) > 0.3 || math.Abs(ode.Mean[2][i]-mean[i]) > 0.3*math.Sqrt(row[i]) {
				t.Errorf("got the mean %v and the covariance %v, want %v and %v", ode.Mean[2], ode.Cov[2], mean, cov)
			}
		}
	}
	// Without noise the recursion holds for the samples themselves.
	if ode.Residual > 1e-9 || ode.Gap <= 0 || ode.Gap > ode.Transport+ode.Remainder+1e-9 || ode.Error > ode.OracleError+ode.Gap {
		t.Errorf("the parts do not account for the error: %+v", ode)
	}
}
