package walk

import (
	"cmp"
	"context"
	"math"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/varpath/varpath/internal/device"
	"github.com/varpath/varpath/lib/oracle"
)

// Misfit returns E[(s − s*)²] at time t under one law for each input.
func Misfit(ctx context.Context, learned, truth *device.Device, t float64, laws []Nodes) ([]float64, error) {
	var at device.Points
	var weights []float64
	for i, law := range laws {
		at.Add(i, 1, law.Y...)
		weights = append(weights, law.Weight...)
	}
	scores, learnedErr := learned.Values(ctx, t, at)
	trueScores, truthErr := truth.Values(ctx, t, at)
	if err := cmp.Or(learnedErr, truthErr); err != nil {
		return nil, err
	}
	means := make([]float64, len(laws))
	for row, input := range at.Owners {
		miss := scores[row] - trueScores[row]
		means[input] += weights[row] * miss * miss
	}
	return means, nil
}

// MixtureNodes returns nodes for a scalar Gaussian mixture, over ±7 standard deviations of each component.
func MixtureNodes(law oracle.Law) (all Nodes) {
	const nodes, spacing = 281, 0.05
	for _, c := range law {
		for n := range nodes {
			z := spacing * float64(n-nodes/2)
			all.Y = append(all.Y, c.Mean[0]+math.Sqrt(c.Cov[0][0])*z)
			all.Weight = append(all.Weight, c.Weight*spacing*distuv.UnitNormal.Prob(z))
		}
	}
	return all
}
