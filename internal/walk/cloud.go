package walk

import (
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/varpath/varpath/internal/scoretable"
)

// cloud is the law of one chain at one time, as weighted points: samples or quadrature nodes.
type cloud struct {
	// y holds the points, end to end if they are vectors. Their weights sum to one.
	y, weight []float64
	// unbias is M/(M−1) for M samples, and 1 for nodes.
	unbias float64
	// moved and score are Φ_k and s(t_k, ·) at the points.
	moved, score []float64
	// start holds the standard normal number that each node began as, until noise replaces the nodes.
	// height is that law's density there, up to a factor.
	start, height []float64
	// past holds y and the score at the start of each earlier step that the solver remembers, the latest first.
	past [][]float64
}

func equallyWeighted(y []float64, dim int) cloud {
	n := len(y) / dim
	return cloud{y: y, weight: slices.Repeat([]float64{1 / float64(n)}, n), unbias: float64(n) / float64(max(n-1, 1))}
}

// mean returns E[f], for the values of f at the points.
func (c *cloud) mean(f []float64) float64 { return floats.Dot(c.weight, f) }

// cov returns Cov(f, g), given their means.
func (c *cloud) cov(f []float64, fMean float64, g []float64, gMean float64) float64 {
	sum := 0.0
	f, g = f[:len(c.weight)], g[:len(c.weight)]
	for i, w := range c.weight {
		sum += w * (f[i] - fMean) * (g[i] - gMean)
	}
	return sum * c.unbias
}

// moments returns the mean and variance of a scalar response.
func (c *cloud) moments() (mean, variance float64) {
	mean = c.mean(c.y)
	return mean, c.cov(c.y, mean, c.y, mean)
}

// request asks for the score at points that stand for the cloud's, one for one.
func (c *cloud) request(points []float64) scoretable.Request {
	if c.unbias != 1 {
		return scoretable.Request{Points: points, Core: points} // every sample counts
	}
	const tail = 1e-4
	first, end := 0, len(points)
	for mass := c.weight[first]; mass < tail; mass += c.weight[first] {
		first++
	}
	for mass := c.weight[end-1]; mass < tail; mass += c.weight[end-1] {
		end--
	}
	return scoretable.Request{Points: points, Core: points[first:end]}
}

// resized returns a slice of length n, in the old one's memory if it fits.
func resized(old []float64, n int) []float64 { return slices.Grow(old[:0], n)[:n] }

// combine sets dst to the weighted sum of the terms, as a tableau's weights prescribe.
func combine(dst, weights []float64, terms [][]float64) []float64 {
	dst = floats.ScaleTo(resized(dst, len(terms[0])), weights[0], terms[0])
	for j := 1; j < len(weights); j++ {
		floats.AddScaled(dst, weights[j], terms[j])
	}
	return dst
}
