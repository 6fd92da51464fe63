package scoretable

import (
	"context"
	"fmt"
	"math"

	"github.com/varpath/varpath/internal/device"
)

// growing is a cell whose nodes are being evaluated.
type growing struct {
	cell
	// curve is the cell's place in a list of curves.
	curve     int
	tolerance float64
}

// fit halves cells until they fit, and adds them to their curves. The owners are the curves' inputs on the device.
func fit(ctx context.Context, d *device.Device, t float64, cells []growing, owners []int, curves []Curve) error {
	for nodes := []int{0, 1, 2, 3, 4}; len(cells) > 0; nodes = []int{1, 3} {
		if err := evaluate(ctx, d, t, cells, owners, nodes); err != nil {
			return err
		}
		cells = settle(t, cells, curves)
	}
	return nil
}

// scoreAt returns the score itself at some points.
func scoreAt(ctx context.Context, d *device.Device, t float64, at device.Points) ([]float64, error) {
	values, err := d.Values(ctx, t, at)
	for row, v := range values {
		if math.IsNaN(v) || math.IsInf(v, 0) {
			return nil, fmt.Errorf("the Score is %g at input %d, t = %.4g, y = %.4g", v, at.Owners[row], t, at.Y[row])
		}
	}
	return values, err
}

// allowed is the error that a value may have. Halving cannot remove a float32 network's rounding error.
func allowed(tolerance, t, value float64) float64 {
	return tolerance/math.Sqrt(t) + 1e-6*math.Abs(value)
}

// evaluate fills in some nodes of every cell, in one batch. Neighbours share the node between them.
func evaluate(ctx context.Context, d *device.Device, t float64, cells []growing, owners, nodes []int) error {
	size := len(cells) * len(nodes)
	at, rows := device.Points{Y: make([]float64, 0, size), Owners: make([]int32, 0, size)}, make([]int, 0, size)
	for c := range cells {
		for _, n := range nodes {
			shared := n == 0 && c > 0 && cells[c-1].curve == cells[c].curve && cells[c-1].high == cells[c].low
			if y := cells[c].node(n); !shared {
				if n == 4 {
					y = cells[c].high
				}
				at.Add(owners[cells[c].curve], 1, y)
			}
			rows = append(rows, len(at.Y)-1)
		}
	}
	values, err := scoreAt(ctx, d, t, at)
	if err != nil {
		return err
	}
	for j, row := range rows {
		cells[j/len(nodes)].values[nodes[j%len(nodes)]] = values[row]
	}
	return nil
}

// settle moves the cells that fit into their curves, and returns the halves of the others.
func settle(t float64, cells []growing, curves []Curve) []growing {
	halves := make([]growing, 0, len(cells))
	for _, c := range cells {
		if c.misfit() <= allowed(c.tolerance, t, c.values[2]) || c.high-c.low <= narrowestCell {
			curves[c.curve].pieces = append(curves[c.curve].pieces, c.piece())
			continue
		}
		left, right := c.halves()
		halves = append(halves, growing{left, c.curve, c.tolerance}, growing{right, c.curve, c.tolerance})
	}
	return halves
}
