package solver

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/varpath/varpath/lib/ou"
)

// tableauxOn reads the steps that depend on the grid: those with a past, and those with a raise.
func (s Solver) tableauxOn(grid ou.Grid) ([]Tableau, error) {
	read := s.withRaise
	if s.Multistep != nil {
		if s.Step != nil || s.Raise != nil || s.Memory < 1 || s.Memory > maxMemory {
			return nil, fmt.Errorf("solver %q has a Multistep, so it needs a Memory from 1 to %d, and no Step or Raise", s.Name, maxMemory)
		}
		read = s.withPast
	}
	steps := make([]Tableau, len(grid))
	for k := grid.Steps(); k >= 1; k-- {
		step, err := read(grid, k)
		if err != nil {
			return nil, err
		}
		steps[k] = step
	}
	return steps, nil
}

// withRaise reads step k from its raised time.
func (s Solver) withRaise(grid ou.Grid, k int) (Tableau, error) {
	t, next := grid[k], grid[k-1]
	raised := s.Raise(t, grid.Steps())
	if !(raised >= t) {
		return Tableau{}, s.failure(t, next, fmt.Errorf("its Raise gives t = %g, and must not lower the time", raised))
	}
	if !(s.RaiseNoise >= 0) || math.IsInf(s.RaiseNoise, 0) {
		return Tableau{}, s.failure(t, next, fmt.Errorf("the factor on its raise's noise is %g, and must be positive", s.RaiseNoise))
	}
	tableau, err := s.Tableau(raised, next)
	tableau.Raised = raised
	tableau.RaiseNoise = s.RaiseNoise
	return tableau, err
}

// after returns the one-step solver that a multistep solver is after a given past.
// The numbers are the y and the score at each of the times in turn.
func (s Solver) after(times, numbers []float64) Solver {
	multistep := s.Multistep
	s.Multistep = nil
	s.Step = func(f Field, t, next, y float64) float64 {
		past := make([]Point, len(times))
		for j, time := range times {
			past[j] = Point{T: time, Y: numbers[2*j], Score: numbers[2*j+1]}
		}
		return multistep(f, t, next, y, past)
	}
	return s
}

// withPast reads step k with a past of zeros, and then the weights of the past.
func (s Solver) withPast(grid ou.Grid, k int) (Tableau, error) {
	if k == 1 && s.Last != nil {
		s.Multistep = s.Last
	}
	t, next := grid[k], grid[k-1]
	times := grid[k+1 : min(k+1+s.Memory, len(grid))]
	tableau, err := s.after(times, make([]float64, 2*len(times))).Tableau(t, next)
	if err != nil {
		return Tableau{}, err
	}
	rows, err := s.pastWeights(t, next, times)
	if err != nil {
		return Tableau{}, s.failure(t, next, err)
	}
	stages := len(rows) - 1
	tableau.Past = rows[stages]
	added := len(tableau.Stages) - stages // Tableau may have put a stage first
	for i, weights := range rows[:stages] {
		if !slices.ContainsFunc(weights, func(w float64) bool { return w != 0 }) {
			continue
		}
		if added+i == 0 {
			return Tableau{}, s.failure(t, next, errors.New("it must first ask for the score at (t, y) itself, which later steps remember"))
		}
		tableau.Stages[added+i].Past = weights
	}
	return tableau, nil
}

// pastWeights sets each of the past's numbers to 1 in turn. It returns their weights in each stage's point, and then in the result.
func (s Solver) pastWeights(t, next float64, times []float64) ([][]float64, error) {
	mixed := make([]float64, 2*len(times))
	for j := range mixed {
		mixed[j] = 1e3 * math.Cos(float64(2*j+1))
	}
	_, want := s.after(times, mixed).trace(t, next, nil)
	rows := make([][]float64, len(want))
	for j := range mixed {
		unit := make([]float64, len(mixed))
		unit[j] = 1
		_, values := s.after(times, unit).trace(t, next, nil)
		if len(values) != len(rows) {
			return nil, errNotLinear
		}
		for i, value := range values {
			rows[i] = append(rows[i], value)
		}
	}
	for i, weights := range rows {
		if !isWeightedSum(want[i], weights, mixed, 1) {
			return nil, errNotLinear
		}
	}
	return rows, nil
}
