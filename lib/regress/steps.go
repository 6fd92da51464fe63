package regress

import (
	"context"
	"fmt"
	"math"

	"github.com/varpath/varpath/internal/learner"
	"github.com/varpath/varpath/internal/pipeline"
	"github.com/varpath/varpath/lib/progress"
	"github.com/varpath/varpath/lib/solver"
)

const (
	// Steps are enough when no quantile's probability is off by more than closeEnough, against referenceSteps of PF-ODE.
	closeEnough, referenceSteps = 0.015, 64
	stepRows                    = 4
)

// checkSteps warns if fewer steps than the default were asked for, and a few rows show that they are too few.
func (m *Model) checkSteps(ctx context.Context, rows pipeline.Rows, solving Solving) error {
	step, err := solving.solver().Tableau(2, 1)
	if err != nil || solving.Steps < 1 || solving.Steps*len(step.Stages) >= defaultEvaluations {
		return nil // predicting names what is wrong with the solver or the steps
	}
	rows = rows.Select(learner.EveryFew(len(rows.X), stepRows))
	lawsOf := func(s Solving) (laws []pipeline.Law, err error) {
		err = m.parts.Predict(progress.With(ctx, nil), rows, pipeline.Solving{Problem: s.problem}, func(p pipeline.Prediction) error {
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
	if first := miss(solving.Steps); first > closeEnough && ctx.Err() == nil {
		enough := 2 * solving.Steps
		for enough < 4*referenceSteps && miss(enough) > closeEnough {
			enough *= 2
		}
		progress.Notify(ctx, fmt.Sprintf(
			"Warning: %d steps of %s are too few: they put probabilities off by up to %.2f. %d steps are enough.",
			solving.Steps, solving.solver().Name, first, enough))
	}
	return ctx.Err()
}
