package solver_test

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/varpath/varpath/lib/process"
	"github.com/varpath/varpath/lib/solver"
)

// The solvers' orders and moments are measured in package chain.

func TestTableauGivesTheStep(t *testing.T) {
	score := func(t, y float64) float64 { return math.Sin(3*y) - y/t }
	late := solver.Solver{Name: "late", Step: func(s solver.Field, t, next, y float64) float64 { return y + (t-next)*s(next, 2*y) }}
	for _, s := range append(solver.Paper(), solver.DDPM, solver.DDIM, solver.DPM2, solver.Heun(process.VP), solver.Eta(0.4), late) {
		tableau, err := s.Tableau(0.9, 0.6)
		if err != nil {
			t.Fatal(err)
		}
		terms := []float64{0.7}
		sum := func(weights []float64) (total float64) {
			for j, w := range weights {
				total += w * terms[j]
			}
			return total
		}
		for _, stage := range tableau.Stages {
			terms = append(terms, score(stage.Time, sum(stage.Weights)))
		}
		if got, want := sum(tableau.Weights), s.Step(score, 0.9, 0.6, 0.7); math.Abs(got-want) > 1e-13 || terms[1] != score(0.9, 0.7) {
			t.Errorf("%s: the tableau gives %g and the step %g", s.Name, got, want)
		}
	}
}

func TestStepsThatCannotRunAreRefused(t *testing.T) {
	step := func(f func(s solver.Field, t, next, y float64) float64) solver.Solver {
		return solver.Solver{Name: "mine", Step: f}
	}
	for _, bad := range []struct {
		solver solver.Solver
		want   string
	}{
		{solver.Solver{}, "has no Step"},
		{solver.Eta(2), "eta must be"},
		{step(func(s solver.Field, t, _, y float64) float64 { return y + math.Tanh(s(t, y)) }), "weighted sum"},
		{step(func(s solver.Field, t, _, y float64) float64 { return min(y+s(t, y), 100) }), "weighted sum"},
		{step(func(s solver.Field, _, _, y float64) float64 { return s(0, y) }), "at t = 0"},
	} {
		if _, err := bad.solver.Tableau(1, 0.5); err == nil || !strings.Contains(err.Error(), bad.want) {
			t.Errorf("got %v, want an error with %q", err, bad.want)
		}
	}
}

// A solver is a formula. This one is Euler's method for the probability-flow ODE.
func ExampleSolver() {
	euler := solver.Solver{Name: "Euler", Order: 1, Step: func(s solver.Field, t, next, y float64) float64 {
		return y + (t-next)*(y+s(t, y))/2
	}}
	tableau, _ := euler.Tableau(1, 0.5)
	fmt.Println("A and B:", tableau.Weights)
	// Output: A and B: [1.25 0.25]
}
