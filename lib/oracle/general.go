package oracle

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"sync"

	"github.com/gomlx/gomlx/pkg/core/graph"

	"github.com/varpath/varpath/internal/density"
	"github.com/varpath/varpath/internal/seed"
	"github.com/varpath/varpath/lib/dataset"
	"github.com/varpath/varpath/lib/ou"
)

// General is a task with any inputs and any law of a scalar response. Set Density, Sampler or both.
// With both, the data come from the Sampler, which is quicker, and the oracle from the Density, which is more exact.
type General struct {
	Name string
	// Input draws x.
	Input func(random *rand.Rand) []float64
	// Density is p(y | x). It must integrate to 1, and be 0 where y cannot be.
	Density func(x []float64, y float64) float64
	// Sampler draws y given x, from the source that it is given.
	Sampler func(x []float64, random *rand.Rand) float64
}

// Accuracy is how far the law that stands in for a General's may be from it.
type Accuracy struct {
	// CDF is the largest error of the distribution function.
	CDF float64
	// Var is the relative error of the variance. From a Sampler that is a 95% bound, and from a Density it is
	// the share of the variance that lies beyond the nodes, in the last 1e-10 of each tail.
	Var float64
}

const (
	lawDraws = 1 << 18
	// worstVar is the error of a variance past which it may as well be infinite.
	worstVar = 0.1
)

// Draw is [Task.Draw].
func (g General) Draw(sizes Sizes, randomSeed uint64) (dataset.Splits, error) {
	if g.Input == nil || g.Density == nil && g.Sampler == nil {
		return dataset.Splits{}, fmt.Errorf("task %q needs an Input, and a Density or a Sampler", g.Name)
	}
	return draw(g.Name, sizes, randomSeed, func(random *rand.Rand) (x, y []float64, err error) {
		if x, y = g.Input(random), make([]float64, 1); g.Sampler != nil {
			y[0] = g.Sampler(x, random)
		} else if y[0], err = density.Draw(g.densityAt(x), random); err != nil {
			return nil, nil, fmt.Errorf("task %q at x = %.4g: %w", g.Name, x, err)
		}
		return x, y, nil
	})
}

func (g General) densityAt(x []float64) func(float64) float64 {
	return func(y float64) float64 { return g.Density(x, y) }
}

// Law returns, by quadrature, a mixture of 256 Gaussians that stands in for the law at x, and how closely it does.
func (g General) Law(x []float64) (Law, Accuracy, error) {
	table, err := g.tabulate(x)
	if err != nil {
		return nil, Accuracy{}, fmt.Errorf("task %q at x = %.4g: %w", g.Name, x, err)
	}
	weights, means, sds, distance := table.Gaussians()
	law := make(Law, len(weights))
	for j := range law {
		law[j] = Component{weights[j], means[j : j+1], [][]float64{{sds[j] * sds[j]}}}
	}
	return law, Accuracy{CDF: distance + table.CDFErr, Var: table.VarErr}, law.Validate()
}

func (g General) tabulate(x []float64) (table density.Table, err error) {
	if g.Input == nil || g.Density == nil && g.Sampler == nil {
		return table, errors.New("it needs an Input, and a Density or a Sampler")
	}
	// Every input has the same random numbers, so that the law is as smooth in x as the Sampler is.
	random := seed.New(0, seed.Data, -1, 0)
	if err := dataset.CheckRow(x, len(g.Input(random))); err != nil {
		return table, err
	}
	if g.Density != nil {
		table, err = density.FromDensity(g.densityAt(x))
	} else {
		draws := make([]float64, lawDraws)
		for i := range draws {
			draws[i] = g.Sampler(x, random)
		}
		table, err = density.FromDraws(draws), dataset.CheckRow(draws, lawDraws)
	}
	if err == nil && !(table.Var > 0 && table.VarErr <= worstVar) {
		err = fmt.Errorf("its variance, found as %.3g, is zero or is decided by the far tails and may be infinite", table.Var)
	}
	return table, err
}

// Score is [Task.Score]. It is the exact score of the mixture that Law returns.
func (g General) Score(scale dataset.Scale) ou.Score {
	var known sync.Map // a law takes milliseconds, and each engine and key asks for it again
	return ou.Score{Dim: 1, Graph: manyGaussiansScore, Condition: func(x []float64) ([]float64, error) {
		if row, found := known.Load(fmt.Sprint(x)); found {
			return row.([]float64), nil
		}
		if err := scale.Validate(1); err != nil {
			return nil, fmt.Errorf("the scale does not fit task %q: %w", g.Name, err)
		}
		law, _, err := g.Law(x)
		if err != nil {
			return nil, err
		}
		n, row := len(law), make([]float64, 3*len(law))
		for j, c := range law.Standardize(scale) {
			row[j] = logWeight(c)
			row[n+j] = c.Mean[0]
			row[2*n+j] = c.Cov[0][0]
		}
		known.Store(fmt.Sprint(x), row)
		return row, nil
	}}
}

// manyGaussiansScore is mixtureScore for a scalar response, with the components side by side in one array.
func manyGaussiansScore(q ou.Query) *graph.Node {
	parts := graph.Split(q.X, 1, 3)
	logWeight, mean, variance := parts[0], parts[1], parts[2]
	a := graph.Exp(graph.MulScalar(q.T, -0.5))
	spread := graph.Add(graph.Mul(graph.Square(a), variance), graph.OneMinus(graph.Square(a)))
	offset := graph.Sub(q.Y, q.PerRow(graph.Mul(a, mean)))
	pull := graph.Mul(offset, q.PerRow(graph.Neg(graph.Reciprocal(spread))))
	height := q.PerRow(graph.Sub(logWeight, graph.MulScalar(graph.Log(spread), 0.5)))
	chances := graph.Softmax(graph.Add(height, graph.MulScalar(graph.Mul(offset, pull), 0.5)), 1)
	return graph.InsertAxes(graph.ReduceSum(graph.Mul(chances, pull), 1), -1)
}
