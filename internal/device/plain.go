package device

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/gomlx/gomlx/pkg/core/graph"

	"github.com/varpath/varpath/internal/engine"
)

// differenceStep is wide enough for a function that computes in float32. A smooth one's slope is then right to about 1e-7.
const differenceStep = 1e-3

// plain returns the score's Plain part at each point, and after it, if asked, its Jacobian by central differences.
func (d *Device) plain(ctx context.Context, time []float64, at Points, slopes bool) (values []float64, _ error) {
	if d.score.Plain == nil {
		return nil, nil
	}
	dim := d.score.Dim
	y := make([]float64, dim)
	// call moves one coordinate of a row's y first.
	call := func(row, j int, shift float64) []float64 {
		copy(y, at.Y[row*dim:])
		y[j] += shift
		value := d.score.Plain(time[0], time[1:], y, d.conditions[at.Owners[row]])
		if len(value) != dim {
			panic(fmt.Sprintf("it returned %d values for a y of %d", len(value), dim))
		}
		return value
	}
	err := engine.Guard(func() error {
		for row := 0; row < len(at.Owners) && ctx.Err() == nil; row++ {
			if values = append(values, call(row, 0, 0)...); !slopes {
				continue
			}
			first := len(values)
			values = append(values, make([]float64, dim*dim)...)
			for j := range dim {
				h := differenceStep * math.Sqrt(min(time[0], 1)) * max(1, math.Abs(at.Y[row*dim+j]))
				above := slices.Clone(call(row, j, h))
				for i, below := range call(row, j, -h) {
					values[first+i*dim+j] = (above[i] - below) / (2 * h)
				}
			}
		}
		return nil
	})
	if err != nil {
		return nil, fmt.Errorf("the score's function failed at t = %.4g: %w", time[0], err)
	}
	return values, ctx.Err()
}

// tangent returns the values in plain, as a node whose gradient in y is the Jacobian that follows them, if one does.
func tangent(plain, y *graph.Node) *graph.Node {
	dim := y.Shape().Dim(1)
	if plain.Shape().Dim(1) == dim {
		return plain
	}
	jacobian := graph.Reshape(graph.Slice(plain, graph.AxisRange(), graph.AxisRangeToEnd(dim)), -1, dim, dim)
	nothing := graph.InsertAxes(graph.Sub(y, graph.StopGradient(y)), 1)
	return graph.Add(graph.Slice(plain, graph.AxisRange(), graph.AxisRange(0, dim)), graph.ReduceSum(graph.Mul(jacobian, nothing), 2))
}

// Plain says that the score has a Plain part, which must see each stage's points. Step cannot run such a score.
func (d *Device) Plain() bool { return d.score.Plain != nil }
