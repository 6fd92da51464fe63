package chain

import (
	"errors"
	"math"
	"sort"

	"gonum.org/v1/gonum/floats"

	"github.com/varpath/varpath/internal/misuse"
	"github.com/varpath/varpath/internal/walk"
	"github.com/varpath/varpath/lib/metric"
)

// Law is the law of a chain at one time, as quadrature carries it.
type Law struct {
	// Y holds the nodes, in increasing order, and Weight their masses.
	Y, Weight []float64
	// Below is the distribution function at the nodes.
	Below []float64
}

func lawOf(nodes walk.Nodes) Law {
	n := len(nodes.Y)
	law, order := Law{Y: nodes.Y, Weight: make([]float64, n), Below: make([]float64, n)}, make([]int, n)
	floats.ArgsortStable(law.Y, order) // a deterministic step may fold the axis
	total := 0.0
	for i, node := range order {
		law.Weight[i], law.Below[i] = nodes.Weight[node], total+nodes.Weight[node]/2
		total += nodes.Weight[node]
	}
	return law
}

func lawsOf(list []walk.Nodes) (laws []Law) {
	for _, nodes := range list {
		laws = append(laws, lawOf(nodes))
	}
	return laws
}

// Density returns the density at y. It is zero beyond the nodes, where there is less than 1e-11 of the mass.
func (l Law) Density(y float64) float64 {
	l.mustBeWhole(y, l.Weight)
	return interpolate(l.Y, y, 0, 0, func(i int) float64 {
		before, after := max(i-1, 0), min(i+1, len(l.Y)-1)
		return 2 * l.Weight[i] / max(l.Y[after]-l.Y[before], 1e-300)
	})
}

// CDF returns P(Y ≤ y).
func (l Law) CDF(y float64) float64 {
	l.mustBeWhole(y, l.Below)
	return interpolate(l.Y, y, 0, 1, func(i int) float64 { return l.Below[i] })
}

// Quantile returns the y at which CDF is p.
func (l Law) Quantile(p float64) float64 {
	l.mustBeWhole(p, l.Below)
	return interpolate(l.Below, p, l.Y[0], l.Y[len(l.Y)-1], func(i int) float64 { return l.Y[i] })
}

// TotalVariation returns the distance to the law with a given distribution function,
// over the cells between the nodes.
func (l Law) TotalVariation(cdf func(y float64) float64) (float64, error) {
	if cdf == nil {
		return 0, errors.New("total variation needs the other law's distribution function")
	}
	other := make([]float64, len(l.Y))
	for i, y := range l.Y {
		other[i] = cdf(y)
	}
	return metric.TotalVariation(l.Below, other)
}

func (l Law) mustBeWhole(at float64, values []float64) {
	misuse.If(len(l.Y) == 0 || len(values) != len(l.Y),
		"the law has no nodes, or not one value for each: get it from Exact, with Final or Laws set")
	misuse.If(math.IsNaN(at), "the law is asked about NaN")
}

// interpolate joins the points (knots[i], value(i)) with lines, and gives left and right beyond them.
func interpolate(knots []float64, at, left, right float64, value func(i int) float64) float64 {
	switch i := sort.SearchFloat64s(knots, at); i {
	case 0:
		return left
	case len(knots):
		return right
	default:
		share := (at - knots[i-1]) / (knots[i] - knots[i-1])
		return (1-share)*value(i-1) + share*value(i)
	}
}
