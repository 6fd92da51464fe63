package chain

import (
	"errors"
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"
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
	mostNodes  = 1 << 17
)

// normal returns nodes for N(mean, sd²).
func (r rule) normal(mean, sd float64) cloud {
	z := floats.Span(make([]float64, 2*int(reach*startNodesPerSD*r)+1), -reach, reach)
	c := cloud{y: make([]float64, len(z)), weight: make([]float64, len(z)), unbias: 1}
	for i := range z {
		c.y[i], c.weight[i] = mean+sd*z[i], math.Exp(-z[i]*z[i]/2)
	}
	floats.Scale(1/floats.Sum(c.weight), c.weight)
	return c
}

// spread turns the moved nodes into the law of Φ(Y) + √noise·Z, on a grid that is fine enough
// for this step's noise and the next step's.
func (r rule) spread(c *cloud, noise, nextNoise float64) error {
	mean := c.mean(c.moved)
	variance := c.cov(c.moved, mean, c.moved, mean) + noise
	for _, end := range []int{0, len(c.moved) - 1} {
		if offset := c.moved[end] - mean; !(c.weight[end]*offset*offset <= 1e-7*variance) {
			return errors.New("the Score throws the far tails so far out that they decide the variance, which may be infinite")
		}
	}
	if noise == 0 {
		copy(c.y, c.moved)
		return nil
	}
	sd, narrowest := math.Sqrt(noise), noise
	if nextNoise > 0 {
		narrowest = min(noise, nextNoise)
	}
	spacing := min(math.Sqrt(narrowest)/nodesPerNoiseSD, math.Sqrt(variance)/nodesPerSD) / float64(r)
	low, high := span(c.moved)
	if nodes := (high - low + 2*reach*sd) / spacing; !(nodes < mostNodes) {
		return fmt.Errorf("its mass spans y = %.3g to %.3g, which at a noise of %.2g needs more than %d nodes: use MonteCarlo", low, high, sd, mostNodes)
	}
	origin := low - reach*sd - spacing
	weight := convolve(c.moved, c.weight, sd, origin, spacing, int((high-low+2*reach*sd)/spacing)+4)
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
	c.weight, c.y = weight[first:end], resized(c.y, end-first)
	for i := range c.y {
		c.y[i] = origin + float64(first+i)*spacing
	}
	return nil
}

// convolve returns, up to a factor, the mixture of N(centres[i], sd²) on an even grid of n nodes.
func convolve(centres, weights []float64, sd, origin, spacing float64, n int) []float64 {
	density := make([]float64, n)
	du := spacing / sd
	band, decay := int(2*reach/du)+1, math.Exp(-du*du)
	for i, centre := range centres {
		first := int((centre-reach*sd-origin)/spacing) + 1
		u := (origin + float64(first)*spacing - centre) / sd
		// Along an even grid, the ratio of a Gaussian's neighbouring values falls by a constant factor.
		value, ratio := weights[i]*math.Exp(-u*u/2), math.Exp(-u*du-du*du/2)
		nodes := density[first : first+band]
		for j := range nodes {
			nodes[j] += value
			value *= ratio
			ratio *= decay
		}
	}
	return density
}
