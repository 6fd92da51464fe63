package main

import (
	"context"
	"math"
	"math/rand/v2"

	"github.com/varpath/varpath/lib/chain"
	"github.com/varpath/varpath/lib/dataset"
	"github.com/varpath/varpath/lib/scorenet"
	"github.com/varpath/varpath/lib/solver"
)

// wideProblem trains a network of the peer's size, briefly, on inputs with several columns.
// Such inputs share no tables, so this shows the speed on a user's own data.
func wideProblem(ctx context.Context, columns, inputs int) (chain.Problem, error) {
	random := rand.New(rand.NewPCG(1, 2))
	draw := func(rows int) (set dataset.Set) {
		for range rows {
			x, sum := make([]float64, columns), 0.0
			for j := range x {
				x[j] = random.NormFloat64()
				sum += x[j] / math.Sqrt(float64(columns))
			}
			set.X, set.Y = append(set.X, x), append(set.Y, []float64{math.Sin(sum) + (0.6+0.4*math.Tanh(x[0]))*random.NormFloat64()})
		}
		return set
	}
	data := dataset.Splits{Train: draw(10_000), XScale: dataset.Identity(columns), YScale: dataset.Identity(1)}
	network, err := scorenet.Train(ctx, data, scorenet.Standard().WithSteps(500))
	if err != nil {
		return chain.Problem{}, err
	}
	return chain.Problem{Score: network.Score(), Solvers: solver.Paper(), Inputs: draw(inputs).X}, nil
}
