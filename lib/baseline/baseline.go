// Package baseline holds the two models that the paper compares diffusion with (D.3, Table 8).
//
// Both are one MLP that predicts a Gaussian's mean and log variance. MC Dropout is that network with
// dropout, which stays on when it samples. The paper does not say how its MC Dropout gets observation
// noise; its calibration on Cubic-Step-Hetero needs noise that varies with x, so ours has the variance head.
package baseline

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/gomlx/gomlx/pkg/core/graph"
	"github.com/gomlx/gomlx/pkg/core/tensors"

	"github.com/varpath/varpath/internal/engine"
	"github.com/varpath/varpath/internal/seed"
	"github.com/varpath/varpath/lib/dataset"
)

// Recipe is everything that decides a trained baseline, apart from the data.
type Recipe struct {
	// Width and Depth are the size and number of hidden layers. Dropout follows each of them.
	Width, Depth int
	Dropout      float64
	// Steps is the number of Adam updates, and Batch the number of examples in each.
	Steps, Batch int
	LearningRate float64
	// Cosine lets the learning rate fall to zero. Without it the rate is constant.
	Cosine bool
	Seed   uint64
}

// DeepHetero returns Table 8's mean–variance network: 500 epochs of 45,000 examples.
func DeepHetero() Recipe {
	return Recipe{Width: 128, Depth: 3, Steps: 500 * 45_000 / 256, Batch: 256, LearningRate: 1e-3}
}

// MCDropout returns Table 8's dropout network.
func MCDropout() Recipe {
	r := DeepHetero()
	r.Dropout = 0.1
	return r
}

// WithSteps returns the recipe for a short run, which needs a higher and falling learning rate to settle.
func (r Recipe) WithSteps(steps int) Recipe {
	r.Steps, r.LearningRate, r.Cosine = steps, 4e-3, true
	return r
}

// Name is "MC Dropout" or "DeepHetero".
func (r Recipe) Name() string {
	if r.Dropout > 0 {
		return "MC Dropout"
	}
	return "DeepHetero"
}

// Validate names the first setting that is out of range.
func (r Recipe) Validate() error {
	if r.Width < 1 || r.Width > 2048 || r.Depth < 1 || r.Depth > 32 {
		return fmt.Errorf("the settings Width = %d and Depth = %d must be from 1 to 2048 and from 1 to 32", r.Width, r.Depth)
	}
	if !(r.Dropout >= 0 && r.Dropout < 1) {
		return fmt.Errorf("the setting Dropout = %g must be at least 0 and below 1", r.Dropout)
	}
	return r.settings().Validate()
}

func (r Recipe) settings() engine.Settings {
	return engine.Settings{Steps: r.Steps, Batch: r.Batch, LearningRate: r.LearningRate, Cosine: r.Cosine, Seed: r.Seed}
}

// Model is a trained baseline for a scalar response.
type Model struct {
	Recipe         Recipe
	XScale, YScale dataset.Scale
	Weights        engine.Weights
}

// Train minimizes the Gaussian negative log-likelihood on the training split.
func Train(ctx context.Context, data dataset.Splits, recipe Recipe) (*Model, error) {
	if err := cmp.Or(recipe.Validate(), data.Validate()); err != nil {
		return nil, err
	}
	if len(data.YScale.Mean) != 1 {
		return nil, errors.New("the baselines need a scalar response")
	}
	model := &Model{Recipe: recipe, XScale: data.XScale, YScale: data.YScale}
	result, err := engine.Train(ctx, engine.Problem{
		Name:     recipe.Name() + " on " + cmp.Or(data.Name, "the data"),
		Layout:   model.layout(),
		Examples: data.Train.Len(),
		Shard:    512,
		Inputs: func(examples []int, first int) []*tensors.Tensor {
			var x, y []float32
			seeds, random := make([]uint32, len(examples)), seed.New(recipe.Seed, seed.Example, first, 0)
			for i, example := range examples {
				x = engine.AppendFloats(x, data.XScale.Standardize(data.Train.X[example]))
				y = engine.AppendFloats(y, data.YScale.Standardize(data.Train.Y[example]))
				seeds[i] = random.Uint32()
			}
			return []*tensors.Tensor{engine.Matrix(x, len(examples)), engine.Matrix(seeds, len(examples)),
				engine.Matrix(y, len(examples))}
		},
		Loss: func(weights, batch []*graph.Node) *graph.Node {
			mean, logVar := recipe.predict(weights, batch[0], batch[1])
			misfit := graph.Mul(graph.Square(graph.Sub(batch[2], mean)), graph.Exp(graph.Neg(logVar)))
			return graph.MulScalar(graph.ReduceAllMean(graph.Add(misfit, logVar)), 0.5)
		},
	}, recipe.settings())
	if err != nil {
		return nil, err
	}
	model.Weights = result.Weights
	return model, nil
}

func (m *Model) layout() engine.Layout {
	width := m.Recipe.Width
	return slices.Concat(engine.Linear(len(m.XScale.Mean), width), slices.Repeat(engine.Linear(width, width), m.Recipe.Depth-1),
		engine.Linear(width, 2))
}

// predict returns the standardized mean and log variance for each row of x.
func (r Recipe) predict(weights []*graph.Node, x, dropoutSeeds *graph.Node) (mean, logVar *graph.Node) {
	h := x
	for layer := range r.Depth {
		h = engine.Relu(engine.Affine(h, weights[2*layer], weights[2*layer+1]))
		if r.Dropout > 0 {
			h = engine.Dropout(h, dropoutSeeds, layer, r.Dropout)
		}
	}
	outputs := graph.Split(engine.Affine(h, weights[2*r.Depth], weights[2*r.Depth+1]), 1, 2)
	return outputs[0], outputs[1]
}
