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
	"github.com/varpath/varpath/internal/stored"
	"github.com/varpath/varpath/lib/baseline"
	"github.com/varpath/varpath/lib/dataset"
	"github.com/varpath/varpath/lib/ou"
	"github.com/varpath/varpath/lib/progress"
	"github.com/varpath/varpath/lib/scorenet"
)

// Train is scorenet.Train, stored and resumable.
func (lab *Lab) Train(ctx context.Context, data dataset.Splits, recipe scorenet.Recipe) (*scorenet.Network, error) {
	entry, err := train(ctx, lab, "network", data, recipe.Stored().Forms(), func(ctx context.Context) (stored.Network, error) {
		n, err := scorenet.Train(ctx, data, recipe)
		if err != nil {
			return stored.Network{}, err
		}
		return stored.Network{Recipe: recipe.Stored(), XScale: stored.Scale(n.XScale), YScale: stored.Scale(n.YScale),
			Weights: n.Weights, Losses: n.Losses, ValidationLoss: n.ValidationLoss}, nil
	})
	if err != nil {
		return nil, err
	}
	return network(data, recipe, entry), nil
}

// Stored returns the network that Train would, if it has been trained, and nil if not.
func (lab *Lab) Stored(ctx context.Context, data dataset.Splits, recipe scorenet.Recipe) (*scorenet.Network, error) {
	if lab == nil {
		return nil, errNoLab
	}
	keys, err := key.Models("network", data, recipe.Stored().Forms()...)
	if err != nil {
		return nil, err
	}
	entry, found := store.Load[stored.Network](ctx, lab.store, lab.store.Choose(keys))
	if !found {
		return nil, nil
	}
	return network(data, recipe, entry), nil
}

// network opens the entry that a recipe's key led to.
func network(data dataset.Splits, recipe scorenet.Recipe, entry stored.Network) *scorenet.Network {
	return &scorenet.Network{Label: ou.Label{Task: data.Name, Name: describe(recipe)}, Recipe: recipe,
		XScale: dataset.Scale(entry.XScale), YScale: dataset.Scale(entry.YScale),
		Weights: entry.Weights, Losses: entry.Losses, ValidationLoss: entry.ValidationLoss}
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
	var forms [][]any
	for _, form := range custom.Recipe.Stored().Forms() {
		forms = append(forms, []any{form, architecture})
	}
	entry, err := train(ctx, lab, "custom", data, forms, func(ctx context.Context) (stored.Network, error) {
		c, err := scorenet.TrainModel(ctx, data, model, recipe)
		if err != nil {
			return stored.Network{}, err
		}
		return stored.Network{Weights: c.Weights, Losses: c.Losses, ValidationLoss: c.ValidationLoss}, nil
	})
	if err != nil {
		return nil, err
	}
	custom.Weights = entry.Weights
	custom.Losses = entry.Losses
	custom.ValidationLoss = entry.ValidationLoss
	return custom, nil
}

// Choose trains each recipe, and returns the networks in order of their loss on the validation split, which is
// how D.1 chooses its settings. The recipes must share their objective, or the losses would not compare.
func (lab *Lab) Choose(ctx context.Context, data dataset.Splits, recipes ...scorenet.Recipe) ([]*scorenet.Network, error) {
	if len(recipes) == 0 || data.Validation.Len() == 0 {
		return nil, errors.New("choosing needs recipes and a validation split")
	}
	loss := func(r scorenet.Recipe) [4]any { return [4]any{r.Objective, r.Delta, r.Horizon, r.Times} }
	if slices.ContainsFunc(recipes, func(r scorenet.Recipe) bool { return loss(r) != loss(recipes[0]) }) {
		return nil, errors.New("the recipes differ in their head, their times or their weight, so their losses do not compare")
	}
	var networks []*scorenet.Network
	for _, recipe := range recipes {
		network, err := lab.Train(ctx, data, recipe)
		if err != nil {
			return nil, err
		}
		networks = append(networks, network)
	}
	slices.SortStableFunc(networks, func(a, b *scorenet.Network) int { return cmp.Compare(a.ValidationLoss, b.ValidationLoss) })
	return networks, nil
}

// TrainBaseline is baseline.Train, stored and resumable.
func (lab *Lab) TrainBaseline(ctx context.Context, data dataset.Splits, recipe baseline.Recipe) (*baseline.Model, error) {
	form := stored.BaselineRecipe(recipe)
	entry, err := train(ctx, lab, "baseline", data, []any{form}, func(ctx context.Context) (stored.Baseline, error) {
		m, err := baseline.Train(ctx, data, recipe)
		if err != nil {
			return stored.Baseline{}, err
		}
		return stored.Baseline{Recipe: form, XScale: stored.Scale(m.XScale), YScale: stored.Scale(m.YScale), Weights: m.Weights}, nil
	})
	if err != nil {
		return nil, err
	}
	return &baseline.Model{Recipe: recipe, XScale: dataset.Scale(entry.XScale), YScale: dataset.Scale(entry.YScale),
		Weights: entry.Weights}, nil
}

// train returns the entry that is stored under any of a recipe's forms. If there is none it fits one, from a checkpoint if it can.
func train[Form, Entry any](ctx context.Context, lab *Lab, kind string, data dataset.Splits, forms []Form,
	fit func(context.Context) (Entry, error)) (none Entry, _ error) {
	if lab == nil {
		return none, errNoLab
	}
	keys, err := key.Models(kind, data, forms...)
	if err != nil {
		return none, err
	}
	s := lab.store
	if lab.localNetworks {
		s = lab.local()
	}
	return store.Resume(ctx, s, s.Choose(keys), func(saved store.Slot[engine.Checkpoint]) (Entry, error) {
		return fit(engine.WithCheckpoints(ctx, saved))
	})
}
