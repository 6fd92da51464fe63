package metric

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
)

// TotalVariation compares two laws given by their distribution functions on one increasing grid.
// Each tail counts as one more cell. It sees no difference within a cell, so it approaches the true
// distance from below as the grid is refined.
func TotalVariation(f, g []float64) (float64, error) {
	if err := checkCDFs(f, g); err != nil {
		return 0, err
	}
	var sum, previous float64
	for i := range f {
		sum += math.Abs(f[i] - g[i] - previous)
		previous = f[i] - g[i]
	}
	return min((sum+math.Abs(previous))/2, 1), nil
}

// Wasserstein is the Wasserstein-1 distance ∫|F − G|, with F and G linear between the grid's nodes.
// Nothing beyond the grid is counted, so it should cover both laws.
func Wasserstein(grid, f, g []float64) (float64, error) {
	if err := cmp.Or(checkCDFs(f, g), checkPaired("the grid", grid, "the distribution functions", f)); err != nil {
		return 0, err
	}
	if len(grid) < 2 || !slices.IsSorted(grid) {
		return 0, errors.New("metric: the grid needs at least two nodes, in increasing order")
	}
	var area float64
	for i := 1; i < len(grid); i++ {
		a, b := f[i-1]-g[i-1], f[i]-g[i]
		height := math.Abs(a+b) / 2
		if a*b < 0 { // The curves cross, and enclose two triangles.
			height = (a*a + b*b) / (2 * math.Abs(a-b))
		}
		area += height * (grid[i] - grid[i-1])
	}
	return finite(area)
}

func checkCDFs(f, g []float64) error {
	const slack = 1e-6 // for distribution functions that were summed numerically
	for _, cdf := range [][]float64{f, g} {
		var highest float64
		for i, p := range cdf {
			if p < highest-slack || p > 1+slack {
				return fmt.Errorf("metric: a distribution function must rise within 0 to 1, but value %d is %g after %g",
					i, p, highest)
			}
			highest = max(highest, p)
		}
	}
	return checkPaired("the first distribution function", f, "the second", g)
}
