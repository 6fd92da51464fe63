package measure

import (
	"context"
	"errors"
	"math"

	"gonum.org/v1/gonum/stat"

	"github.com/varpath/varpath/lib/chain"
	"github.com/varpath/varpath/lib/dataset"
	"github.com/varpath/varpath/lib/mechanism"
	"github.com/varpath/varpath/lib/metric"
	"github.com/varpath/varpath/lib/oracle"
	"github.com/varpath/varpath/lib/ou"
	"github.com/varpath/varpath/lib/scorenet"
)

// Audition is what Tables 1 and 10 would report for one network, on average over test sets and samples.
// It is quadrature with the protocol's noise added in closed form, as for Gaussian samples,
// so that readings compare without that luck.
type Audition struct {
	// RMSE, QICE and VarMSE hold EM's entry, and then PF-ODE's.
	RMSE, QICE, VarMSE [2]float64
	// PrintedLoss is the validation loss with times even in t, and LogNoiseLoss with times even in log ϑ.
	PrintedLoss, LogNoiseLoss float64
	// Refusal says why quadrature refused the network, if it did. Only the losses are then set.
	Refusal string
}

// Audit judges a network and a problem on it. Both losses are weighted by one γ, whatever the network was trained with.
func (t Truth) Audit(ctx context.Context, network scorenet.Network, data dataset.Splits, p chain.Problem, draws Draws,
	gamma float64) (a Audition, _ error) {
	if err := a.losses(ctx, network, data.Validation, gamma); err != nil {
		return Audition{}, err
	}
	err := a.foretell(ctx, t, p, draws, data.Test.Len())
	return a, err
}

func (a *Audition) losses(ctx context.Context, network scorenet.Network, validation dataset.Set, gamma float64) error {
	network.Recipe.Objective.Weight = scorenet.ScoreWeight(gamma)
	network.Recipe.Horizon = ou.DefaultHorizon

	var printedErr, logNoiseErr error
	network.Recipe.Objective.Times = scorenet.EvenInTime
	a.PrintedLoss, printedErr = network.Loss(ctx, validation)
	network.Recipe.Objective.Times = scorenet.EvenInLogNoise
	a.LogNoiseLoss, logNoiseErr = network.Loss(ctx, validation)
	return errors.Join(printedErr, logNoiseErr)
}

// foretell sets the entries of a problem's two solvers, for a protocol and a test set of some size.
func (a *Audition) foretell(ctx context.Context, truth Truth, p chain.Problem, draws Draws, tests int) error {
	results, err := chain.Exact(ctx, p, chain.Quadrature{Final: true})
	if err != nil {
		a.Refusal = err.Error()
		return ctx.Err()
	}
	samples := float64(draws.Samples)
	for n, result := range results {
		variances := truth.Scale.RestoreVar(result.Vars())
		law := truth.Predicted(p.Inputs, result)
		a.RMSE[n] = math.Hypot(law.Scores().RMSE, math.Sqrt(stat.Mean(variances, nil)/samples))
		for _, level := range metric.Levels() {
			// The quantiles of M samples lie a little inside the law's, and a test set counts with binomial noise.
			covered := law.coverage(level * (samples - 1) / (samples + 1))
			count := oracle.Normal(covered, math.Sqrt(max(covered*(1-covered), 1e-12)/float64(tests)))
			a.QICE[n] += MeanDistance(count, point(level)) / float64(len(metric.Levels()))
		}
		mse, mseErr := metric.VarianceMSE(variances, truth.Task.Vars(p.Inputs))
		floor, floorErr := mechanism.MonteCarloFloor(variances, draws.Repetitions, draws.Samples)
		if err := errors.Join(mseErr, floorErr); err != nil {
			return err
		}
		a.VarMSE[n] = mse + floor
	}
	return nil
}
