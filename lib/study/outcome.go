package study

import (
	"context"
	"errors"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/varpath/varpath/lib/chain"
	"github.com/varpath/varpath/lib/dataset"
	"github.com/varpath/varpath/lib/mechanism"
	"github.com/varpath/varpath/lib/metric"
)

// Protocol is a way of measuring a run.
type Protocol int

const (
	// Sampled is the paper's protocol: Monte Carlo, with independent noise for the learned and oracle chains.
	// Endpoint figures are on the test set, and paths at the budget's PathInputs evenly spaced inputs.
	Sampled Protocol = iota
	// Exact is quadrature at those evenly spaced inputs. Its scores are expectations under the task's
	// true law, so that neither the samples nor a test set add noise.
	Exact
)

// Outcome is what one run shows under one protocol.
type Outcome struct {
	Task string
	Run  int
	// X holds the inputs of the endpoint figures, and TrueVar σ²(x) at them.
	X, TrueVar []float64
	// Truth holds what the true law scores: only RMSE and CRPS are set.
	Truth   metric.Scores
	Solvers []Findings
	// Baselines is set by Lab.Piece and Lab.Study, under the Sampled protocol.
	Baselines []Model
}

// Findings is one solver's part of an Outcome.
type Findings struct {
	Solver string
	Scores metric.Scores
	// Var is the endpoint variance at each input, and Accounting its error as in Table 10,
	// both in the data's units. Accounting.Learned is the variance MSE.
	Var        []float64
	Accounting mechanism.Accounting
	// Paths summarizes the decomposition over all path inputs, in standardized units, and Regimes by variance.
	Paths   mechanism.Summary
	Regimes []RegimeSummary
	KLProxy float64
	// Panel is set for run 1 under the Sampled protocol.
	Panel *Panel
}

// RegimeSummary is the decomposition over the inputs of one variance regime.
type RegimeSummary struct {
	Name string
	mechanism.Summary
}

// measure returns a run's outcome under a protocol.
func (lab *Lab) measure(ctx context.Context, run Run, protocol Protocol) (Outcome, error) {
	if err := run.Network.Validate(); err != nil {
		return Outcome{}, err
	}
	if len(run.Data.YScale.SD) != 1 {
		return Outcome{}, errors.New("the study's measurements need a scalar response")
	}
	paths, err := lab.Problem(run, run.Task.Inputs(lab.Budget.PathInputs))
	if err != nil {
		return Outcome{}, err
	}
	if protocol == Exact {
		return measureExactly(ctx, run, paths)
	}
	return lab.measureBySampling(ctx, run, paths)
}

func newOutcome(run Run, p chain.Problem) Outcome {
	o := Outcome{Task: run.Task.Name, Run: run.Number, X: dataset.Column(p.Inputs, 0), TrueVar: run.Task.Vars(p.Inputs)}
	for _, s := range p.Solvers {
		o.Solvers = append(o.Solvers, Findings{Solver: s.Name})
	}
	return o
}

func (lab *Lab) measureBySampling(ctx context.Context, run Run, paths chain.Problem) (Outcome, error) {
	b := lab.Budget
	scale, truth, targets := run.Data.YScale, run.Task.Score(run.Data.YScale), dataset.Column(run.Data.Test.Y, 0)
	test := paths
	test.Inputs = run.Data.Test.X
	noise := chain.Sampling{Samples: b.Samples, Seed: uint64(run.Number)}
	samples, learnedVars, err := b.repeat(ctx, test, noise)
	if err != nil {
		return Outcome{}, err
	}
	// Every recipe's run with this number has the same oracle chain.
	ideal, idealSeed := test.With(truth), noise.Independent().Seed
	oracleVars, err := remember(ctx, lab.local(), "oracle variances", []any{ideal, idealSeed, b.Samples, b.Repetitions},
		func() ([][]float64, error) { return lab.EndpointVars(ctx, ideal, idealSeed) })
	if err != nil {
		return Outcome{}, err
	}
	noise.FirstInput = len(test.Inputs)
	learned, err := chain.MonteCarlo(ctx, paths, noise)
	if err != nil {
		return Outcome{}, err
	}
	exact, err := chain.MonteCarlo(ctx, paths.With(truth), noise.Independent())
	if err != nil {
		return Outcome{}, err
	}
	o := newOutcome(run, test)
	var failures [5]error
	o.Truth.RMSE, failures[0] = metric.MeanRMSE(run.Task.Means(test.Inputs), targets)
	for i, x := range o.X {
		o.Truth.CRPS += crps(run.Task.Law(x), targets[i]) / float64(len(o.X))
	}
	for s := 0; s < len(o.Solvers) && errors.Join(failures[:]...) == nil; s++ {
		f := &o.Solvers[s]
		for i := range samples[s] {
			samples[s][i] = scale.Restore(samples[s][i])
		}
		f.Scores, failures[1] = metric.Score(samples[s], targets)
		f.Var = scale.RestoreVar(learnedVars[s])
		f.Accounting, failures[2] = mechanism.Account(f.Var, scale.RestoreVar(oracleVars[s]), o.TrueVar)
		failures[3] = f.decompose(learned[s].Paths, exact[s].Paths, run.Task.Vars(paths.Inputs))
		if run.Number == 1 {
			f.Panel, failures[4] = newPanel(o.X, samples[s], targets)
		}
	}
	return o, errors.Join(failures[:]...)
}

func measureExactly(ctx context.Context, run Run, p chain.Problem) (Outcome, error) {
	scale := run.Data.YScale
	learned, err := chain.Exact(ctx, p, chain.Quadrature{Final: true})
	if err != nil {
		return Outcome{}, err
	}
	exact, err := chain.Exact(ctx, p.With(run.Task.Score(scale)), chain.Quadrature{})
	if err != nil {
		return Outcome{}, err
	}
	o := newOutcome(run, p)
	o.Truth.RMSE = math.Sqrt(floats.Sum(o.TrueVar) / float64(len(o.X)))
	for _, x := range o.X {
		o.Truth.CRPS += meanDistance(run.Task.Law(x), run.Task.Law(x)) / 2 / float64(len(o.X))
	}
	for s := range o.Solvers {
		f := &o.Solvers[s]
		f.Scores, f.Var = expectedScores(run, o.X, learned[s]), scale.RestoreVar(learned[s].Vars())
		if f.Accounting, err = mechanism.Account(f.Var, scale.RestoreVar(exact[s].Vars()), o.TrueVar); err != nil {
			return Outcome{}, err
		}
		if err := f.decompose(learned[s].Paths, exact[s].Paths, o.TrueVar); err != nil {
			return Outcome{}, err
		}
	}
	return o, nil
}

func (f *Findings) decompose(learned, oracle []mechanism.Path, trueVar []float64) error {
	all, err := mechanism.DecomposeAll(learned, oracle)
	if err != nil {
		return err
	}
	if f.Paths, err = mechanism.Summarize(all); err != nil {
		return err
	}
	regimes, err := mechanism.Regimes(trueVar)
	if err != nil {
		return err
	}
	for _, regime := range regimes {
		summary, err := regime.Summarize(all)
		if err != nil {
			return err
		}
		// Only the totals of a regime are reported, and its paths would triple the stored size.
		summary.Time, summary.Gap, summary.Contribution = nil, nil, mechanism.Parts{}
		f.Regimes = append(f.Regimes, RegimeSummary{regime.Name, summary})
	}
	f.KLProxy, err = mechanism.KLProxy(learned, oracle)
	return err
}
