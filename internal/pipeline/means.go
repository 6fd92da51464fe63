package pipeline

import (
	"cmp"
	"context"
	"math"

	"golang.org/x/sync/errgroup"
	"gonum.org/v1/gonum/stat"

	"github.com/varpath/varpath/internal/learner"
)

// means is the first stage: the learners of a target's mean.
type means struct {
	Forest   learner.Forest   `json:"forest"`
	Boost    learner.Boost    `json:"boost"`
	Networks learner.Networks `json:"networks"`
	Ridge    learner.Ridge    `json:"ridge"`
}

// Positions in basePrediction.means.
const (
	byForest = iota
	byBoost
	byNetworks
	byRidge
	learners
)

// basePrediction is what the learners say about one row.
type basePrediction struct {
	means [learners]float64
	// spread is the standard deviation among the forest's trees.
	spread float64
	// localError is the size of the blend's errors at similar rows. The second stage fills it in.
	localError float64
}

// fitMeans also returns the held-out predictions at each training row.
func fitMeans(
	ctx context.Context, d learner.Data, name string, work *workspace,
) (m means, heldOut []basePrediction, err error) {
	var votes []learner.Vote
	if m.Forest, votes, err = learner.FitForest(ctx, d, 1); err != nil {
		return means{}, nil, err
	}
	errs := make([]float64, len(votes))
	for i, vote := range votes {
		errs[i] = math.Abs(vote.Mean - d.Y[i])
	}
	type fitted struct {
		Networks learner.Networks
		HeldOut  []float64
	}
	var networks fitted
	var boosted, linear []float64
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() (err error) {
		task := "the mean of " + name
		networks, err = resumable(ctx, work, task, func(ctx context.Context) (f fitted, err error) {
			f.Networks, f.HeldOut, err = learner.FitNetworks(ctx, d, max(1e-3, 1.5*stat.Mean(errs, nil)), task)
			return f, err
		})
		return err
	})
	group.Go(func() (err error) {
		if m.Boost, boosted, err = learner.FitBoost(ctx, d, "growing trees for "+name); err == nil {
			m.Ridge, linear, err = learner.FitRidge(d)
		}
		return err
	})
	if err := group.Wait(); err != nil {
		return means{}, nil, err
	}
	m.Networks, heldOut = networks.Networks, make([]basePrediction, len(votes))
	for i, vote := range votes {
		heldOut[i] = basePrediction{means: [...]float64{vote.Mean, boosted[i], networks.HeldOut[i], linear[i]}, spread: vote.SD}
	}
	return m, heldOut, nil
}

func (m means) predict(ctx context.Context, x [][]float64) ([]basePrediction, error) {
	networks, err := m.Networks.Predict(ctx, x)
	if err != nil {
		return nil, err
	}
	bases := make([]basePrediction, len(x))
	for i, row := range x {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		vote := m.Forest.Predict(row)
		predicted := [...]float64{vote.Mean, m.Boost.Predict(row), networks[i], m.Ridge.Predict(row)}
		bases[i] = basePrediction{means: predicted, spread: vote.SD}
	}
	return bases, nil
}

func (m means) validate(inputs int) error {
	return cmp.Or(m.Forest.Validate(inputs), m.Boost.Validate(inputs), m.Networks.Validate(inputs), m.Ridge.Validate(inputs))
}
