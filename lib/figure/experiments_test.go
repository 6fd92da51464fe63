package figure

import (
	"math"
	"testing"

	"github.com/varpath/varpath/lib/oracle"
	"github.com/varpath/varpath/lib/solver"
	"github.com/varpath/varpath/lib/study"
)

func scratchLab(t *testing.T) *study.Lab {
	t.Helper()
	lab, err := study.Options{Budget: "smoke", Reading: study.Dropout.Name, Store: t.TempDir(), Pretrained: "off"}.Open()
	if err != nil {
		t.Fatal(err)
	}
	return lab
}

// A unit Gaussian is the law that a preconditioned network learns at once, so every measure must find it right.
func TestACalibratedNetworkLearnsAGaussianByEveryMeasure(t *testing.T) {
	lab, ctx := scratchLab(t), t.Context()
	b := &lab.Budget
	b.Rule.MinSteps, b.PathInputs, b.Calibrated.Batch, b.Runs = 32, 2, 128, 1
	b.Tasks = []oracle.Task{{Name: "wide", Max: 1, Law: func(float64) oracle.Law { return oracle.Normal(5, 3) }}}

	table, err := drawCalibratedSpread(ctx, lab)
	if err != nil || len(table.Rows) != 3 {
		t.Fatalf("got %v, %v", table, err)
	}
	for _, row := range table.Rows {
		mse, got := row[2].(float64), row[5].(float64)
		if floor := 2 * 81 / (2 * 39.0); math.Abs(got-floor) > 1e-9 || mse < floor/2 || mse > 2*floor {
			t.Errorf("got %v, want an error near the floor of %g", row, floor)
		}
	}

	b.Solvers = []solver.Solver{solver.DDIM, solver.DPM2}
	runs, err := taskCosts(ctx, lab, study.Variant{Recipe: b.Calibrated})
	if err != nil || len(runs[0]) != 8 {
		t.Fatalf("got the costs %v and the error %v, want 16 to 128 evaluations of two solvers", runs, err)
	}
	for _, c := range runs[0] {
		if want := map[string]int{"DDIM": c.Steps, "DPM-2": 2 * c.Steps}[c.Solver]; c.Evaluations != want || want == 128 && c.Error > 0.15 {
			t.Errorf("got %+v, want %d evaluations, and a small error at 128", c, want)
		}
	}
}

func TestTheContrastedSolversAreFoundByTheirNoise(t *testing.T) {
	for want, solvers := range map[[2]int][]solver.Solver{
		{0, 2}: solver.Paper(), {1, 0}: {solver.DDIM, solver.EM}, {0, 1}: {solver.DDIM, solver.PFODE}, {0, 0}: {solver.EM},
	} {
		if sde, ode := sdeAndODE(solvers); [2]int{sde, ode} != want {
			t.Errorf("got the places %d and %d, want %v", sde, ode, want)
		}
	}
}

func TestCovariancesAreInTheDatasUnits(t *testing.T) {
	lab := scratchLab(t)
	recipe := lab.Budget.Calibrated
	recipe.Batch = 128
	mean, cov := []float64{10, -1}, [][]float64{{4, -0.6}, {-0.6, 0.25}}
	task := oracle.Task{Name: "tilted", Max: 1, Law: func(float64) oracle.Law { return oracle.MultiNormal(mean, cov) }}
	fits, err := covariancesOf(t.Context(), lab, task, recipe)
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

func TestNoTaskBothDesignsAndValidates(t *testing.T) {
	design, validation := trustTasks(study.Standard())
	seen := map[string]bool{}
	for _, task := range append(design, validation...) {
		if seen[task.Name] {
			t.Errorf("%s appears twice", task.Name)
		}
		seen[task.Name] = true
	}
	if want := len(oracle.PaperTasks()) + len(oracle.MixtureTasks()); len(seen) != want {
		t.Errorf("%d of the %d scalar tasks are used", len(seen), want)
	}
}
