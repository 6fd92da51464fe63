package denoise

import (
	"math"
	"math/big"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/varpath/varpath/internal/seed"
)

// place says which draw of which step some noise is for. The zero place is the start's.
type place struct{ step, draw int }

// noise returns standard normal values to add to a batch's points y. They depend on the place, and not on earlier draws,
// so chains that restart from different levels share their noise.
type noise func(at place, y []float64) []float64

func stream(key uint64, input int, at place) *rand.Rand {
	return seed.New(key, seed.Chain, input, at.step<<8+at.draw)
}

// independent draws every value afresh.
func (b batch) independent(key uint64) noise {
	return func(at place, y []float64) []float64 {
		z := make([]float64, 0, len(y))
		for _, input := range b.inputs {
			random := stream(key, input, at)
			for range len(y) / len(b.inputs) {
				z = append(z, random.NormFloat64())
			}
		}
		return z
	}
}

// balanced deals the normal law's quantiles out among each group of points, so that the noise is unrelated to where the points
// are, and not only so on average. A group's moments are then far more accurate than those of independent samples.
// Groups are independent of each other.
func (b batch) balanced(key uint64, quantiles []float64) noise {
	dim, group := b.network.Dim(), len(quantiles)
	stride := goldenStride(group)
	return func(at place, y []float64) []float64 {
		z := make([]float64, len(y))
		first := 0
		for _, input := range b.inputs {
			random := stream(key, input, at)
			for range b.points / group {
				end := first + group*dim
				if dim == 1 {
					dealByRank(z[first:end], y[first:end], quantiles, stride, random.IntN(group))
				} else {
					dealUncorrelated(z[first:end], y[first:end], quantiles, random)
				}
				first = end
			}
		}
		return z
	}
}

// normalQuantiles returns n evenly spaced quantiles of the standard normal law, scaled to have its variance.
func normalQuantiles(n int) []float64 {
	quantiles := make([]float64, n)
	for i := range quantiles {
		quantiles[i] = distuv.UnitNormal.Quantile((float64(i) + 0.5) / float64(n))
	}
	floats.Scale(math.Sqrt(float64(n))/floats.Norm(quantiles, 2), quantiles)
	return quantiles
}

// goldenStride returns a stride near n/φ that visits all of n places. Any run of its visits is spread out evenly.
func goldenStride(n int) int {
	stride := int(math.Round(float64(n) / math.Phi))
	for new(big.Int).GCD(nil, nil, big.NewInt(int64(stride)), big.NewInt(int64(n))).Int64() != 1 {
		stride++
	}
	return stride
}

// dealByRank gives points that are neighbours in y quantiles that are a stride apart, so each stretch of y gets a fair share.
// The points are ranked by counting them into as many bins as there are points, which is close enough and needs no sort.
func dealByRank(z, y, quantiles []float64, stride, shift int) {
	n := len(y)
	low, high := span(y)
	perUnit := float64(n-1) / max(high-low, 1e-300)
	bin := func(value float64) int { return max(0, min(int((value-low)*perUnit), n-1)) }
	// next[b] is the index of the quantile that the next point in bin b gets.
	next := make([]uint32, n)
	for _, value := range y {
		next[bin(value)]++
	}
	index := uint64(shift)
	for b, count := range next {
		next[b] = uint32(index)
		index += uint64(count) * uint64(stride)
		for index >= uint64(n) {
			index -= uint64(n)
		}
	}
	for i, value := range y {
		b := bin(value)
		z[i] = quantiles[next[b]]
		next[b] += uint32(stride)
		if next[b] >= uint32(n) {
			next[b] -= uint32(n)
		}
	}
}

// dealUncorrelated shuffles the quantiles for each coordinate, and removes their correlation with that coordinate of y.
func dealUncorrelated(z, y, quantiles []float64, random *rand.Rand) {
	n := len(quantiles)
	dim := len(y) / n
	draws, column := make([]float64, n), make([]float64, n)
	for j := range dim {
		for i, from := range random.Perm(n) {
			draws[i] = quantiles[from]
			column[i] = y[i*dim+j]
		}
		floats.AddConst(-stat.Mean(column, nil), column)
		if size := floats.Dot(column, column); size > 1e-18 {
			floats.AddScaled(draws, -floats.Dot(draws, column)/size, column)
			floats.Scale(math.Sqrt(float64(n))/floats.Norm(draws, 2), draws)
		}
		for i, draw := range draws {
			z[i*dim+j] = draw
		}
	}
}
