package kernel

import (
	"math"
	"sort"
)

// Fold sums pieces that belong to the nodes y by |z|, their distance from the mean of a law in its standard deviations.
// The inner edges divide the bins, so the first and last bins are unbounded.
func Fold(pieces, y, mass, inner []float64) []float64 {
	bins := make([]float64, len(inner)+1)
	mean, variance := Moments(y, mass)
	sd := math.Sqrt(variance)
	for j, piece := range pieces {
		// A node stands for the stretch halfway to its neighbours, and each half goes to the bins that it overlaps.
		for _, neighbour := range []float64{y[max(j-1, 0)], y[min(j+1, len(y)-1)]} {
			near := math.Abs(y[j]-mean) / sd
			far := math.Abs((y[j]+neighbour)/2-mean) / sd
			spread(bins, inner, min(near, far), max(near, far), piece/2)
		}
	}
	return bins
}

// spread adds an amount to the bins, evenly from low to high.
func spread(bins, inner []float64, low, high, amount float64) {
	b := sort.SearchFloat64s(inner, low)
	for ; b < len(inner) && inner[b] < high; b++ {
		share := amount * (inner[b] - low) / (high - low)
		bins[b] += share
		amount -= share
		low = inner[b]
	}
	bins[b] += amount
}
