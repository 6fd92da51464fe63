package solver

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/varpath/varpath/lib/ou"
)

// tableauxOn reads the steps that depend on the grid: those with a past, and those with a raise.
func (s Solver) tableauxOn(grid ou.Grid) (steps []Tableau, err error) {
	if s.Multistep != nil && (s.Step != nil || s.Raise != nil || s.Memory < 1 || s.Memory > MaxMemory) {
		return nil, fmt.Errorf("solver %q has a Multistep, so it needs a Memory from 1 to %d, and no Step or Raise", s.Name, MaxMemory)
	}
	steps = make([]Tableau, len(grid))
	for k := grid.Steps(); k >= 1 && err == nil; k-- {
		if s.Multistep != nil {
			steps[k], err = s.withPast(grid[k], grid[k-1], grid[k+1:min(k+1+s.Memory, len(grid))])
		} else if raised := s.Raise(grid[k], grid.Steps()); !(raised >= grid[k]) {
			err = s.failure(grid[k], grid[k-1], fmt.Errorf("its Raise gives t = %g, and must not lower the time", raised))
		} else {
			steps[k], err = s.Tableau(raised, grid[k-1])
			steps[k].Raised = raised
		}
	}
	if err != nil {
		return nil, err
	}
	return steps, nil
}

// after returns the one-step solver that a multistep solver is after a given past.
func (s Solver) after(past []Point) Solver {
	multistep := s.Multistep
	s.Multistep, s.Step = nil, func(f Field, t, next, y float64) float64 { return multistep(f, t, next, y, slices.Clone(past)) }
	return s
}

// withPast reads a step with a past of zeros at some times, and then with each of the past's numbers set to 1.
func (s Solver) withPast(t, next float64, times []float64) (Tableau, error) {
	after := func(number func(j int) float64) Solver {
		past := make([]Point, len(times))
		for j, time := range times {
			past[j] = Point{time, number(2 * j), number(2*j + 1)}
		}
		return s.after(past)
	}
	tableau, err := after(func(int) float64 { return 0 }).Tableau(t, next)
	if err != nil {
		return Tableau{}, err
	}
	var units [][]float64
	for j := range 2 * len(times) {
		_, values := after(func(i int) float64 { return float64(1 - min(1, max(i-j, j-i))) }).trace(t, next, nil)
		units = append(units, values)
	}
	mixed := func(j int) float64 { return 1e3 * math.Cos(float64(2*j+1)) }
	_, values := after(mixed).trace(t, next, nil)
	for i, value := range values {
		var weights []float64
		sum, scale := 0.0, 1.0
		for j, unit := range units {
			if len(unit) != len(values) {
				return Tableau{}, s.failure(t, next, errNotLinear)
			}
			weights, sum, scale = append(weights, unit[i]), sum+unit[i]*mixed(j), scale+math.Abs(unit[i]*mixed(j))
		}
		if !(math.Abs(sum-value) <= 1e-9*scale) {
			return Tableau{}, s.failure(t, next, errNotLinear)
		}
		// The first stage may be one that Tableau added, so they are counted from the end.
		if stage := len(tableau.Stages) - (len(values) - 1 - i); stage == len(tableau.Stages) {
			tableau.Past = weights
		} else if slices.ContainsFunc(weights, func(w float64) bool { return w != 0 }) {
			if tableau.Stages[stage].Past = weights; stage == 0 {
				return Tableau{}, s.failure(t, next,
					errors.New("it must first ask for the score at (t, y) itself, which later steps remember"))
			}
		}
	}
	return tableau, nil
}
