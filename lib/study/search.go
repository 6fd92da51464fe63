package study

import (
	"cmp"
	"context"
	"errors"
	"math"
	"path/filepath"

	"gonum.org/v1/gonum/stat"

	"github.com/varpath/varpath/lib/chain"
	"github.com/varpath/varpath/lib/mechanism"
	"github.com/varpath/varpath/lib/metric"
	"github.com/varpath/varpath/lib/oracle"
	"github.com/varpath/varpath/lib/ou"
	"github.com/varpath/varpath/lib/scorenet"
	"github.com/varpath/varpath/lib/solver"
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

// Audition measures one run of a task under a reading, with seeds that the study does not use.
//
// It is a record of how the reading was chosen, so it takes from the lab's budget only whether that is the
// smoke budget. Its networks are not shipped.
func (lab *Lab) Audition(ctx context.Context, reading Reading, task oracle.Task, number int) (Audition, error) {
	if lab == nil {
		return Audition{}, errNoLab
	}
	b := Standard()
	if lab.Budget.Name == Smoke().Name {
		b = Smoke()
	}
	b = b.Under(reading)
	b.Seed, b.Solvers, b.PathInputs = 1, []solver.Solver{solver.EM, solver.PFODE}, min(b.PathInputs, 48)
	chains, err := b.Chains()
	if err := cmp.Or(err, checkScalar(task)); err != nil {
		return Audition{}, err
	}
	return audition.On(ctx, lab.apart(b), b.Subject(task, number), auditionSettings{chains, b.draws(), scorenet.Paper().Gamma})
}

// apart returns a lab for results whose networks are not shipped. They lie in a store of their own, because the others can be
// remade from the shipped networks and these cannot.
func (lab *Lab) apart(b Budget) *Lab {
	apart := &Lab{Budget: b, store: lab.store, localNetworks: true}
	for _, dir := range []*string{&apart.store.Dir, &apart.store.Shipped, &apart.store.Export} {
		if *dir != "" {
			*dir = filepath.Join(*dir, "search")
		}
	}
	return apart
}

type auditionSettings struct {
	Chains Chains
	Draws  draws
	// Gamma weights both losses, whatever the network was trained with.
	Gamma float64
}

var audition = Experiment[auditionSettings, Audition]{"audition", 1, measureAudition}

func measureAudition(ctx context.Context, s auditionSettings, run Run) (a Audition, err error) {
	judged := *run.Network
	judged.Recipe.Gamma, judged.Recipe.Horizon = s.Gamma, ou.DefaultHorizon
	for law, loss := range map[scorenet.TimeLaw]*float64{scorenet.EvenInTime: &a.PrintedLoss, scorenet.EvenInLogNoise: &a.LogNoiseLoss} {
		judged.Recipe.TimeLaw = law
		if *loss, err = judged.Loss(ctx, run.Data.Validation); err != nil {
			return Audition{}, err
		}
	}
	p := s.Chains.Problem(run, run.Network.Score())
	results, err := chain.Exact(ctx, p, chain.Quadrature{Final: true})
	if err != nil {
		a.Refusal = err.Error()
		return a, ctx.Err()
	}
	samples, tests := float64(s.Draws.Samples), float64(run.Data.Test.Len())
	for n, result := range results {
		v, law := run.Data.YScale.RestoreVar(result.Vars()), predicted(run, p.Inputs, result)
		a.RMSE[n] = math.Hypot(law.scores().RMSE, math.Sqrt(stat.Mean(v, nil)/samples))
		for _, level := range metric.Levels() {
			// The quantiles of M samples lie a little inside the law's, and a test set counts with binomial noise.
			covered := law.coverage(level * (samples - 1) / (samples + 1))
			count := oracle.Normal(covered, math.Sqrt(max(covered*(1-covered), 1e-12)/tests))
			a.QICE[n] += meanDistance(count, point(level)) / float64(len(metric.Levels()))
		}
		mse, mseErr := metric.VarianceMSE(v, run.Task.Vars(p.Inputs))
		floor, floorErr := mechanism.MonteCarloFloor(v, s.Draws.Repetitions, s.Draws.Samples)
		a.VarMSE[n], err = mse+floor, errors.Join(err, mseErr, floorErr)
	}
	return a, err
}
