package solver

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/varpath/varpath/lib/ou"
)

// maxStages is the most score evaluations in one step, and maxMemory the most earlier steps that it may use.
const maxStages, maxMemory = 16, 8

// Tableau is one step as numbers. The terms of a step are y, s_0, s_1, …, where s_i is the score at
// stage i, and each list of weights applies to as many terms as it is long.
// For EM and ExpInt, Weights is the pair (A_k, B_k) of equation 5.
type Tableau struct {
	// Stages are the score evaluations, in order. The first is always at (t, y).
	Stages []Stage
	// Weights give Φ(y).
	Weights []float64
	// Noise is σ².
	Noise float64
	// Past weights the earlier steps' starts, which Φ adds: the latest y, the score there, the y before it, and so on.
	Past []float64
	// Raised, if it is set, is the time to which the forward process takes y first. The stages then begin there.
	Raised float64
	// RaiseNoise, if it is set, multiplies the standard deviation of the noise on the way there.
	RaiseNoise float64
}

// Stage is a score evaluation: its time, and the weights that give its point.
type Stage struct {
	Time    float64
	Weights []float64
	Past    []float64
}

// Tableau reads the coefficients of the step from t to next, by running it with one term set to 1
// and the others to 0. It reports a step that is no weighted sum. It has no past and no raise, which need a grid.
func (s Solver) Tableau(t, next float64) (Tableau, error) {
	if s.Multistep != nil {
		return s.after(nil, nil).Tableau(t, next)
	}
	if s.Step == nil {
		return Tableau{}, fmt.Errorf("solver %q has no Step", s.Name)
	}
	for _, time := range []float64{t, next} {
		hasProcess := s.Process.Name != "" || s.Process.Alpha != nil
		if _, _, err := s.Process.FromOU(time); hasProcess && err != nil {
			return Tableau{}, s.failure(t, next, err)
		}
	}
	tableau, err := s.read(t, next)
	if errors.Is(err, errNotLinear) && s.on != nil { // the library's own steps are linear wherever they are defined
		err = fmt.Errorf("its step needs a time that the process %q does not have", s.Process.Name)
	}
	if s.keepsState(t, next) {
		err = errState
	}
	if err != nil {
		return Tableau{}, s.failure(t, next, err)
	}
	return tableau, nil
}

// keepsState says whether one call of the step changes what the next returns.
func (s Solver) keepsState(t, next float64) bool {
	first := s.probe(t, next, 1)
	s.probe(t, next, 2)
	again := s.probe(t, next, 1)
	return slices.Compare(first, again) != 0 // unlike Equal, this takes NaN for itself
}

// Tableaux reads every step of a grid. Entry k leads from t_k to t_{k−1}, and entry 0 is empty.
// It reports a solver that keeps a state of its own.
func (s Solver) Tableaux(grid ou.Grid) ([]Tableau, error) {
	if err := grid.Validate(); err != nil {
		return nil, err
	}
	if s.Multistep != nil || s.Raise != nil {
		return s.tableauxOn(grid)
	}
	// Read upwards, no step has a predecessor to remember. Then they are taken in their real order.
	steps := make([]Tableau, len(grid))
	alone := make([][]float64, len(grid))
	for k := 1; k < len(grid); k++ {
		step, err := s.Tableau(grid[k], grid[k-1])
		if err != nil {
			return nil, err
		}
		steps[k] = step
		alone[k] = s.probe(grid[k], grid[k-1], k)
	}
	for k := grid.Steps(); k >= 1; k-- {
		if !slices.Equal(s.probe(grid[k], grid[k-1], k), alone[k]) {
			return nil, s.failure(grid[k], grid[k-1], errState)
		}
	}
	return steps, nil
}

func (s Solver) failure(t, next float64, cause error) error {
	return fmt.Errorf("solver %q, from t = %g to %g: %w", s.Name, t, next, cause)
}

// probe returns all that one step does with the n-th of some unrelated lists of terms.
func (s Solver) probe(t, next float64, n int) []float64 {
	terms := make([]float64, maxStages+1)
	for i := range terms {
		terms[i] = math.Cos(float64(n*len(terms) + i))
	}
	times, values := s.trace(t, next, terms)
	if s.Noise != nil {
		values = append(values, s.Noise(t, next))
	}
	return append(times, values...)
}

