package scorenet

import (
	"math/rand/v2"

	"github.com/gomlx/gomlx/pkg/core/tensors"

	"github.com/varpath/varpath/internal/engine"
	"github.com/varpath/varpath/internal/seed"
	"github.com/varpath/varpath/lib/dataset"
)

// batch is some examples after the forward process. Each row of x goes with equally many rows of the rest.
type batch struct {
	examples, rows      int
	x, noisy, target    []float32
	t, logNoise, weight []float32
	seeds               []uint32
}

// Positions of a batch's tensors.
const (
	inputs = iota
	logNoises
	noisyResponses
	targets
	lossWeights
	dropoutSeeds
	times
)

func (b batch) tensors() []*tensors.Tensor {
	return []*tensors.Tensor{
		inputs:         engine.Matrix(b.x, b.examples),
		logNoises:      engine.Matrix(b.logNoise, b.rows),
		noisyResponses: engine.Matrix(b.noisy, b.rows),
		targets:        engine.Matrix(b.target, b.rows),
		lossWeights:    engine.Matrix(b.weight, b.rows),
		dropoutSeeds:   engine.Matrix(b.seeds, b.rows),
		times:          engine.Matrix(b.t, b.rows),
	}
}

// trainingBatch returns what the network sees of some examples. The run has used first examples before them.
func (l learner) trainingBatch(set dataset.Set, examples []int, first int) batch {
	b := l.noised(set, examples, func(i int) *rand.Rand { return seed.New(l.recipe.Seed, seed.Example, first+i, 0) })
	if l.recipe.Thinning > 1 {
		offset := seed.New(l.recipe.Seed, seed.Thinning, first, 0).Float64()
		return b.thinned(l.recipe.Thinning, offset)
	}
	return b
}

// noised runs the forward process on some examples, Times times each.
func (l learner) noised(set dataset.Set, examples []int, stream func(i int) *rand.Rand) batch {
	rows, dim := len(examples)*l.recipe.Times, len(l.yScale.Mean)
	column := func(width int) []float32 { return make([]float32, 0, rows*width) }
	b := batch{examples: len(examples), rows: rows, noisy: column(dim), target: column(dim),
		t: column(1), logNoise: column(1), weight: column(1), seeds: make([]uint32, 0, rows)}
	for i, example := range examples {
		random := stream(i)
		response := l.yScale.Standardize(set.Y[example])
		b.x = engine.AppendFloats(b.x, l.xScale.Standardize(set.X[example]))
		for range l.recipe.Times {
			level := l.recipe.drawTime(random.Float64())
			b.t = append(b.t, float32(level.t))
			b.logNoise = append(b.logNoise, float32(level.logNoise))
			b.weight = append(b.weight, float32(level.weight))
			b.seeds = append(b.seeds, random.Uint32())
			for _, y0 := range response {
				z := random.NormFloat64()
				b.noisy = append(b.noisy, float32(level.decay*y0+level.noiseSD*z))
				b.target = append(b.target, float32(level.ofData*y0+level.ofNoise*z))
			}
		}
	}
	return b
}
