package study

import (
	"cmp"
	"context"

	"github.com/varpath/varpath/internal/measure"
	"github.com/varpath/varpath/lib/chain"
	"github.com/varpath/varpath/lib/dataset"
	"github.com/varpath/varpath/lib/mechanism"
	"github.com/varpath/varpath/lib/metric"
)

type sampledSettings struct {
	Chains Chains
	Draws  measure.Draws
	// Control, if it is set, stands in for the network.
	Control Control
}

var sampledPiece = Experiment[sampledSettings, Outcome]{Name: "sampled piece", Version: 2, Measure: measureBySampling}

// measureBySampling is the paper's protocol: endpoints on the test set, and paths at evenly spaced inputs.
func measureBySampling(ctx context.Context, s sampledSettings, run Run) (Outcome, error) {
	o, err := measureEndpoint(ctx, s, run)
	if err != nil {
		return Outcome{}, err
	}
	paths, idealPaths := s.problems(run)
	ideal := idealPaths
	ideal.Inputs = run.Data.Test.X
	noise := chain.Sampling{Samples: s.Draws.Samples, Seed: run.Seed, FirstInput: len(ideal.Inputs)}
	// The run's network and its controls are all held against the same oracle chains, so those are stored.
	lab := shared(ctx)
	oracleVars, err := remember(ctx, lab, lab.local(), "oracle variances", []any{ideal, s.Draws, noise}, func() ([][]float64, error) {
		_, variances, err := repeat(ctx, s.Draws, run, ideal, noise.Independent().Seed)
		return variances, err
	})
	if err != nil {
		return Outcome{}, err
	}
	learned, learnedErr := chain.MonteCarlo(ctx, paths, noise)
	oracle, oracleErr := lab.MonteCarlo(ctx, idealPaths, noise.Independent())
	if err := cmp.Or(learnedErr, oracleErr); err != nil {
		return Outcome{}, err
	}
	for n := range o.Solvers {
		f := &o.Solvers[n]
		f.Accounting, err = mechanism.Account(f.Var, run.Data.YScale.RestoreVar(oracleVars[n]), o.TrueVar)
		if err := cmp.Or(err, f.decompose(learned[n].Paths, oracle[n].Paths, run.Task.Vars(paths.Inputs))); err != nil {
			return Outcome{}, err
		}
	}
	if s.Control != "" {
		o.keepTotals()
	}
	return o, nil
}

func (s sampledSettings) problems(run Run) (learned, oracle chain.Problem) {
	learned, oracle = s.Chains.problems(run)
	if s.Control != "" {
		learned.Score = s.Control.spoil(oracle.Score)
	}
	return learned, oracle
}

// measureEndpoint is the part of the protocol that needs neither the oracle nor whole paths.
func measureEndpoint(ctx context.Context, s sampledSettings, run Run) (Outcome, error) {
	test, _ := s.problems(run)
	test.Inputs = run.Data.Test.X
	lab, scale, targets := shared(ctx), run.Data.YScale, dataset.Column(run.Data.Test.Y, 0)
	o, err := sampledOutcome(run, test, s.Draws)
	if err != nil {
		return Outcome{}, err
	}
	panels := run.Number == 1 && s.Control == ""
	o.Solvers, err = remember(ctx, lab, lab.local(), "endpoint", []any{test, run.Seed, s.Draws, scale, targets, o.TrueVar, panels},
		func() ([]Findings, error) {
			samples, variances, err := repeat(ctx, s.Draws, run, test, run.Seed)
			for n := 0; n < len(samples) && err == nil; n++ {
				f := &o.Solvers[n]
				for i := range samples[n] {
					samples[n][i] = scale.Restore(samples[n][i])
				}
				var scoreErr, panelErr error
				f.Var = scale.RestoreVar(variances[n])
				f.Scores, scoreErr = metric.Score(samples[n], targets)
				if panels {
					f.Panel, panelErr = measure.NewPanel(o.X, samples[n], targets)
				}
				f.HighRatio, err = highRatio(f.Var, o.TrueVar)
				err = cmp.Or(scoreErr, panelErr, err)
			}
			return o.Solvers, err
		})
	return o, err
}

// sampledOutcome returns an outcome with what the true law scores.
func sampledOutcome(run Run, test chain.Problem, d measure.Draws) (o Outcome, _ error) {
	o = newOutcome(run, test)
	targets := dataset.Column(run.Data.Test.Y, 0)
	for i, x := range o.X {
		o.Truth.CRPS += measure.CRPS(run.Task.Law(x), targets[i]) / float64(len(o.X))
	}
	var rmseErr, floorErr error
	o.Truth.RMSE, rmseErr = metric.MeanRMSE(run.Task.Means(test.Inputs), targets)
	o.Floor, floorErr = mechanism.MonteCarloFloor(o.TrueVar, d.Repetitions, d.Samples)
	return o, cmp.Or(rmseErr, floorErr)
}

// repeat draws the protocol's final samples. Their laws are stored, because all runs on the same data share those of a known score.
func repeat(ctx context.Context, d measure.Draws, run Run, p chain.Problem, seed uint64) ([][][]float64, [][]float64, error) {
	lab := shared(ctx)
	truth := []any{run.Task.Means(p.Inputs), run.Task.Vars(p.Inputs)}
	laws, err := remember(ctx, lab, lab.local(), "final laws", []any{p, truth, d.Total()},
		func() (measure.FinalLaws, error) { return run.truth().FinalLaws(ctx, p, d.Total()) })
	if err != nil {
		return nil, nil, err
	}
	return d.Repeat(ctx, p, laws, seed)
}

// EndpointVars returns, for each solver and input, the standardized variance at t_0 by the paper's protocol
// (D.5): the mean of Repetitions estimates from Samples samples each. It stores nothing.
func (lab *Lab) EndpointVars(ctx context.Context, p chain.Problem, seed uint64) ([][]float64, error) {
	if lab == nil {
		return nil, errNoLab
	}
	_, variances, err := lab.Budget.draws().Repeat(ctx, p, measure.FinalLaws{}, seed)
	return variances, err
}
