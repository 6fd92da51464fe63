// Package chain runs reverse solvers on a score.
//
// [Sample] returns predictive samples. [MonteCarlo] and [Exact] return the moment path of each input,
// from samples as in the paper or by quadrature, free of sampling noise. All three walk the same loop
// over a weighted cloud of points: they differ in how the cloud starts and how it takes up noise.
//
// Responses, and so all results, are in standardized units.
package chain

import (
	"cmp"
	"fmt"
	"math"

	"github.com/varpath/varpath/lib/dataset"
	"github.com/varpath/varpath/lib/mechanism"
	"github.com/varpath/varpath/lib/ou"
	"github.com/varpath/varpath/lib/solver"
)

// Problem says what to run. The solvers share the score, the grid and, when sampled, the noise.
type Problem struct {
	Score   ou.Score
	Solvers []solver.Solver
	Grid    ou.Grid
	// Inputs are the values of x, in the data's own units.
	Inputs [][]float64
	// Start gives the law of Y_T at each input. The default is N(0, 1).
	Start []Normal
	// Regression makes J_k the regression slope Cov(Y, Φ(Y))/Var(Y) and not the derivative at the mean,
	// which says little when the mean lies between two modes.
	Regression bool
}

// Normal is the law N(Mean, Var), of each coordinate if the response is a vector.
type Normal struct{ Mean, Var float64 }

// With returns the problem with another score, such as the oracle in place of the network.
func (p Problem) With(score ou.Score) Problem {
	p.Score = score
	return p
}

// Result is what one solver gave. The first index of each field is the input.
// Fields that were not asked for are nil.
type Result struct {
	Solver string
	// Samples come from Sample. A vector response's samples lie end to end.
	Samples [][]float64
	// Paths come from MonteCarlo and Exact, and MatrixPaths from MonteCarlo for a vector response.
	Paths       []mechanism.Path
	MatrixPaths []mechanism.MatrixPath
	// Trajectories[i][k] holds the samples at t_k.
	Trajectories [][][]float64
	// Final holds the laws at t_0, and Laws[i][k] the law at t_k.
	Final []Law
	Laws  [][]Law
}

// Means returns each input's mean at t_0, from the paths or else the samples of a scalar response.
func (r Result) Means() []float64 {
	means, _ := r.endpoint()
	return means
}

// Vars returns each input's variance at t_0, from the paths or else the samples of a scalar response.
// A single sample gives 0.
func (r Result) Vars() []float64 {
	_, variances := r.endpoint()
	return variances
}

func (r Result) endpoint() (means, variances []float64) {
	for _, path := range r.Paths {
		means, variances = append(means, path.Mean[0]), append(variances, path.Var[0])
	}
	for _, samples := range r.Samples {
		c := equallyWeighted(samples, 1)
		mean, variance := c.moments()
		means, variances = append(means, mean), append(variances, variance)
	}
	return means, variances
}

// maxValues bounds the size of a result: 2 GiB of float64.
const maxValues = 1 << 28

// plan is a checked problem, with its inputs conditioned and its steps read into tableaux.
type plan struct {
	Problem
	conditions [][]float64
	// steps[s][k] leads from t_k to t_{k−1}. Entry 0 stays at t_0.
	steps [][]solver.Tableau
}

// newPlan checks a problem whose result will hold perChain values for each solver and input.
func newPlan(p Problem, perChain int) (*plan, error) {
	if err := p.Validate(); err != nil {
		return nil, err
	}
	if size := float64(perChain) * float64(len(p.Solvers)) * float64(len(p.Inputs)); size > maxValues {
		return nil, fmt.Errorf("the result would hold %.3g numbers, and the limit is %d: run fewer inputs at a time", size, maxValues)
	}
	conditions, err := condition(p.Score, p.Inputs)
	if err != nil {
		return nil, err
	}
	steps := make([][]solver.Tableau, len(p.Solvers))
	for s, method := range p.Solvers {
		steps[s] = make([]solver.Tableau, len(p.Grid))
		steps[s][0] = stayAt(p.Grid[0])
		for k := 1; k < len(p.Grid); k++ {
			if steps[s][k], err = method.Tableau(p.Grid[k], p.Grid[k-1]); err != nil {
				return nil, err
			}
		}
	}
	return &plan{Problem: p, conditions: conditions, steps: steps}, nil
}

// stayAt is the step that leaves y where it is, and only evaluates the score at time t.
func stayAt(t float64) solver.Tableau {
	return solver.Tableau{Stages: []solver.Stage{{Time: t, Weights: []float64{1}}}, Weights: []float64{1, 0}}
}

// Validate names the first part of the problem that is missing or out of range.
func (p Problem) Validate() error {
	if err := cmp.Or(p.Score.Validate(), p.Grid.Validate()); err != nil {
		return err
	}
	if len(p.Solvers) == 0 || len(p.Inputs) == 0 {
		return fmt.Errorf("the problem has %d Solvers and %d Inputs: it needs at least one of each", len(p.Solvers), len(p.Inputs))
	}
	if p.Start != nil && len(p.Start) != len(p.Inputs) {
		return fmt.Errorf("the problem has %d Start laws for %d Inputs", len(p.Start), len(p.Inputs))
	}
	for i, start := range p.Start {
		if !(start.Var > 0) || dataset.CheckRow([]float64{start.Mean, start.Var}, 2) != nil {
			return fmt.Errorf("the Start of input %d needs a finite mean and a positive variance, not %+v", i, start)
		}
	}
	return nil
}

// start returns the mean and standard deviation of Y_T at an input.
func (p Problem) start(input int) (mean, sd float64) {
	if p.Start == nil {
		return 0, 1
	}
	return p.Start[input].Mean, math.Sqrt(p.Start[input].Var)
}

func condition(score ou.Score, inputs [][]float64) ([][]float64, error) {
	conditions := make([][]float64, len(inputs))
	for i, x := range inputs {
		var err error
		if conditions[i], err = score.Condition(x); err != nil {
			return nil, fmt.Errorf("input %d: %w", i, err)
		}
		if len(conditions[i]) != len(conditions[0]) || len(conditions[i]) == 0 {
			return nil, fmt.Errorf("the score describes input 0 by %d numbers and input %d by %d: they must be equally many, and at least one "+
				"(a task's Law needs the same number of components at every x)", len(conditions[0]), i, len(conditions[i]))
		}
	}
	return conditions, nil
}

func (p *plan) results() []Result {
	results := make([]Result, len(p.Solvers))
	for s := range results {
		results[s].Solver = p.Solvers[s].Name
	}
	return results
}
