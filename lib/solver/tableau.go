package solver

import (
	"errors"
	"fmt"
	"math"
	"slices"
)

// MaxStages is the most score evaluations in one step.
const MaxStages = 16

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
}

// Stage is a score evaluation: its time, and the weights that give its point.
type Stage struct {
	Time    float64
	Weights []float64
}

// Tableau reads the coefficients of the step from t to next, by running it with one term set to 1
// and the others to 0. It reports a step that is no weighted sum.
func (s Solver) Tableau(t, next float64) (Tableau, error) {
	if s.Step == nil {
		return Tableau{}, fmt.Errorf("solver %q has no Step", s.Name)
	}
	tableau, err := s.read(t, next)
	if err != nil {
		return Tableau{}, fmt.Errorf("solver %q, from t = %g to %g: %w", s.Name, t, next, err)
	}
	return tableau, nil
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
	if len(times) > MaxStages {
		return Tableau{}, fmt.Errorf("it asks for the score %d times, and the limit is %d", len(times), MaxStages)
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

var errNotLinear = errors.New("its Step must be a finite weighted sum of y and score values, with weights that depend on the times alone")

// trace runs the step with y = terms[0] and the i-th score value = terms[i+1].
// It returns the stages' times, and their points followed by the result.
func (s Solver) trace(t, next float64, terms []float64) (times, values []float64) {
	term := func(i int) float64 {
		if i < len(terms) {
			return terms[i]
		}
		return 0
	}
	result := s.Step(func(time, y float64) float64 {
		times, values = append(times, time), append(values, y)
		return term(len(times))
	}, t, next, term(0))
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
			sum, scale := 0.0, math.Abs(size)
			for j, w := range weights {
				sum, scale = sum+w*terms[j], scale+math.Abs(w*terms[j])
			}
			if !(math.Abs(sum-values[i]) <= 1e-9*scale) {
				return errNotLinear
			}
		}
	}
	return nil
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
