package scorenet

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"

	"github.com/gomlx/gomlx/pkg/core/graph"
	"github.com/gomlx/gomlx/pkg/core/tensors"

	"github.com/varpath/varpath/internal/engine"
	"github.com/varpath/varpath/internal/seed"
	"github.com/varpath/varpath/lib/dataset"
	"github.com/varpath/varpath/lib/ou"
)

// shard returns the most examples in one graph call. About 512 noised examples keep their activations in a core's cache.
// But each call writes a whole gradient, so a batch that is large enough for many cores takes twice as many.
func (r Recipe) shard() int {
	thinning, rows := max(1, r.Thinning), 512
	if r.Batch*r.Times/thinning >= 16*rows {
		rows *= 2
	}
	return max(1, rows*thinning/r.Times)
}

// Train fits a network to the training split by denoising score matching.
// It stores nothing: study.Lab.Train is the stored, resumable form.
func Train(ctx context.Context, data dataset.Splits, recipe Recipe) (_ *Network, err error) {
	if err := cmp.Or(recipe.Validate(), data.Validate()); err != nil {
		return nil, err
	}
	n := &Network{Label: ou.Label{Task: data.Name, Name: recipe.Describe()}, Recipe: recipe, XScale: data.XScale, YScale: data.YScale}
	n.Weights, n.Losses, n.ValidationLoss, err = n.learner().fit(ctx, data, nil)
	if err != nil {
		return nil, err
	}
	return n, nil
}

// Loss returns the denoising loss on a set, without dropout. Every network sees the same times and noise,
// so losses compare between recipes that share their head, times and weighting.
func (n *Network) Loss(ctx context.Context, set dataset.Set) (float64, error) {
	if err := n.Validate(); err != nil {
		return 0, err
	}
	return n.learner().lossOn(ctx, n.Weights, set)
}

func (n *Network) learner() learner {
	return learner{n.Recipe, n.XScale, n.YScale, n.layout(), func(weights, batch []*graph.Node, training bool) *graph.Node {
		var seeds *graph.Node
		if training {
			seeds = batch[dropoutSeeds]
		}
		return squaredError(batch, layers{n.Recipe, weights}.train(batch[logNoises], batch[noisyResponses], batch[inputs], seeds))
	}}
}

// learner is a network as training sees it, whether it is the paper's or a Model.
type learner struct {
	recipe         Recipe
	xScale, yScale dataset.Scale
	layout         engine.Layout
	loss           func(weights, batch []*graph.Node, training bool) *graph.Node
}

func squaredError(batch []*graph.Node, output *graph.Node) *graph.Node {
	return graph.ReduceAllMean(graph.Mul(batch[lossWeights], graph.Square(graph.Sub(output, batch[targets]))))
}

// fit trains from some starting weights, or from the layout's random ones if there are none.
func (l learner) fit(ctx context.Context, data dataset.Splits, start engine.Weights) (
	weights engine.Weights, losses []float64, validationLoss float64, err error,
) {
	program, err := l.lossProgram()
	if err != nil {
		return nil, nil, 0, err
	}
	defer program.Close()
	problem := engine.Problem{
		Name:     cmp.Or(data.Name, "the score network"),
		Layout:   l.layout,
		Start:    start,
		Examples: data.Train.Len(),
		Shard:    l.recipe.shard(),
		Inputs: func(examples []int, first int) []*tensors.Tensor {
			return l.trainingBatch(data.Train, examples, first).tensors()
		},
		Loss: func(weights, batch []*graph.Node) *graph.Node { return l.loss(weights, batch, true) },
	}
	if l.recipe.KeepBest {
		if data.Validation.Len() == 0 {
			return nil, nil, 0, errors.New("the setting KeepBest needs a validation split")
		}
		// An interrupt waits for the training loop, which saves a checkpoint.
		problem.HeldOut = func(weights engine.Weights) (float64, error) {
			return l.meanLoss(context.WithoutCancel(ctx), program, weights, data.Validation)
		}
	}
	result, err := engine.Train(ctx, problem, l.recipe.settings())
	if err == nil && data.Validation.Len() > 0 {
		validationLoss, err = l.meanLoss(ctx, program, result.Weights, data.Validation)
	}
	return result.Weights, result.Losses, validationLoss, err
}

func (l learner) lossOn(ctx context.Context, weights engine.Weights, set dataset.Set) (float64, error) {
	if set.Len() == 0 || len(set.Y) != set.Len() {
		return 0, fmt.Errorf("the set has %d inputs and %d responses: it needs equally many, and at least one", len(set.X), len(set.Y))
	}
	for i := range set.X {
		if err := cmp.Or(dataset.CheckRow(set.X[i], len(l.xScale.Mean)), dataset.CheckRow(set.Y[i], len(l.yScale.Mean))); err != nil {
			return 0, fmt.Errorf("example %d: %w", i, err)
		}
	}
	program, err := l.lossProgram()
	if err != nil {
		return 0, err
	}
	defer program.Close()
	return l.meanLoss(ctx, program, weights, set)
}

func (l learner) lossProgram() (*engine.Program, error) {
	return engine.NewProgram(func(args []*graph.Node) []*graph.Node {
		return []*graph.Node{l.loss(l.layout.Unpack(args[0]), args[1:], false)}
	})
}

func (l learner) meanLoss(ctx context.Context, program *engine.Program, flat engine.Weights, set dataset.Set) (float64, error) {
	weights := engine.Tensor(flat, len(flat))
	defer engine.Free(weights)
	const chunk = 500
	total := 0.0
	for first := 0; first < set.Len(); first += chunk {
		if err := ctx.Err(); err != nil {
			return 0, err
		}
		examples := make([]int, min(chunk, set.Len()-first))
		for i := range examples {
			examples[i] = first + i
		}
		batch := l.noised(set, examples, func(i int) *rand.Rand { return seed.New(0, seed.Validation, first+i, 0) })
		outputs, err := program.Run([]*tensors.Tensor{weights}, batch.tensors()...)
		if err != nil {
			return 0, err
		}
		var loss [1]float32
		if err := engine.Take(loss[:], outputs[0]); err != nil {
			return 0, err
		}
		total += float64(loss[0]) * float64(len(examples))
	}
	if math.IsNaN(total) || math.IsInf(total, 0) {
		return 0, fmt.Errorf("the loss is %g: the network has diverged, or the set lies far outside its training data", total)
	}
	return total / float64(set.Len()), nil
}
