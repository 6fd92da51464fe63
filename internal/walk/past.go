package walk

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/varpath/varpath/lib/solver"
)

// memory returns how many earlier arrays the steps use: a y and a score for each step that they remember.
func memory(steps []solver.Tableau) (arrays int) {
	for _, step := range steps {
		arrays = max(arrays, len(step.Past))
	}
	return arrays
}

// remember puts y and the score at the front of the cloud's past, before a step replaces them.
func (c *cloud) remember(arrays int) {
	if arrays == 0 {
		return
	}
	if len(c.past) < arrays {
		c.past = append(c.past, nil, nil)
	}
	n := len(c.past)
	y, score := append(c.past[n-2][:0], c.y...), append(c.past[n-1][:0], c.score...)
	copy(c.past[2:], c.past)
	c.past[0], c.past[1] = y, score
}

// addPast adds a weighted sum of the cloud's past to dst.
func (c *cloud) addPast(dst, weights []float64) []float64 {
	for j, w := range weights {
		if w != 0 {
			floats.AddScaled(dst, w, c.past[j])
		}
	}
	return dst
}

// addPastLine adds that sum to a value and its Jacobian in y. The past is no function of y,
// so its mean and its regression slope on y stand for it.
func (c *cloud) addPastLine(line, weights []float64, dim int) {
	if len(weights) == 0 {
		return
	}
	past := c.addPast(make([]float64, len(c.y)), weights)
	mean := c.vectorMean(past, dim)
	floats.Add(line[:dim], mean)
	if dim == 1 {
		if m, v := c.moments(); v > 0 {
			line[1] += c.cov(c.y, m, past, mean[0]) / v
		}
		return
	}
	// Without a slope, all of the past's effect counts as remainder.
	if slope := new(mat.Dense); slope.Solve(c.centred(c.y, dim), c.centred(past, dim)) == nil {
		floats.Add(line[dim:], slices.Concat(rowsOf(slope.T())...))
	}
}

// decorrelate makes draws z exactly centred, of unit variance, and uncorrelated with some arrays.
// Where the score is linear in y, a chain of such draws has exactly the moments of the true one.
func decorrelate(z []float64, arrays ...[]float64) {
	var basis [][]float64
	for _, array := range slices.Concat([][]float64{slices.Repeat([]float64{1}, len(z))}, arrays) {
		v := slices.Clone(array)
		project(v, basis)
		if norm := floats.Norm(v, 2); norm > 1e-10*floats.Norm(array, 2) {
			floats.Scale(1/norm, v)
			basis = append(basis, v)
		}
	}
	project(z, basis)
	floats.Scale(math.Sqrt(float64(len(z)-1)/floats.Dot(z, z)), z)
}

func project(v []float64, basis [][]float64) {
	for _, b := range basis {
		floats.AddScaled(v, -floats.Dot(v, b), b)
	}
}

// grouped returns samples as a few hundred nodes, each the mean of equally many neighbours.
func grouped(samples []float64) (nodes Nodes) {
	for group := range slices.Chunk(slices.Sorted(slices.Values(samples)), max(1, len(samples)/512)) {
		nodes.Y = append(nodes.Y, floats.Sum(group)/float64(len(group)))
		nodes.Weight = append(nodes.Weight, float64(len(group))/float64(len(samples)))
	}
	return nodes
}
