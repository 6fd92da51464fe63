package walk

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/interp"

	"github.com/varpath/varpath/internal/scoretable"
)

// rule is a quadrature resolution: it scales the number of nodes.
type rule float64

const (
	// reach is how many standard deviations of a Gaussian are carried. The rest holds 3e-12 of the mass.
	reach = 7.0
	// startNodesPerSD is high because a deterministic solver keeps its first nodes to the end.
	startNodesPerSD = 40
	// nodesPerSD resolves the score over the law's width.
	nodesPerSD = 10
	// nodesPerNoiseSD resolves a step's noise. The trapezoid rule's error on a Gaussian is about
	// exp(−2π²n²) at n nodes a standard deviation: nothing at 1.5, and 1e-5 for the coarse run.
	nodesPerNoiseSD = 1.5
	// negligible is the share of the mass and variance below which a node at either end is dropped.
	negligible = 1e-13
	// tailShare is the share of the variance that an outermost node may hold. What lies beyond holds some tens of times that.
	tailShare = 1e-4
	maxNodes  = 1 << 17
)

// normalNodes returns n evenly spaced nodes for N(0, 1).
func normalNodes(n int) cloud {
	z := floats.Span(make([]float64, n), -reach, reach)
	c := cloud{y: slices.Clone(z), unbias: 1, start: z, height: make([]float64, n)}
	for i := range z {
		c.height[i] = math.Exp(-z[i] * z[i] / 2)
	}
	c.weight = floats.ScaleTo(make([]float64, n), 1/floats.Sum(c.height), c.height)
	return c
}

// normal returns nodes for N(mean, sd²).
func (r rule) normal(mean, sd float64) cloud {
	c := normalNodes(2*int(reach*startNodesPerSD*r) + 1)
	for i, z := range c.start {
		c.y[i] = mean + sd*z
	}
	return c
}

// spread turns the moved nodes into the law of Φ(Y) + √noise·Z, on a grid that is fine enough
// for this step's noise and the next step's.
func (r rule) spread(c *cloud, noise, nextNoise float64) error {
	mean := c.mean(c.moved)
	variance := c.cov(c.moved, mean, c.moved, mean) + noise
	for _, end := range []int{0, len(c.moved) - 1} {
		if offset := c.moved[end] - mean; !(c.weight[end]*offset*offset <= tailShare*variance) {
			return errors.New("the Score throws the far tails so far out that they decide the variance, which may be infinite")
		}
	}
	if noise == 0 {
		copy(c.y, c.moved)
		r.fillGaps(c, math.Sqrt(variance))
		return nil
	}
	sd, narrowest := math.Sqrt(noise), noise
	if nextNoise > 0 {
		narrowest = min(noise, nextNoise)
	}
	spacing := min(math.Sqrt(narrowest)/nodesPerNoiseSD, math.Sqrt(variance)/nodesPerSD)
	low, high := scoretable.Span(c.moved)
	// A law with very long tails gets less of a raised resolution, in place of a refusal.
	spacing /= min(float64(r), max(1, spacing*maxNodes/8/(high-low)))
	if nodes := (high - low + 2*reach*sd) / spacing; !(nodes < maxNodes) {
		return fmt.Errorf("its mass spans y = %.3g to %.3g, which at a noise of %.2g needs more than %d nodes: use MonteCarlo",
			low, high, sd, maxNodes)
	}
	origin, weight := blur(c.moved, c.weight, sd, spacing)
	floats.Scale(1/floats.Sum(weight), weight)

	matters := func(i int) bool {
		offset := origin + float64(i)*spacing - mean
		return weight[i]*(1+offset*offset/variance) >= negligible
	}
	first, end := 0, len(weight)
	for !matters(first) {
		first++
	}
	for !matters(end - 1) {
		end--
	}
	c.weight, c.y, c.start = weight[first:end], resized(c.y, end-first), nil
	for i := range c.y {
		c.y[i] = origin + float64(first+i)*spacing
	}
	return nil
}

// fillGaps adds nodes where a deterministic solver has pulled neighbours apart, as it does between two modes.
// The chain so far is a map from the start to y. It is interpolated while it is still smooth at the gap's scale.
func (r rule) fillGaps(c *cloud, sd float64) {
	widest := sd / (nodesPerSD * float64(r))
	slope := func(i int) float64 { return (c.y[i] - c.y[i-1]) / (c.start[i] - c.start[i-1]) }
	parts := func(i int) int {
		if math.Abs(c.start[i]) > 4.5 || c.start[i]-c.start[i-1] < 1e-9 { // too little mass to matter
			return 1
		}
		// Where the map bends, the next steps will tear it, so nodes are needed there in advance.
		gap := math.Abs(c.y[i] - c.y[i-1])
		if 10*gap < widest {
			return 1
		}
		if here := slope(i); math.Abs(slope(i+1)-here)+math.Abs(here-slope(i-1)) > 0.3*math.Abs(here) {
			return 1 + int(min(10*gap/widest, 7))
		}
		return 1 + int(min(gap/widest, 15))
	}
	var gaps, counts []int
	n := len(c.start)
	for i := 1; i < len(c.start); i++ {
		if count := parts(i); count > 1 {
			gaps = append(gaps, i)
			counts = append(counts, count)
			n += count - 1
		}
	}
	if len(gaps) == 0 || n > maxNodes {
		return
	}
	// filled returns an array over the nodes, with a function of the start in the gaps.
	filled := func(old []float64, at func(z float64) float64) []float64 {
		values, done := make([]float64, 0, n), 0
		for g, i := range gaps {
			values, done = append(values, old[done:i]...), i
			for j := 1; j < counts[g]; j++ {
				values = append(values, at(c.start[i-1]+(c.start[i]-c.start[i-1])*float64(j)/float64(counts[g])))
			}
		}
		return append(values, old[done:]...)
	}
	// The interpolant is local, so it is fitted only over the stretch that has gaps.
	from, to := max(0, gaps[0]-3), min(len(c.start), gaps[len(gaps)-1]+3)
	interpolated := func(old []float64) []float64 {
		var path interp.FritschButland
		_ = path.Fit(c.start[from:to], old[from:to]) // it never fails
		return filled(old, path.Predict)
	}
	mean, variance := c.moments()
	for j := range c.past {
		c.past[j] = interpolated(c.past[j])
	}
	c.y, c.height = interpolated(c.y), filled(c.height, func(z float64) float64 { return math.Exp(-z * z / 2) })
	c.start, c.weight = filled(c.start, func(z float64) float64 { return z }), make([]float64, n)
	for i := range c.weight {
		c.weight[i] = c.height[i] * (c.start[min(i+1, n-1)] - c.start[max(i-1, 0)])
	}
	floats.Scale(1/floats.Sum(c.weight), c.weight)
	// The new nodes keep the old moments, so that the recursion's residual stays a check of the steps alone.
	newMean, newVariance := c.moments()
	shrink := math.Sqrt(variance / newVariance)
	for i, y := range c.y {
		c.y[i] = mean + (y-newMean)*shrink
	}
}
