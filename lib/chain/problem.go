// Package chain runs reverse solvers on a score.
//
// [Algorithm1] and [Algorithm2] are the paper's, as plain loops: read them first. [Sample] and [MonteCarlo] do the
// same for many inputs and solvers at once, on XLA. [Exact] returns the moment paths by quadrature, free of
// sampling noise. [Attribute] says what made a solver's gap to the oracle, and [Diagnose] judges its variances without one.
//
// Responses, and so all results, are in standardized units.
package chain

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/varpath/varpath/internal/walk"
	"github.com/varpath/varpath/lib/dataset"
	"github.com/varpath/varpath/lib/ou"
	"github.com/varpath/varpath/lib/process"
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

// On returns the problem as a process's users pose it: on a schedule's grid, and from their start.
// Results stay in OU coordinates: the factor c of [process.Process.ToOU] turns them into the process's own.
func (p Problem) On(on process.Process, schedule process.Schedule, steps int) (_ Problem, err error) {
	if p.Grid, err = on.Grid(schedule, steps); err != nil {
		return Problem{}, err
	}
	variance, err := on.StartVar(p.Grid[steps])
	p.Start = slices.Repeat([]Normal{{Var: variance}}, len(p.Inputs))
	return p, err
}

// oneStep refuses solvers to which the paper's formulas do not apply.
func (p Problem) oneStep(what string) error {
	for _, s := range p.Solvers {
		if s.Multistep != nil || s.Raise != nil {
			return fmt.Errorf("%s needs a step that depends on y alone, and %s uses earlier steps or raises the noise first", what, s.Name)
		}
	}
	return nil
}

// maxValues bounds the size of a result: 2 GiB of float64.
const maxValues = 1 << 28

// plan checks a problem whose result will hold perChain values for each solver and input.
func (p Problem) plan(perChain int) (*walk.Plan, error) {
	if err := p.Validate(); err != nil {
		return nil, err
	}
	if err := p.checkSize(perChain); err != nil {
		return nil, err
	}
	plan, err := walk.NewPlan(p.Score, p.Inputs, p.Solvers, p.Grid)
	if err != nil {
		return nil, err
	}
	plan.Start = p.start
	plan.Regression = p.Regression
	return plan, nil
}

func (p Problem) checkSize(perChain int) error {
	if size := float64(perChain) * float64(len(p.Solvers)) * float64(len(p.Inputs)); size > maxValues {
		return fmt.Errorf("the result would hold %.3g numbers, and the limit is %d: run fewer inputs at a time", size, maxValues)
	}
	return nil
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
