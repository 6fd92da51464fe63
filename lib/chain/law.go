package chain

import (
	"slices"
	"sort"

	"gonum.org/v1/gonum/floats"
)

// Law is the law of a chain at one time, as quadrature carries it.
type Law struct {
	// Y holds the nodes, in increasing order, and Weight their masses.
	Y, Weight []float64
	// Below is the distribution function at the nodes.
	Below []float64
}

func (c *cloud) law() Law {
	law := Law{Y: slices.Clone(c.y), Weight: make([]float64, len(c.y)), Below: make([]float64, len(c.y))}
	order := make([]int, len(c.y))
	floats.ArgsortStable(law.Y, order) // a deterministic step may fold the axis
	total := 0.0
	for i, node := range order {
		law.Weight[i], law.Below[i] = c.weight[node], total+c.weight[node]/2
		total += c.weight[node]
	}
	return law
}

// Density returns the density at y. It is zero beyond the nodes, where there is less than 1e-11 of the mass.
func (l Law) Density(y float64) float64 {
	return interpolate(l.Y, y, 0, 0, func(i int) float64 {
		before, after := max(i-1, 0), min(i+1, len(l.Y)-1)
		return 2 * l.Weight[i] / max(l.Y[after]-l.Y[before], 1e-300)
	})
}

// CDF returns P(Y ≤ y).
func (l Law) CDF(y float64) float64 {
	return interpolate(l.Y, y, 0, 1, func(i int) float64 { return l.Below[i] })
}

// Quantile returns the y at which CDF is p.
func (l Law) Quantile(p float64) float64 {
	return interpolate(l.Below, p, l.Y[0], l.Y[len(l.Y)-1], func(i int) float64 { return l.Y[i] })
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
