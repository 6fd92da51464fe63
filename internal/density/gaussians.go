package density

import (
	"cmp"
	"math"
	"sort"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"
)

const (
	// Count is the number of Gaussians.
	Count = 256
	// tail is the mass that is left out at each end.
	tail = 1e-10
	// overlap is a Gaussian's standard deviation over its cell's width. Their sum then ripples by exp(−2π²·overlap²), or 6e-5.
	overlap = 0.7
)

// Gaussians returns a mixture with the table's mean and variance, and the largest distance between their distribution functions.
//
// It is a quadrature rule whose nodes are blurred just enough to merge. The nodes are even in the sum of y's normal score, which
// follows the mass, and 4·asinh y, which crosses the gaps between modes and keeps up with heavy tails.
func (t Table) Gaussians() (weights, means, sds []float64, distance float64) {
	median, scale := t.quantile(0.5), cmp.Or((t.quantile(0.84)-t.quantile(0.16))/2, math.Sqrt(t.Var))
	first := min(sort.SearchFloat64s(t.below, tail), len(t.y)-2)
	knots := max(2, sort.SearchFloat64s(t.below, 1-tail)-first)
	normal := func(i int) float64 { return distuv.UnitNormal.Quantile(max(tail, min(t.below[first+i], 1-tail))) }
	squeezed := func(i int) float64 { return math.Asinh((t.y[first+i] - median) / scale) }
	stretched := func(i int) float64 { return normal(i) + 4*squeezed(i) }

	// Even places are the cells' edges, and odd ones their nodes.
	y, below := make([]float64, 2*Count+1), make([]float64, 2*Count+1)
	for n, u := range floats.Span(make([]float64, len(y)), stretched(0), stretched(knots-1)) {
		i := 1 + sort.Search(knots-2, func(i int) bool { return stretched(i+1) >= u })
		share := (u - stretched(i-1)) / max(stretched(i)-stretched(i-1), 1e-300)
		between := func(low, high float64) float64 { return low + share*(high-low) }
		y[n] = median + scale*math.Sinh(between(squeezed(i-1), squeezed(i)))
		below[n] = distuv.UnitNormal.CDF(between(normal(i-1), normal(i)))
	}
	blur := 0.0
	for n := 1; n < len(y); n += 2 {
		weight, sd := max(0, below[n+1]-below[n-1]), max(overlap*(y[n+1]-y[n-1]), 1e-4*scale)
		weights, means, sds, blur = append(weights, weight), append(means, y[n]), append(sds, sd), blur+weight*sd*sd
	}
	floats.Scale(1/floats.Sum(weights), weights)
	mean, variance := stat.PopMeanVariance(means, weights)
	shrink := math.Sqrt(t.Var / (variance + blur))
	for j := range means {
		means[j], sds[j] = t.Mean+shrink*(means[j]-mean), shrink*sds[j]
	}
	for n := 0; n < len(y); n += 2 {
		cdf := 0.0
		for j, weight := range weights {
			cdf += weight * distuv.Normal{Mu: means[j], Sigma: sds[j]}.CDF(y[n])
		}
		distance = max(distance, math.Abs(cdf-below[n]))
	}
	return weights, means, sds, distance
}
