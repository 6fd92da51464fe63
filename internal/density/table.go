// Package density turns a scalar law that is known by its density, or by its draws, into a table and then into Gaussians.
package density

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"sort"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
)

// Table is a law as its distribution function at some knots, and its moments.
type Table struct {
	y, below  []float64
	Mean, Var float64
	// CDFErr is the error of below, and VarErr the relative error of Var.
	CDFErr, VarErr float64
}

// FromDraws returns the law of some draws, which it sorts. The errors are 95% bounds.
func FromDraws(draws []float64) Table {
	slices.Sort(draws)
	n, t := float64(len(draws)), Table{y: draws, below: make([]float64, len(draws))}
	floats.Span(t.below, 0.5/n, 1-0.5/n)
	t.Mean, t.Var = stat.MeanVariance(draws, nil)
	t.CDFErr, t.VarErr = 1.36/math.Sqrt(n), 1.96*math.Sqrt(max(0, stat.ExKurtosis(draws, nil)+2)/n)
	return t
}

// fineness says when a cell is halved: while it holds more than most of the mass, or while it holds more than
// least and the density varies in it by more than a factor. The masses must add up to 1 within total.
type fineness struct{ most, least, factor, total float64 }

// cell is a stretch of y, with the density at its ends and its middle.
type cell struct {
	low, high float64
	p         [3]float64
}

// mass is Simpson's rule.
func (c cell) mass() float64 { return (c.high - c.low) * (c.p[0] + 4*c.p[1] + c.p[2]) / 6 }

// cells covers the line. Nothing says where the mass lies, so it looks at all scales, and more closely until it has found all of it.
func cells(density func(float64) float64, f fineness) (found []cell, err error) {
	at := func(y float64) float64 {
		p := density(y)
		if !(p >= 0) && err == nil {
			err = fmt.Errorf("the Density is %g at y = %.4g: where y cannot be, it must return 0", p, y)
		}
		if err != nil || math.IsInf(p, 1) { // a pole holds no mass itself
			return 0
		}
		return p
	}
	var halve func(low, high, atLow, atHigh float64)
	halve = func(low, high, atLow, atHigh float64) {
		middle := (low + high) / 2
		c := cell{low, high, [3]float64{atLow, at(middle), atHigh}}
		rough := max(c.p[0], c.p[1], c.p[2]) > f.factor*min(c.p[0], c.p[1], c.p[2])
		if mass := c.mass(); low < middle && middle < high && len(found) < 1<<19 && (mass > f.most || rough && mass > f.least) {
			halve(low, middle, atLow, c.p[1])
			halve(middle, high, c.p[1], atHigh)
		} else if mass > 0 {
			found = append(found, c)
		}
	}
	total := 0.0
	for _, look := range []struct{ smallest, step float64 }{{1e-2, 1.5}, {1e-6, 1.0 / 16}, {1e-15, 1.0 / 1024}} {
		found, total = found[:0], 0
		// The odd share keeps every point off zero, where many formulas fail.
		n := math.Ceil(math.Asinh(1e13/look.smallest) / look.step)
		edge := func(i float64) float64 { return look.smallest * math.Sinh((i+0.3819)*look.step) }
		for i, low, atLow := -n, edge(-n-1), 0.0; i <= n; i++ {
			high := edge(i)
			atHigh := at(high)
			halve(low, high, atLow, atHigh)
			low, atLow = high, atHigh
		}
		for _, c := range found {
			total += c.mass()
		}
		if err != nil || math.Abs(total-1) <= f.total {
			return found, err
		}
	}
	return nil, fmt.Errorf("the Density integrates to %.6g and not to 1: it lacks its constant, or its peak is too narrow "+
		"for its distance from zero", total)
}

// FromDensity returns the law with a density.
func FromDensity(density func(float64) float64) (t Table, _ error) {
	found, err := cells(density, fineness{most: 0.002, least: 1e-15, factor: 1.2, total: 1e-5})
	if err != nil {
		return t, err
	}
	var nodes, weights []float64
	total := 0.0
	for _, c := range found {
		if len(t.y) == 0 || t.y[len(t.y)-1] < c.low {
			t.y, t.below = append(t.y, c.low), append(t.below, total)
		}
		total += c.mass()
		t.y, t.below = append(t.y, c.high), append(t.below, total)
		sixth := (c.high - c.low) / 6
		nodes, weights = append(nodes, c.low, (c.low+c.high)/2, c.high), append(weights, sixth*c.p[0], 4*sixth*c.p[1], sixth*c.p[2])
	}
	floats.Scale(1/total, t.below)
	t.Mean, t.Var = stat.PopMeanVariance(nodes, weights)
	t.CDFErr, t.VarErr = math.Abs(total-1), math.Abs(total-1)
	low, high := t.quantile(tail), t.quantile(1-tail)
	for i, y := range nodes {
		if y < low || y > high {
			t.VarErr += weights[i] * (y - t.Mean) * (y - t.Mean) / t.Var
		}
	}
	return t, nil
}

func (t Table) quantile(p float64) float64 {
	return t.y[min(sort.SearchFloat64s(t.below, p), len(t.y)-1)]
}

// Draw returns one draw from a density: it picks a cell by its mass, and a point in it by rejection.
func Draw(density func(float64) float64, random *rand.Rand) (float64, error) {
	found, err := cells(density, fineness{most: 0.1, least: 1e-7, factor: 3, total: 1e-3})
	if err != nil {
		return 0, err
	}
	below := make([]float64, len(found))
	for i, c := range found {
		below[i] = c.mass()
	}
	floats.CumSum(below, below)
	c := found[sort.SearchFloat64s(below, random.Float64()*below[len(below)-1])]
	for range 1000 {
		if y := c.low + (c.high-c.low)*random.Float64(); 1.5*max(c.p[0], c.p[1], c.p[2])*random.Float64() < density(y) {
			return y, nil
		}
	}
	return (c.low + c.high) / 2, nil // the cell only touches the law's edge
}
