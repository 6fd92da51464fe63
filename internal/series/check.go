// Package series checks lists of numbers or matrices over a time grid, and does the matrices' arithmetic, for package mechanism.
package series

import (
	"errors"
	"fmt"
	"math"
)

// Named is a list of numbers with the name that errors give it.
type Named struct {
	name   string
	values []float64
}

// Of names a list.
func Of(name string, values []float64) Named { return Named{name, values} }

// Finite requires n finite entries of each list.
func Finite(n int, lists ...Named) error {
	for _, list := range lists {
		if len(list.values) != n {
			return fmt.Errorf("%s has %d entries, want %d", list.name, len(list.values), n)
		}
		for k, v := range list.values {
			if math.IsNaN(v) || math.IsInf(v, 0) {
				return fmt.Errorf("%s[%d] is %v", list.name, k, v)
			}
		}
	}
	return nil
}

// Optional is Finite for lists that may also be empty.
func Optional(n int, lists ...Named) error {
	for _, list := range lists {
		if err := Finite(n, list); err != nil && len(list.values) > 0 {
			return err
		}
	}
	return nil
}

// Variances is Finite for lists in which no entry may be negative.
func Variances(n int, lists ...Named) error {
	for _, list := range lists {
		for k, v := range list.values {
			if v < 0 {
				return fmt.Errorf("%s[%d] is %g, but a variance cannot be negative", list.name, k, v)
			}
		}
	}
	return Finite(n, lists...)
}

// Grid requires at least two finite times, in increasing order.
func Grid(time []float64) error {
	if len(time) < 2 {
		return fmt.Errorf("the grid has %d times, but one step needs two", len(time))
	}
	for k := 1; k < len(time); k++ {
		if time[k] <= time[k-1] {
			return fmt.Errorf("the grid must increase, but t_%d = %g follows %g", k, time[k], time[k-1])
		}
	}
	return Finite(len(time), Of("Time", time))
}

// SameGrid requires two grids that agree but for rounding.
func SameGrid(a, b []float64) error {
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

// NoOverflow catches finite inputs whose products are not finite.
func NoOverflow(results ...[]float64) error {
	for _, result := range results {
		if Finite(len(result), Of("", result)) != nil {
			return errors.New("the result overflows: the chain is unstable on this grid")
		}
	}
	return nil
}
