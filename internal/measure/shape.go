package measure

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/varpath/varpath/lib/chain"
	"github.com/varpath/varpath/lib/metric"
	"github.com/varpath/varpath/lib/oracle"
)

// Shape says how far a predicted law is from the true one, in more than its variance.
type Shape struct {
	// VarError is |v/σ² − 1|.
	VarError float64
	// TotalVariation and Wasserstein are the two distances. The second has the units of the laws.
	TotalVariation, Wasserstein float64
	// ModeWeight is the largest error in the mass of a mode, which reaches from one valley of the true
	// density to the next. It is zero if the truth has one mode.
	ModeWeight float64
	// Outside99 and Outside999 are the true masses outside the predicted central 99% and 99.9% intervals.
	Outside99, Outside999 float64
}

// CompareShape holds a law from quadrature against a scalar truth in the same units.
func CompareShape(predicted chain.Law, truth oracle.Law) (shape Shape, err error) {
	if err := truth.Validate(); err != nil {
		return Shape{}, fmt.Errorf("the true law: %w", err)
	}
	if n := len(predicted.Y); truth.Dim() != 1 || n < 2 || len(predicted.Weight) != n || len(predicted.Below) != n ||
		!(floats.Sum(predicted.Weight) > 0) {
		return Shape{}, errors.New("shapes need a scalar truth and a law from chain.Exact with Final set")
	}
	// Each component brings its own nodes, so that a narrow one is resolved beside a wide one.
	var nodes []float64
	for _, c := range truth {
		nodes = append(nodes, nodesAround(c.Mean[0], math.Sqrt(c.Cov[0][0]))...)
	}
	grid := append(slices.Clone(predicted.Y), nodes...)
	slices.Sort(grid)
	f, g := tabulate(predicted.CDF, grid), tabulate(truth.CDF, grid)
	if shape.TotalVariation, err = metric.TotalVariation(f, g); err != nil {
		return Shape{}, err
	}
	if shape.Wasserstein, err = metric.Wasserstein(grid, f, g); err != nil {
		return Shape{}, err
	}
	shape.VarError = math.Abs(stat.PopVariance(predicted.Y, predicted.Weight)/truth.Cov()[0][0] - 1)

	below := 0.0 // the error in the mass below the last valley
	for _, valley := range valleys(truth, slices.Min(nodes), slices.Max(nodes)) {
		next := predicted.CDF(valley) - truth.CDF(valley)
		shape.ModeWeight, below = max(shape.ModeWeight, math.Abs(next-below)), next
	}
	shape.ModeWeight = max(shape.ModeWeight, math.Abs(below))

	outside := func(mass float64) float64 {
		return truth.CDF(predicted.Quantile(mass/2)) + 1 - truth.CDF(predicted.Quantile(1-mass/2))
	}
	shape.Outside99, shape.Outside999 = outside(0.01), outside(0.001)
	return shape, nil
}

// valleys returns the local minima of a law's density.
func valleys(law oracle.Law, low, high float64) (found []float64) {
	ys := floats.Span(make([]float64, 4001), low, high)
	density, falling := tabulate(law.Density, ys), false
	for i := 1; i < len(ys); i++ {
		// Between far modes the density is flat at zero, which is neither a fall nor a rise.
		if density[i] > density[i-1] && falling {
			found = append(found, ys[i-1])
		}
		if density[i] != density[i-1] {
			falling = density[i] < density[i-1]
		}
	}
	return found
}

func nodesAround(mean, sd float64) []float64 {
	return floats.Span(make([]float64, 561), mean-7*sd, mean+7*sd)
}

// gaussianLaw returns N(mean, sd²) in the form that quadrature gives.
func gaussianLaw(mean, sd float64) chain.Law {
	normal, nodes := oracle.Normal(mean, sd), nodesAround(mean, sd)
	weights := tabulate(normal.Density, nodes)
	floats.Scale(1/floats.Sum(weights), weights)
	return chain.Law{Y: nodes, Weight: weights, Below: tabulate(normal.CDF, nodes)}
}

func tabulate(f func(float64) float64, points []float64) []float64 {
	values := make([]float64, len(points))
	for i, y := range points {
		values[i] = f(y)
	}
	return values
}
