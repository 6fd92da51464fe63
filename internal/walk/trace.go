package walk

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"

	"github.com/varpath/varpath/internal/device"
	"github.com/varpath/varpath/internal/seed"
	"github.com/varpath/varpath/lib/dataset"
)

// Trace is what one trajectory met: the score's slope at each Y_k, and the largest |ξ_k|.
type Trace struct {
	Slope   []float64
	Loudest float64
}

// Trace runs Algorithm 1 for the first solver at the first input, on all samples at once, and keeps what the engines discard.
// The step must be A·y + B·s + σ·ξ.
func (p *Plan) Trace(ctx context.Context, samples int, randomSeed uint64) ([]Trace, error) {
	if p.Score.Dim != 1 {
		return nil, fmt.Errorf("this needs a scalar response, but the score's has %d coordinates", p.Score.Dim)
	}
	d, err := device.New(p.Score, p.Conditions)
	if err != nil {
		return nil, err
	}
	defer d.Close()
	var at device.Points
	traces, random := make([]Trace, samples), make([]*rand.Rand, samples)
	mean, sd := p.Start(0)
	for m := range traces {
		traces[m].Slope = make([]float64, len(p.Grid))
		random[m] = seed.New(randomSeed, seed.Chain, 0, m)
		at.Add(0, 1, mean+sd*random[m].NormFloat64())
	}
	for k := p.Grid.Steps(); k >= 1; k-- {
		scores, slopes, err := d.ScalarSlopes(ctx, p.Grid[k], at)
		if err != nil {
			return nil, err
		}
		step := p.Steps[0][k]
		a, b, sigma := step.Weights[0], step.Weights[1], math.Sqrt(step.Noise)
		for m := range traces {
			xi := random[m].NormFloat64()
			traces[m].Slope[k] = slopes[m]
			traces[m].Loudest = max(traces[m].Loudest, math.Abs(xi))
			at.Y[m] = a*at.Y[m] + b*scores[m] + sigma*xi
		}
	}
	if err := dataset.CheckRow(at.Y, samples); err != nil {
		return nil, fmt.Errorf("the chain diverged: %w", err)
	}
	return traces, nil
}
