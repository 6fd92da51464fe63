package scorenet_test

import (
	"context"
	"fmt"
	"log"

	"github.com/varpath/varpath/lib/chain"
	"github.com/varpath/varpath/lib/dataset"
	"github.com/varpath/varpath/lib/oracle"
	"github.com/varpath/varpath/lib/ou"
	"github.com/varpath/varpath/lib/scorenet"
	"github.com/varpath/varpath/lib/solver"
)

// Train a small network on y = 4x + noise, and ask it for the mean at x = 0.75.
func ExampleTrain() {
	ctx := context.Background()
	line := oracle.Task{Name: "Line", Max: 1, Law: func(x float64) oracle.Law { return oracle.Normal(4*x, 1) }}
	data, err := line.Draw(oracle.Sizes{Train: 2000}, 1)
	if err != nil {
		log.Fatal(err)
	}
	recipe := scorenet.Calibrated().WithSteps(300)
	recipe.Width, recipe.Depth, recipe.Batch, recipe.LearningRate = 16, 2, 64, 0.01
	network, err := scorenet.Train(ctx, data, recipe)
	if err != nil {
		log.Fatal(err)
	}
	grid, err := ou.Schedule{}.Grid(16)
	if err != nil {
		log.Fatal(err)
	}
	problem := chain.Problem{Score: network.Score(), Solvers: []solver.Solver{solver.PFODE}, Grid: grid, Inputs: dataset.Rows(0.75)}
	results, err := chain.Exact(ctx, problem, chain.Quadrature{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.0f\n", network.YScale.Restore(results[0].Means())[0])
	// Output: 3
}
