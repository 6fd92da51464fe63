package solver_test

import (
	"fmt"
	"log"

	"github.com/varpath/varpath/lib/solver"
)

// A solver of your own is one formula. Its tableau holds the weights of y and of each score value.
func ExampleSolver_Tableau() {
	midpoint := solver.Solver{Name: "Midpoint", Step: func(s solver.Field, t, next, y float64) float64 {
		h := t - next
		half := y + h/4*(y+s(t, y))
		return y + h/2*(half+s(t-h/2, half))
	}}
	for _, method := range []solver.Solver{solver.EM, midpoint} {
		step, err := method.Tableau(2, 1)
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(method.Name, step.Weights, "noise", step.Noise)
	}
	// Output:
	// EM [1.5 1] noise 1
	// Midpoint [1.625 0.125 0.5] noise 0
}
