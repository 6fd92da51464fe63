package study_test

import (
	"context"
	"fmt"
	"log"

	"github.com/varpath/varpath/lib/oracle"
	"github.com/varpath/varpath/lib/study"
)

// In a checkout this reads a shipped result. Elsewhere it trains the network first, once.
func ExampleLab_Piece() {
	lab, err := study.Options{Budget: "standard", Reading: "log-noise"}.Open()
	if err != nil {
		log.Fatal(err)
	}
	outcome, err := lab.Piece(context.Background(), oracle.Sine, 2, study.Exact)
	if err != nil {
		log.Fatal(err)
	}
	for _, f := range outcome.Solvers {
		fmt.Println(f.Solver, "has a variance MSE above 1:", f.Accounting.Learned > 1)
	}
	// Output:
	// EM has a variance MSE above 1: false
	// ExpInt has a variance MSE above 1: false
	// PF-ODE has a variance MSE above 1: true
}
