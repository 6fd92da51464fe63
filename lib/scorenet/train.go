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

	"github.com/varpath/varpath/lib/dataset"
	"github.com/varpath/varpath/lib/internal/engine"
	"github.com/varpath/varpath/lib/internal/seed"
	"github.com/varpath/varpath/lib/ou"
)

// shardRows is the number of noised examples whose activations stay in a core's cache.
const shardRows = 512

// Train fits a network to the training split by denoising score matching.
// It stores nothing: study.Lab.Train is the stored, resumable form.
func Train(ctx context.Context, data dataset.Splits, recipe Recipe) (*Network, error) {
	if err := cmp.Or(recipe.Validate(), data.Validate()); err != nil {
		return nil, err
	}
	network := &Network{Recipe: recipe, XScale: data.XScale, YScale: data.YScale}
	var heldOut func(engine.Weights) (float64, error)
	if recipe.KeepBest {
		if data.Validation.Len() == 0 {
			return nil, errors.New("the setting KeepBest needs a validation split")
		}
		program, err := network.lossProgram()
		if err != nil {
			return nil, err
		}
		defer program.Close()
		// An interrupt waits for the training loop, which saves a checkpoint.
		heldOut = func(weights engine.Weights) (float64, error) {
			return network.meanLoss(context.WithoutCancel(ctx), program, weights, data.Validation)
		}
	}
	result, err := engine.Train(ctx, engine.Problem{
		HeldOut:  heldOut,
		Name:     cmp.Or(data.Name, "the score network"),
		Layout:   network.layout(),
		Examples: data.Train.Len(),
		Shard:    max(1, shardRows/recipe.Times),
		Inputs: func(examples []int, first int) []*tensors.Tensor {
			return network.noised(data.Train, examples, func(i int) *rand.Rand { return seed.New(recipe.Seed, seed.Example, first+i, 0) })
		},
		Loss: func(weights, batch []*graph.Node) *graph.Node {
			return layers{recipe, weights}.loss(batch, batch[dropoutSeeds])
		},
	}, recipe.settings())
	if err != nil {
		return nil, err
	}
	network.Weights, network.Losses = result.Weights, result.Losses
	if data.Validation.Len() > 0 {
		if network.ValidationLoss, err = network.Loss(ctx, data.Validation); err != nil {
			return nil, err
		}
	}
	return network, nil
}

// Positions of a batch's tensors.
const (
	inputs = iota
	logNoises
	noisyResponses
	targets
	lossWeights
	dropoutSeeds
)

// noised runs the forward process on some examples, Times times each, and returns the batch.
func (n *Network) noised(set dataset.Set, examples []int, stream func(i int) *rand.Rand) []*tensors.Tensor {
	rows, dim := len(examples)*n.Recipe.Times, len(n.YScale.Mean)
	column := func(width int) []float32 { return make([]float32, 0, rows*width) }
	logNoise, noisy, target, weight := column(1), column(dim), column(dim), column(1)
	x, seeds := make([]float32, 0, len(examples)*len(n.XScale.Mean)), make([]uint32, 0, rows)
	for i, example := range examples {
		random, y0 := stream(i), n.YScale.Standardize(set.Y[example])
		x = engine.AppendFloats(x, n.XScale.Standardize(set.X[example]))
		for range n.Recipe.Times {
			a, noise, w := n.Recipe.drawTime(random.Float64())
			logNoise, weight, seeds = append(logNoise, float32(math.Log(noise))), append(weight, float32(w)), append(seeds, random.Uint32())
			for _, clean := range y0 {
				z := random.NormFloat64()
				wanted := -z
				if n.Recipe.Preconditioned {
					wanted = noise*clean - a*z // what net must be for −ϑ·y + a·net to equal −z
				}
				noisy, target = append(noisy, float32(a*clean+noise*z)), append(target, float32(wanted))
			}
		}
	}
	return []*tensors.Tensor{
		inputs:         engine.Matrix(x, len(examples)),
		logNoises:      engine.Matrix(logNoise, rows),
		noisyResponses: engine.Matrix(noisy, rows),
		targets:        engine.Matrix(target, rows),
		lossWeights:    engine.Matrix(weight, rows),
		dropoutSeeds:   engine.Matrix(seeds, rows),
	}
}

// drawTime turns a uniform number into a training time, and returns its a_t, its ϑ_t and the weight
// of the output's squared error there.
func (r Recipe) drawTime(u float64) (a, noise, weight float64) {
	if r.Preconditioned {
		low, high := math.Acos(ou.Decay(r.Delta)), math.Acos(ou.Decay(r.Horizon))
		noise, a = math.Sincos(low + u*(high-low))
		return a, noise, 1
	}
	t := r.TimeLaw.quantile(u, r.Delta, r.Horizon)
	noise = ou.NoiseSD(t)
	// ϑ^(2γ)·(s + z/ϑ)² = ϑ^(2γ−2)·(ε̂ + z)², since s = ε̂/ϑ.
	return ou.Decay(t), noise, math.Pow(noise, 2*r.Gamma-2)
}

func (l layers) loss(batch []*graph.Node, seeds *graph.Node) *graph.Node {
	output := l.train(batch[logNoises], batch[noisyResponses], batch[inputs], seeds)
	return graph.ReduceAllMean(graph.Mul(batch[lossWeights], graph.Square(graph.Sub(output, batch[targets]))))
}

// Loss returns the denoising loss on a set, without dropout. Every network sees the same times and noise,
// so losses compare between recipes that share their head, times and weighting.
func (n *Network) Loss(ctx context.Context, set dataset.Set) (float64, error) {
	if err := n.Validate(); err != nil {
		return 0, err
	}
	if set.Len() == 0 || len(set.Y) != set.Len() {
		return 0, fmt.Errorf("the set has %d inputs and %d responses: it needs equally many, and at least one", len(set.X), len(set.Y))
	}
	for i := range set.X {
		if err := cmp.Or(dataset.CheckRow(set.X[i], len(n.XScale.Mean)), dataset.CheckRow(set.Y[i], len(n.YScale.Mean))); err != nil {
			return 0, fmt.Errorf("example %d: %w", i, err)
		}
	}
	program, err := n.lossProgram()
	if err != nil {
		return 0, err
	}
	defer program.Close()
	return n.meanLoss(ctx, program, n.Weights, set)
}

func (n *Network) lossProgram() (*engine.Program, error) {
	return engine.NewProgram(func(args []*graph.Node) []*graph.Node {
		return []*graph.Node{layers{n.Recipe, n.layout().Unpack(args[0])}.loss(args[1:], nil)}
	})
}

func (n *Network) meanLoss(ctx context.Context, program *engine.Program, flat engine.Weights, set dataset.Set) (float64, error) {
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
		batch := n.noised(set, examples, func(i int) *rand.Rand { return seed.New(0, seed.Validation, first+i, 0) })
		outputs, err := program.Run([]*tensors.Tensor{weights}, batch...)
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
