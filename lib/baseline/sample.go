package baseline

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"

	"github.com/gomlx/gomlx/pkg/core/graph"
	"github.com/gomlx/gomlx/pkg/core/tensors"
	"golang.org/x/sync/errgroup"

	"github.com/varpath/varpath/internal/engine"
	"github.com/varpath/varpath/internal/seed"
	"github.com/varpath/varpath/lib/dataset"
)

// MaxSamples is the most samples for one input.
const MaxSamples = 100_000

// Sample returns, for each input, samples μ + σ·ε in the data's units.
// MC Dropout makes a new pass through the network for each sample.
func (m *Model) Sample(ctx context.Context, inputs [][]float64, samples int, randomSeed uint64) ([][]float64, error) {
	if m == nil {
		return nil, errors.New("there is no model: get one from Train")
	}
	if samples < 1 || samples > MaxSamples {
		return nil, fmt.Errorf("the number of samples %d must be from 1 to %d", samples, MaxSamples)
	}
	if err := cmp.Or(m.Recipe.Validate(), m.XScale.Validate(len(m.XScale.Mean)), m.YScale.Validate(1)); err != nil {
		return nil, err
	}
	if err := m.Weights.Validate(m.layout()); err != nil {
		return nil, err
	}
	program, err := engine.NewProgram(func(args []*graph.Node) []*graph.Node {
		mean, logVar := m.Recipe.predict(m.layout().Unpack(args[0]), args[1], args[2])
		return []*graph.Node{graph.Concatenate([]*graph.Node{mean, logVar}, 1)}
	})
	if err != nil {
		return nil, err
	}
	defer program.Close()
	weights := engine.Tensor(m.Weights, len(m.Weights))
	defer engine.Free(weights)

	draws := make([][]float64, len(inputs))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, x := range inputs {
		group.Go(func() (err error) {
			if err = ctx.Err(); err == nil {
				draws[i], err = m.sampleAt(program, weights, x, samples, seed.New(randomSeed, seed.Predict, i, 0))
			}
			if err != nil {
				return fmt.Errorf("input %d: %w", i, err)
			}
			return nil
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	return draws, nil
}

func (m *Model) sampleAt(
	program *engine.Program, weights *tensors.Tensor, x []float64, samples int, random *rand.Rand,
) ([]float64, error) {
	if err := dataset.CheckRow(x, len(m.XScale.Mean)); err != nil {
		return nil, err
	}
	passes := 1
	if m.Recipe.Dropout > 0 {
		passes = samples
	}
	seeds, gaussians := make([]uint32, passes), make([]float32, 2*passes)
	for pass := range seeds {
		seeds[pass] = random.Uint32()
	}
	rows := slices.Repeat(engine.AppendFloats(nil, m.XScale.Standardize(x)), passes)
	outputs, err := program.Run([]*tensors.Tensor{weights}, engine.Matrix(rows, passes), engine.Matrix(seeds, passes))
	if err != nil {
		return nil, err
	}
	if err := engine.Take(gaussians, outputs[0]); err != nil {
		return nil, err
	}
	standard := make([]float64, samples)
	for j := range standard {
		mean, logVar := float64(gaussians[2*(j%passes)]), float64(gaussians[2*(j%passes)+1])
		standard[j] = mean + math.Exp(logVar/2)*random.NormFloat64()
	}
	draws := m.YScale.Restore(standard)
	if dataset.CheckRow(draws, samples) != nil {
		return nil, errors.New("it lies too far outside the training data: its predicted variance is not finite")
	}
	return draws, nil
}
