package study

import (
	"context"

	"github.com/varpath/varpath/lib/baseline"
	"github.com/varpath/varpath/lib/dataset"
	"github.com/varpath/varpath/lib/internal/engine"
	"github.com/varpath/varpath/lib/internal/store"
	"github.com/varpath/varpath/lib/scorenet"
)

// trainingVersion is part of every network's key. Raise it when a recipe would give other weights.
const trainingVersion = 1

// Train is scorenet.Train, stored and resumable.
func (lab *Lab) Train(ctx context.Context, data dataset.Splits, recipe scorenet.Recipe) (*scorenet.Network, error) {
	return train(ctx, lab, "network", data, recipe, scorenet.Train)
}

// TrainBaseline is baseline.Train, stored and resumable.
func (lab *Lab) TrainBaseline(ctx context.Context, data dataset.Splits, recipe baseline.Recipe) (*baseline.Model, error) {
	return train(ctx, lab, "baseline", data, recipe, baseline.Train)
}

// Stored returns the network that Train would, if it has been trained, and nil if not.
func (lab *Lab) Stored(ctx context.Context, data dataset.Splits, recipe scorenet.Recipe) (*scorenet.Network, error) {
	key, err := modelKey("network", data, recipe)
	if err != nil {
		return nil, err
	}
	network, _ := store.Load[*scorenet.Network](ctx, lab.store, key)
	return network, nil
}

func modelKey(kind string, data dataset.Splits, recipe any) (store.Key, error) {
	if err := data.Validate(); err != nil {
		return store.Key{}, err
	}
	return store.NewKey(kind, kind+" for "+data.Name, kind, trainingVersion, recipe,
		data.XScale, data.YScale, setPrint(data, data.Train), setPrint(data, data.Validation))
}

func train[Recipe, Model any](ctx context.Context, lab *Lab, kind string, data dataset.Splits, recipe Recipe,
	fit func(context.Context, dataset.Splits, Recipe) (*Model, error),
) (*Model, error) {
	key, err := modelKey(kind, data, recipe)
	if err != nil {
		return nil, err
	}
	return store.Resume(ctx, lab.store, key, func(saved store.Slot[engine.Checkpoint]) (*Model, error) {
		return fit(engine.WithCheckpoints(ctx, saved), data, recipe)
	})
}
