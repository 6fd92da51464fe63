package study

import (
	"context"
	"errors"
	"fmt"

	"gonum.org/v1/gonum/floats"

	"github.com/varpath/varpath/lib/chain"
	"github.com/varpath/varpath/lib/oracle"
	"github.com/varpath/varpath/lib/ou"
	"github.com/varpath/varpath/lib/process"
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
	chains, err := lab.sideChains(recipe)
	if err != nil {
		return nil, err
	}
	if len(solvers) == 0 {
		return nil, errors.New("there are no solvers to compare")
	}
	// With fewer evaluations, ExpInt leaves the score's table.
	s := costSettings{Solvers: solvers, Inputs: chains.Inputs, MinEvaluations: 16, MaxEvaluations: max(16, 4*chains.Grid.Steps())}
	for steps := 1; steps <= s.MaxEvaluations; steps *= 2 {
		grid, err := lab.Budget.scheduleOf(recipe).Grid(steps)
		if err != nil {
			return nil, err
		}
		s.Grids = append(s.Grids, grid)
	}
	return costs.On(ctx, lab, Subject{task, number, recipe}, s)
}

// CostsOn is Costs for a process's own samplers, grids and start, up to twice the budget's steps. The grids end at
// the budget's δ, below which no network is trained. With the zero Recipe the score is the oracle's.
func (lab *Lab) CostsOn(ctx context.Context, task oracle.Task, number int, recipe scorenet.Recipe, on process.Process) ([]Cost, error) {
	if lab == nil {
		return nil, errNoLab
	}
	b := lab.Budget
	grid, err := b.Grid()
	if err != nil {
		return nil, err
	}
	s := costSettings{Solvers: b.Solvers, Inputs: b.sideInputs(), MinEvaluations: 16, MaxEvaluations: max(16, 2*grid.Steps())}
	if len(s.Solvers) == 0 {
		s.Solvers = []solver.Solver{solver.Euler(on), solver.Heun(on), solver.Midpoint(on), solver.LMS(on), solver.DPMPP2M, solver.UniPC,
			solver.EulerAncestral(on), solver.DPMPP2MSDE, solver.Churn(on, 4), solver.DPM2}
	}
	to, _, err := on.FromOU(grid[0])
	for steps := 8; steps <= s.MaxEvaluations && err == nil; steps *= 2 {
		var p chain.Problem
		p, err = chain.Problem{Inputs: task.Inputs(s.Inputs)}.On(on, process.Schedule{To: to}, steps)
		s.Grids, s.Start = append(s.Grids, p.Grid), p.Start
	}
	if err := errors.Join(err, checkScalar(task)); err != nil {
		return nil, err
	}
	return costs.On(ctx, lab, Subject{task, number, recipe}, s)
}

type costSettings struct {
	Start                                  []chain.Normal
	Solvers                                []solver.Solver
	Grids                                  []ou.Grid
	Inputs, MinEvaluations, MaxEvaluations int
}

var costs = Experiment[costSettings, []Cost]{"costs", 1, func(ctx context.Context, s costSettings, run Run) (costs []Cost, _ error) {
	for _, grid := range s.Grids {
		p := chain.Problem{Score: run.Task.Score(run.Data.YScale), Grid: grid, Inputs: run.Task.Inputs(s.Inputs), Start: s.Start}
		if run.Network != nil {
			p.Score = run.Network.Score()
		}
		var evaluations []int
		for _, method := range s.Solvers {
			step, err := method.Tableau(grid[1], grid[0])
			if err != nil {
				return nil, err
			}
			if n := grid.Steps() * len(step.Stages); s.MinEvaluations <= n && n <= s.MaxEvaluations {
				p.Solvers, evaluations = append(p.Solvers, method), append(evaluations, n)
			}
		}
		if len(p.Solvers) == 0 {
			continue
		}
		results, err := chain.Exact(ctx, p, chain.Quadrature{})
		if err != nil {
			return nil, fmt.Errorf("with %d steps: %w", grid.Steps(), err)
		}
		for n, result := range results {
			costs = append(costs, Cost{result.Solver, grid.Steps(), evaluations[n], meanAbs(run.relativeErrors(p.Inputs, result.Vars()))})
		}
	}
	return costs, nil
}}

func meanAbs(values []float64) float64 { return floats.Norm(values, 1) / float64(len(values)) }
