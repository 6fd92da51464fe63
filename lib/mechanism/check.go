package mechanism

import (
	"errors"
	"fmt"
	"math"
)

// column is a slice with the name that errors give it.
type column struct {
	name   string
	values []float64
}

// checkColumns requires n finite entries of each column.
func checkColumns(n int, columns ...column) error {
	for _, c := range columns {
		if len(c.values) != n {
			return fmt.Errorf("%s has %d entries, want %d", c.name, len(c.values), n)
		}
		for k, v := range c.values {
			if math.IsNaN(v) || math.IsInf(v, 0) {
				return fmt.Errorf("%s[%d] is %v", c.name, k, v)
			}
		}
	}
	return nil
}

// checkVariances also requires that no entry is negative.
func checkVariances(n int, columns ...column) error {
	for _, c := range columns {
		for k, v := range c.values {
			if v < 0 {
				return fmt.Errorf("%s[%d] is %g, but a variance cannot be negative", c.name, k, v)
			}
		}
	}
	return checkColumns(n, columns...)
}

func checkGrid(time []float64) error {
	if len(time) < 2 {
		return fmt.Errorf("the grid has %d times, but one step needs two", len(time))
	}
	for k := 1; k < len(time); k++ {
		if time[k] <= time[k-1] {
			return fmt.Errorf("the grid must increase, but t_%d = %g follows %g", k, time[k], time[k-1])
		}
	}
	return checkColumns(len(time), column{"Time", time})
}

func checkSameGrid(a, b []float64) error {
	if len(a) != len(b) {
		return fmt.Errorf("the grids differ: %d times against %d", len(a), len(b))
	}
	for k := range a {
		if math.Abs(a[k]-b[k]) > 1e-12*math.Abs(a[k]) {
			return fmt.Errorf("the grids differ: t_%d is %g against %g", k, a[k], b[k])
		}
	}
	return nil
}

// checkPair requires two valid paths on one grid.
func checkPair(learned, oracle Path) error {
	if err := learned.Validate(); err != nil {
		return fmt.Errorf("learned chain: %w", err)
	}
	if err := oracle.Validate(); err != nil {
		return fmt.Errorf("oracle chain: %w", err)
	}
	return checkSameGrid(learned.Time, oracle.Time)
}

func checkCounts(learned, oracle []Path) error {
	if len(learned) != len(oracle) || len(learned) == 0 {
		return fmt.Errorf("need one learned and one oracle path for each input, got %d and %d", len(learned), len(oracle))
	}
	return nil
}

// checkOverflow catches finite inputs whose products are not finite.
func checkOverflow(results ...[]float64) error {
	for _, r := range results {
		if checkColumns(len(r), column{values: r}) != nil {
			return errors.New("the result overflows: the chain is unstable on this grid")
		}
	}
	return nil
}
