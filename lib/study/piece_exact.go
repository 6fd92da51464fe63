package study

import (
	"cmp"
	"context"
	"math"

	"gonum.org/v1/gonum/stat"

	"github.com/varpath/varpath/internal/measure"
	"github.com/varpath/varpath/lib/chain"
	"github.com/varpath/varpath/lib/mechanism"
)

var exactPiece = Experiment[Chains, Outcome]{Name: "exact piece", Version: 2, Measure: measureExactly}

// measureExactly is quadrature at evenly spaced inputs, with expectations in place of a test set.
func measureExactly(ctx context.Context, chains Chains, run Run) (Outcome, error) {
	p, ideal := chains.problems(run)
	learned, oracle, err := exact(ctx, p, ideal, chain.Quadrature{Final: true})
	if err != nil {
		return Outcome{}, err
	}
	o, scale := newOutcome(run, p), run.Data.YScale
	o.Truth.RMSE = math.Sqrt(stat.Mean(o.TrueVar, nil))
	for _, x := range o.X {
		o.Truth.CRPS += measure.MeanDistance(run.Task.Law(x), run.Task.Law(x)) / 2 / float64(len(o.X))
	}
	for s := range o.Solvers {
		f := &o.Solvers[s]
		var accountErr, ratioErr error
		f.Scores, f.Var = run.truth().Predicted(p.Inputs, learned[s]).Scores(), scale.RestoreVar(learned[s].Vars())
		f.Accounting, accountErr = mechanism.Account(f.Var, scale.RestoreVar(oracle[s].Vars()), o.TrueVar)
		f.OuterShare = measure.OuterShare(learned[s])
		f.HighRatio, ratioErr = highRatio(f.Var, o.TrueVar)
		if err := cmp.Or(accountErr, ratioErr, f.decompose(learned[s].Paths, oracle[s].Paths, o.TrueVar)); err != nil {
			return Outcome{}, err
		}
	}
	return o, nil
}
