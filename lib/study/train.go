package study

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/varpath/varpath/internal/engine"
	"github.com/varpath/varpath/internal/key"
	"github.com/varpath/varpath/internal/store"
	"github.com/varpath/varpath/lib/baseline"
	"github.com/varpath/varpath/lib/dataset"
	"github.com/varpath/varpath/lib/progress"
	"github.com/varpath/varpath/lib/scorenet"
)

// Train is scorenet.Train, stored and resumable.
func (lab *Lab) Train(ctx context.Context, data dataset.Splits, recipe scorenet.Recipe) (*scorenet.Network, error) {
	return train(ctx, lab, "network", data, recipe, scorenet.Train)
}

// TrainModel is scorenet.TrainModel, stored and resumable. The model is known by its graph and its starting weights,
// so that an edit to it trains it again, and its name, its comments and other cells do not matter.
func (lab *Lab) TrainModel(ctx context.Context, data dataset.Splits, model scorenet.Model,
	recipe scorenet.Recipe) (*scorenet.Custom, error) {
	if lab == nil {
		return nil, errNoLab
	}
	custom, err := scorenet.NewCustom(data, model, recipe)
	if err != nil {
		return nil, err
	}
	architecture, err := key.Architecture(model, custom)
	if errors.Is(err, key.ErrOpaque) {
		progress.Notify(ctx, fmt.Sprintf("The model is trained each time, because %v.", err))
		return scorenet.TrainModel(ctx, data, model, recipe)
	} else if err != nil {
		return nil, err
	}
	type trained struct {
		Weights        engine.Weights
		Losses         []float64
		ValidationLoss float64
	}
	stored, err := train(ctx, lab, "custom", data, []any{custom.Recipe, architecture},
		func(ctx context.Context, data dataset.Splits, _ []any) (*trained, error) {
			c, err := scorenet.TrainModel(ctx, data, model, recipe)
			if err != nil {
				return nil, err
			}
			return &trained{c.Weights, c.Losses, c.ValidationLoss}, nil
		})
	if err != nil {
		return nil, err
	}
	custom.Weights, custom.Losses, custom.ValidationLoss = stored.Weights, stored.Losses, stored.ValidationLoss
	return custom, nil
}

func (lab *Lab) trainIfAny(ctx context.Context, data dataset.Splits, recipe scorenet.Recipe) (*scorenet.Network, error) {
	if recipe == (scorenet.Recipe{Seed: recipe.Seed}) {
		return nil, nil
	}
	return lab.Train(ctx, data, recipe)
}

// Choose trains each recipe, and returns the networks in order of their loss on the validation split, which is
// how D.1 chooses its settings. The recipes must share their objective, or the losses would not compare.
func (lab *Lab) Choose(ctx context.Context, data dataset.Splits, recipes ...scorenet.Recipe) ([]*scorenet.Network, error) {
	if len(recipes) == 0 || data.Validation.Len() == 0 {
		return nil, errors.New("choosing needs recipes and a validation split")
	}
	objective := func(r scorenet.Recipe) [7]any {
		return [7]any{r.Objective, r.Preconditioned, r.Delta, r.Horizon, r.TimeLaw, r.Gamma, r.Times}
	}
	if slices.ContainsFunc(recipes, func(r scorenet.Recipe) bool { return objective(r) != objective(recipes[0]) }) {
		return nil, errors.New("the recipes differ in their head, their times or their weight, so their losses do not compare")
	}
	networks := make([]*scorenet.Network, len(recipes))
	for i, recipe := range recipes {
		var err error
		if networks[i], err = lab.Train(ctx, data, recipe); err != nil {
			return nil, err
		}
	}
	slices.SortStableFunc(networks, func(a, b *scorenet.Network) int { return cmp.Compare(a.ValidationLoss, b.ValidationLoss) })
	return networks, nil
}

// TrainBaseline is baseline.Train, stored and resumable.
func (lab *Lab) TrainBaseline(ctx context.Context, data dataset.Splits, recipe baseline.Recipe) (*baseline.Model, error) {
	return train(ctx, lab, "baseline", data, recipe, baseline.Train)
}

// Stored returns the network that Train would, if it has been trained, and nil if not.
func (lab *Lab) Stored(ctx context.Context, data dataset.Splits, recipe scorenet.Recipe) (*scorenet.Network, error) {
	if lab == nil {
		return nil, errNoLab
	}
	entry, err := key.Model("network", data, recipe)
	if err != nil {
		return nil, err
	}
	network, _ := store.Load[*scorenet.Network](ctx, lab.store, entry)
	return network, nil
}

func train[Recipe, Model any](ctx context.Context, lab *Lab, kind string, data dataset.Splits, recipe Recipe,
	fit func(context.Context, dataset.Splits, Recipe) (*Model, error),
) (*Model, error) {
	if lab == nil {
		return nil, errNoLab
	}
	entry, err := key.Model(kind, data, recipe)
	if err != nil {
		return nil, err
	}
	s := lab.store
	if lab.localNetworks {
		s = lab.local()
	}
	return store.Resume(ctx, s, entry, func(saved store.Slot[engine.Checkpoint]) (*Model, error) {
		return fit(engine.WithCheckpoints(ctx, saved), data, recipe)
	})
}
