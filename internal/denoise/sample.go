package denoise

import (
	"context"
	"fmt"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// maxValues bounds the size of a result: 2 GiB of float64.
const maxValues = 1 << 28

// Sample draws independent samples at each input.
func (s *Sampler) Sample(ctx context.Context, inputs [][]float64, samples int, seed uint64) ([][]float64, error) {
	return s.collect(ctx, inputs, samples, func(ctx context.Context, b batch) ([]float64, error) {
		b.noise = b.independent(seed)
		return b.fromNoise(ctx)
	})
}

// Balanced is Sample with balanced noise. The samples are not independent, and their moments are more accurate.
func (s *Sampler) Balanced(ctx context.Context, inputs [][]float64, samples int, seed uint64) ([][]float64, error) {
	quantiles := normalQuantiles(samples)
	return s.collect(ctx, inputs, samples, func(ctx context.Context, b batch) ([]float64, error) {
		b.noise = b.balanced(seed, quantiles)
		return b.fromNoise(ctx)
	})
}

// Restart noises each input's target to a level, and takes the remaining steps.
func (s *Sampler) Restart(ctx context.Context, level int, inputs, targets [][]float64, samples int, seed uint64) ([][]float64, error) {
	if level < 0 || level >= len(s.plan.Levels) {
		return nil, fmt.Errorf("there is no level %d: the sampler has %d steps", level, len(s.plan.Levels)-1)
	}
	wrongLength := func(target []float64) bool { return len(target) != s.network.Dim() }
	if len(targets) != len(inputs) || slices.ContainsFunc(targets, wrongLength) {
		return nil, fmt.Errorf("each of the %d inputs needs a target of length %d", len(inputs), s.network.Dim())
	}
	from := s.plan.Levels[level]
	return s.collect(ctx, inputs, samples, func(ctx context.Context, b batch) ([]float64, error) {
		var clean []float64
		for _, input := range b.inputs {
			clean = append(clean, slices.Repeat(targets[input], samples)...)
		}
		b.noise = b.independent(seed)
		z := b.noise(place{}, clean)
		return b.run(ctx, level, Sum(from.Alpha, clean, from.Sigma, z))
	})
}

// fromNoise draws the start, and takes all the steps.
func (b batch) fromNoise(ctx context.Context) ([]float64, error) {
	y := b.noise(place{}, make([]float64, len(b.inputs)*b.points*b.network.Dim()))
	floats.Scale(b.plan.StartSD, y)
	return b.run(ctx, len(b.plan.Levels)-1, y)
}

// collect returns each input's part of what its batch gave.
func (s *Sampler) collect(ctx context.Context, inputs [][]float64, samples int,
	run func(context.Context, batch) ([]float64, error),
) ([][]float64, error) {
	size := samples * s.network.Dim()
	if samples < 1 || len(inputs) == 0 || float64(samples)*float64(s.network.Dim()*len(inputs)) > maxValues {
		return nil, fmt.Errorf("%d samples at %d inputs must make from 1 to %d numbers", samples, len(inputs), maxValues)
	}
	m, err := s.at(inputs)
	if err != nil {
		return nil, err
	}
	defer m.Close()
	results := make([][]float64, len(inputs))
	err = m.inBatches(ctx, indices(len(inputs)), samples, func(ctx context.Context, b batch) error {
		ends, err := run(ctx, b)
		if err != nil {
			return err
		}
		for i, input := range b.inputs {
			results[input] = ends[i*size : (i+1)*size : (i+1)*size]
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return results, nil
}
