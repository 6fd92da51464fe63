package study

import (
	"context"
	"errors"
	"fmt"

	"gonum.org/v1/gonum/floats"

	"github.com/varpath/varpath/lib/chain"
	"github.com/varpath/varpath/lib/oracle"
	"github.com/varpath/varpath/lib/ou"
	"github.com/varpath/varpath/lib/scorenet"
	"github.com/varpath/varpath/lib/solver"
)

// Cost is the variance error that a solver leaves for a number of network evaluations.
type Cost struct {
	Solver string
	// Evaluations is Steps times the solver's evaluations a step.
	Steps, Evaluations int
	// Error is the mean of |v/σ² − 1| over evenly spaced inputs, by quadrature.
	Error float64
}

// Costs runs solvers on one network with 16, 32, … evaluations, up to four for each step of the budget's grid.
func (lab *Lab) Costs(ctx context.Context, task oracle.Task, number int, recipe scorenet.Recipe, solvers []solver.Solver) ([]Cost, error) {
	const fewest = 16 // with 8 steps, ExpInt leaves the score's table
	grid, err := lab.Budget.Grid()
	if err != nil {
		return nil, err
	}
	if len(solvers) == 0 {
		return nil, errors.New("there are no solvers to compare")
	}
	most, inputs := 4*grid.Steps(), task.Inputs(lab.Budget.sideInputs())
	return examine(ctx, lab, "costs", subject{task, number, recipe}, []any{solvers, inputs, fewest, most}, func(run Run) (costs []Cost, err error) {
		for steps := 1; steps <= most; steps *= 2 {
			p := chain.Problem{Score: run.Network.Score(), Inputs: inputs}
			if p.Grid, err = (ou.Schedule{Delta: recipe.Delta, Horizon: recipe.Horizon}).Grid(steps); err != nil {
				return nil, err
			}
			var evaluations []int
			for _, s := range solvers {
				step, err := s.Tableau(p.Grid[1], p.Grid[0])
				if err != nil {
					return nil, err
				}
				if n := steps * len(step.Stages); fewest <= n && n <= most {
					p.Solvers, evaluations = append(p.Solvers, s), append(evaluations, n)
				}
			}
			if len(p.Solvers) == 0 {
				continue
			}
			results, err := chain.Exact(ctx, p, chain.Quadrature{})
			if err != nil {
				return nil, fmt.Errorf("with %d steps: %w", steps, err)
			}
			for s, result := range results {
				costs = append(costs, Cost{result.Solver, steps, evaluations[s], meanAbs(run.relativeErrors(inputs, result.Vars()))})
			}
		}
		return costs, nil
	})
}

func meanAbs(values []float64) float64 { return floats.Norm(values, 1) / float64(len(values)) }