func (s Solver) read(t, next float64) (Tableau, error) {
	var tableau Tableau
	if s.Noise != nil {
		tableau.Noise = s.Noise(t, next)
	}
	if !(tableau.Noise >= 0) || math.IsInf(tableau.Noise, 0) {
		return Tableau{}, fmt.Errorf("its noise variance is %g (for Eta, eta must be from 0 to 1)", tableau.Noise)
	}
	times, _ := s.trace(t, next, nil)
	if len(times) > maxStages {
		return Tableau{}, fmt.Errorf("it asks for the score %d times, and the limit is %d", len(times), maxStages)
	}
	rows := make([][]float64, len(times)+1)
	for term := range rows {
		unit := make([]float64, len(rows))
		unit[term] = 1
		at, values := s.trace(t, next, unit)
		if !slices.Equal(at, times) {
			return Tableau{}, errNotLinear
		}
		for i := term; i < len(rows); i++ {
			rows[i] = append(rows[i], values[i])
		}
	}
	if err := s.checkLinear(t, next, rows); err != nil {
		return Tableau{}, err
	}
	for i, time := range times {
		if !(time > 0) || math.IsInf(time, 0) {
			return Tableau{}, fmt.Errorf("it asks for the score at t = %g", time)
		}
		tableau.Stages = append(tableau.Stages, Stage{Time: time, Weights: rows[i]})
	}
	tableau.Weights = rows[len(times)]
	return tableau.startingAt(t), nil
}

var (
	errNotLinear = errors.New("its Step must be a finite weighted sum of y and score values, with weights that depend on the times alone")
	errState     = errors.New("it keeps state between calls, as a multistep solver does, but Step and Noise may depend only " +
		"on their arguments: use Multistep")
)

// trace runs the step with y = terms[0] and the i-th score value = terms[i+1].
// It returns the stages' times, and their points followed by the result.
func (s Solver) trace(t, next float64, terms []float64) (times, values []float64) {
	term := func(i int) float64 {
		if i < len(terms) {
			return terms[i]
		}
		return 0
	}
	score := func(time, y float64) float64 {
		times = append(times, time)
		values = append(values, y)
		return term(len(times))
	}
	result := s.Step(score, t, next, term(0))
	return times, append(values, result)
}

// checkLinear holds the weights against the step on small, ordinary and huge terms of both signs.
func (s Solver) checkLinear(t, next float64, rows [][]float64) error {
	for _, size := range []float64{1e-4, -0.7, 3, 1e6, -1e6} {
		terms := make([]float64, len(rows))
		for i := range terms {
			terms[i] = size * math.Cos(float64(2*i+1))
		}
		_, values := s.trace(t, next, terms)
		if len(values) != len(rows) {
			return errNotLinear
		}
		for i, weights := range rows {
			if !isWeightedSum(values[i], weights, terms, math.Abs(size)) {
				return errNotLinear
			}
		}
	}
	return nil
}

// isWeightedSum says whether a value is that sum, up to the rounding of its parts and of a number of the given scale.
func isWeightedSum(value float64, weights, terms []float64, scale float64) bool {
	sum := 0.0
	for j, w := range weights {
		sum += w * terms[j]
		scale += math.Abs(w * terms[j])
	}
	return math.Abs(sum-value) <= 1e-9*scale
}

// startingAt puts an unused stage at (t, y) first if the step does not begin there:
// the moment path needs the score at that point.
func (tableau Tableau) startingAt(t float64) Tableau {
	if len(tableau.Stages) > 0 && tableau.Stages[0].Time == t && tableau.Stages[0].Weights[0] == 1 {
		return tableau
	}
	for i, stage := range tableau.Stages {
		tableau.Stages[i].Weights = slices.Insert(stage.Weights, 1, 0)
	}
	tableau.Stages = slices.Insert(tableau.Stages, 0, Stage{Time: t, Weights: []float64{1}})
	tableau.Weights = slices.Insert(tableau.Weights, 1, 0)
	return tableau
}
