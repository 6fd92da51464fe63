package pipeline

import (
	"cmp"
	"context"
	"fmt"
	"math"

	"github.com/varpath/varpath/internal/learner"
	"github.com/varpath/varpath/lib/chain"
	"github.com/varpath/varpath/lib/ou"
	"github.com/varpath/varpath/lib/progress"
	"github.com/varpath/varpath/lib/scorenet"
	"github.com/varpath/varpath/lib/solver"
)

// Limits on a prediction.
const MaxSamples, MaxSteps = 100_000, 2_000

// defaultEvaluations is the number of times that a solver asks for the score, unless its steps are set.
const defaultEvaluations = 64

// Solving is regress.Solving.
type Solving struct {
	Solver  solver.Solver
	Steps   int
	Samples int
	Seed    uint64
}

func (s Solving) solver() solver.Solver {
	if s.Solver.Step == nil && s.Solver.Multistep == nil && s.Solver.Name == "" {
		return solver.PFODE
	}
	return s.Solver
}

func (s Solving) problem(network *scorenet.Network, conditions [][]float64) (chain.Problem, error) {
	if s.Samples < 0 || s.Samples > MaxSamples {
		return chain.Problem{}, fmt.Errorf("the number of samples, %d, must be from 0 to %d", s.Samples, MaxSamples)
	}
	if s.Steps < 0 || s.Steps > MaxSteps {
		return chain.Problem{}, fmt.Errorf("the number of steps, %d, must be from 1 to %d", s.Steps, MaxSteps)
	}
	method := s.solver()
	step, err := method.Tableau(2, 1)
	if err != nil {
		return chain.Problem{}, err
	}
	grid, err := ou.Schedule{}.Grid(cmp.Or(s.Steps, defaultEvaluations/max(1, len(step.Stages))))
	return chain.Problem{Score: network.Score(), Solvers: []solver.Solver{method}, Grid: grid, Inputs: conditions}, err
}

const (
	// Steps are enough when no quantile's probability is off by more than closeEnough, against referenceSteps of PF-ODE.
	closeEnough, referenceSteps = 0.015, 64
	// So many rows are tried, with the steps doubled until they reach mostTried.
	stepRows, mostTried = 4, 256
)

// checkSteps warns if fewer steps than the default were asked for, and a few rows show that they are too few.
func (m *Model) checkSteps(ctx context.Context, rows Rows, solving Solving) error {
	step, err := solving.solver().Tableau(2, 1)
	if err != nil || solving.Steps < 1 || solving.Steps*len(step.Stages) >= defaultEvaluations {
		return nil // predicting names what is wrong with the solver or the steps
	}
	rows = rows.Select(learner.EveryFew(len(rows.X), stepRows))
	lawsOf := func(s Solving) (laws []Law, err error) {
		err = m.predict(progress.With(ctx, nil), rows, s, func(p Prediction) error {
			laws = append(laws, p.Laws...)
			return nil
		})
		return laws, err
	}
	reference, err := lawsOf(Solving{Solver: solver.PFODE, Steps: referenceSteps})
	if err != nil {
		return err
	}
	miss := func(steps int) (worst float64) {
		laws, err := lawsOf(Solving{Solver: solving.Solver, Steps: steps})
		if err != nil {
			return 1
		}
		for n, law := range laws {
			for p := 0.025; p < 1; p += 0.05 {
				y := reference[n].Quantile(p)
				worst = max(worst, math.Abs(law.CDF(y)-reference[n].CDF(y)))
			}
		}
		return worst
	}
	first := miss(solving.Steps)
	if first <= closeEnough || ctx.Err() != nil {
		return ctx.Err()
	}
	var advice string
	for steps := 2 * solving.Steps; ; steps *= 2 {
		if miss(steps) <= closeEnough {
			advice = fmt.Sprintf("%d steps are enough on those rows.", steps)
			break
		}
		if steps >= mostTried {
			advice = fmt.Sprintf("Even %d steps are too few, so use another solver.", steps)
			break
		}
	}
	if ctx.Err() == nil {
		progress.Notify(ctx, fmt.Sprintf(
			"Warning: %d steps of %s are too few: on the %d rows tried they put probabilities off by up to %.2f. %s",
			solving.Steps, solving.solver().Name, len(rows.X), first, advice))
	}
	return ctx.Err()
}
