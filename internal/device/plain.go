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

// plainRows is the most rows in one call of a score's Plain part, so that an interrupt is soon seen.
const plainRows = 2048

// plain returns the score's Plain part at each point, and after it, if asked, its Jacobian by central differences.
func (d *Device) plain(ctx context.Context, time []float64, at Points, slopes bool) ([]float64, error) {
	if d.score.Plain == nil {
		return nil, nil
	}
	values, err := d.callPlain(ctx, time, at)
	if err != nil || !slopes {
		return values, err
	}
	dim := d.score.Dim
	width := dim + dim*dim
	lines := make([]float64, len(at.Owners)*width)
	for row := range at.Owners {
		copy(lines[row*width:], values[row*dim:(row+1)*dim])
	}
	step := func(y float64) float64 { return differenceStep * math.Sqrt(min(time[0], 1)) * max(1, math.Abs(y)) }
	shifted := func(j int, direction float64) ([]float64, error) {
		y := slices.Clone(at.Y)
		for n := j; n < len(y); n += dim {
			y[n] += direction * step(y[n])
		}
		return d.callPlain(ctx, time, Points{Y: y, Owners: at.Owners})
	}
	for j := range dim {
		above, err := shifted(j, 1)
		if err != nil {
			return nil, err
		}
		below, err := shifted(j, -1)
		if err != nil {
			return nil, err
		}
		for n := range above {
			row, i := n/dim, n%dim
			lines[row*width+dim+i*dim+j] = (above[n] - below[n]) / (2 * step(at.Y[row*dim+j]))
		}
	}
	return lines, nil
}

func (d *Device) callPlain(ctx context.Context, time []float64, at Points) ([]float64, error) {
	dim := d.score.Dim
	values := make([]float64, 0, len(at.Y))
	for owners := range slices.Chunk(at.Owners, plainRows) {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		conditions := make([][]float64, len(owners))
		for row, owner := range owners {
			conditions[row] = d.conditions[owner]
		}
		y := at.Y[len(values):][:len(owners)*dim]
		err := engine.Guard(func() error {
			some, err := d.score.Plain(time[0], time[1:], y, conditions)
			if err == nil && len(some) != len(y) {
				return fmt.Errorf("it returned %d values for %d", len(some), len(y))
			}
			values = append(values, some...)
			return err
		})
		if err != nil {
			return nil, fmt.Errorf("the score's function failed at t = %.4g: %w", time[0], err)
		}
	}
	return values, nil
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
