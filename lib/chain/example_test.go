package chain_test

import (
	"context"
	"fmt"
	"log"

	"github.com/varpath/varpath/lib/chain"
	"github.com/varpath/varpath/lib/dataset"
	"github.com/varpath/varpath/lib/oracle"
	"github.com/varpath/varpath/lib/ou"
	"github.com/varpath/varpath/lib/solver"
)

// Even on the true score, 64 steps leave each solver with a variance of its own.
func ExampleExact() {
	grid, err := ou.Schedule{}.Grid(64)
	if err != nil {
		log.Fatal(err)
	}
	problem := chain.Problem{Score: oracle.Sine.Score(dataset.Identity(1)), Solvers: solver.Paper(), Grid: grid, Inputs: dataset.Rows(0.5)}
	results, err := chain.Exact(context.Background(), problem, chain.Quadrature{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("truth %.2f\n", oracle.Sine.Var(0.5))
	for _, result := range results {
		fmt.Printf("%s %.2f\n", result.Solver, result.Vars()[0])
	}
	// Output:
	// truth 1.56
	// EM 1.59
	// ExpInt 1.65
	// PF-ODE 1.56
}
