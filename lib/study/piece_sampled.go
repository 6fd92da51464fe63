package study

import (
	"cmp"
	"context"

	"github.com/varpath/varpath/lib/chain"
	"github.com/varpath/varpath/lib/dataset"
	"github.com/varpath/varpath/lib/mechanism"
	"github.com/varpath/varpath/lib/metric"
)

type sampledSettings struct {
	Chains Chains
	Draws  draws
	// Control, if it is set, stands in for the network.
	Control Control
}

var sampledPiece = Experiment[sampledSettings, Outcome]{"sampled piece", 1, measureBySampling}

// measureBySampling is the paper's protocol: endpoints on the test set, and paths at evenly spaced inputs.
func measureBySampling(ctx context.Context, s sampledSettings, run Run) (Outcome, error) {
	paths, idealPaths := s.Chains.problems(run)
	if s.Control != "" {
		paths.Score = s.Control.spoil(idealPaths.Score)
	}
	test := paths
	test.Inputs = run.Data.Test.X
	samples, learnedVars, err := s.Draws.repeat(ctx, test, run.Seed)
	if err != nil {
		return Outcome{}, err
	}
	noise := chain.Sampling{Samples: s.Draws.Samples, Seed: run.Seed, FirstInput: len(test.Inputs)}
	oracleVars, err := s.Draws.sharedVars(ctx, test.With(idealPaths.Score), noise.Independent().Seed)
	if err != nil {
		return Outcome{}, err
	}
	learned, learnedErr := chain.MonteCarlo(ctx, paths, noise)
	ideal, idealErr := chain.MonteCarlo(ctx, idealPaths, noise.Independent())
	o, err := sampledOutcome(run, test, s.Draws)
	if err := cmp.Or(learnedErr, idealErr, err); err != nil {
		return Outcome{}, err
	}
	scale, targets := run.Data.YScale, dataset.Column(run.Data.Test.Y, 0)
	for n := range o.Solvers {
		f := &o.Solvers[n]
		for i := range samples[n] {
			samples[n][i] = scale.Restore(samples[n][i])
		}
		var scoreErr, accountErr, panelErr error
		f.Var = scale.RestoreVar(learnedVars[n])
		f.Scores, scoreErr = metric.Score(samples[n], targets)
		f.Accounting, accountErr = mechanism.Account(f.Var, scale.RestoreVar(oracleVars[n]), o.TrueVar)
		if run.Number == 1 && s.Control == "" {
			f.Panel, panelErr = newPanel(o.X, samples[n], targets)
		}
		f.HighRatio, err = highRatio(f.Var, o.TrueVar)
		pathErr := f.decompose(learned[n].Paths, ideal[n].Paths, run.Task.Vars(paths.Inputs))
		if err := cmp.Or(scoreErr, accountErr, panelErr, err, pathErr); err != nil {
			return Outcome{}, err
		}
	}
	if s.Control != "" {
		o.keepTotals()
	}
	return o, nil
}

// sampledOutcome returns an outcome with what the true law scores.
func sampledOutcome(run Run, test chain.Problem, d draws) (o Outcome, _ error) {
	o = newOutcome(run, test)
	targets := dataset.Column(run.Data.Test.Y, 0)
	for i, x := range o.X {
		o.Truth.CRPS += crps(run.Task.Law(x), targets[i]) / float64(len(o.X))
	}
	var rmseErr, floorErr error
	o.Truth.RMSE, rmseErr = metric.MeanRMSE(run.Task.Means(test.Inputs), targets)
	o.Floor, floorErr = mechanism.MonteCarloFloor(o.TrueVar, d.Repetitions, d.Samples)
	return o, cmp.Or(rmseErr, floorErr)
}

// sharedVars stores the oracle's variances, which every recipe's run with the same seed has in common.
func (d draws) sharedVars(ctx context.Context, p chain.Problem, seed uint64) ([][]float64, error) {
	lab := shared(ctx)
	return remember(ctx, lab, lab.local(), "oracle variances", []any{p, seed, d}, func() ([][]float64, error) {
		_, variances, err := d.repeat(ctx, p, seed)
		return variances, err
	})
}
