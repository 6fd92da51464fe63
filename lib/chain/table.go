package chain

import (
	"context"
	"fmt"
	"math"
)

// tableLimit is the largest |y|, in standard deviations of the training responses, that a score table
// covers. A table widens as far as the mass goes, and past this limit gives an error: it never clips.
const tableLimit = 500

// table holds the score's curves for a block of inputs. All solvers and samples share it.
type table struct {
	device *device
	block  block
	// tolerance bounds √t times a cell's misfit. An error in the score acts for a time of about t
	// on a law about √t wide, so this weighs all times alike.
	tolerance float64
	curves    map[float64][]curve
}

func newTable(d *device, b block, tolerance float64) *table {
	return &table{device: d, block: b, tolerance: tolerance, curves: map[float64][]curve{}}
}

// forgetAfter drops the curves that a chain at time t has left behind.
func (tb *table) forgetAfter(t float64) {
	for time := range tb.curves {
		if time > t {
			delete(tb.curves, time)
		}
	}
}

// growing is a cell whose nodes are being evaluated.
type growing struct {
	cell
	input     int
	tolerance float64
}

// request is the points at which one chain needs the score. The core is the part of them that holds
// nearly all of the mass: beyond it lie quadrature's far tails, where a rougher table does no harm.
type request struct{ points, core []float64 }

const tailTolerance = 30

// cover extends the curves at time t over some lists of requests, each indexed by the block's inputs.
func (tb *table) cover(ctx context.Context, t float64, lists ...[]request) ([]curve, error) {
	if tb.curves[t] == nil {
		tb.curves[t] = make([]curve, tb.block.size)
	}
	curves := tb.curves[t]
	var cells []growing
	for i := range curves {
		low, high, coreLow, coreHigh := math.Inf(1), math.Inf(-1), math.Inf(1), math.Inf(-1)
		for _, list := range lists {
			least, greatest := span(list[i].core)
			coreLow, coreHigh = min(coreLow, least), max(coreHigh, greatest)
			if len(list[i].core) < len(list[i].points) {
				least, greatest = span(list[i].points)
			}
			low, high = min(low, least), max(high, greatest)
		}
		if !(low >= -tableLimit && high <= tableLimit) {
			return nil, fmt.Errorf("the chain diverged at input %d, t = %.4g: its mass spans y = %.3g to %.3g, past the limit of ±%d "+
				"standard deviations; check the Score, or use a Grid with more steps", tb.block.first+i, t, low, high, tableLimit)
		}
		for _, root := range curves[i].widen(low, high) {
			fresh := growing{cell{low: float64(root) * rootWidth, high: float64(root+1) * rootWidth}, i, tb.tolerance}
			if fresh.high < coreLow || fresh.low > coreHigh {
				fresh.tolerance *= tailTolerance
			}
			cells = append(cells, fresh)
		}
	}
	for nodes := []int{0, 1, 2, 3, 4}; len(cells) > 0; nodes = []int{1, 3} {
		if err := tb.evaluate(ctx, t, cells, nodes); err != nil {
			return nil, err
		}
		cells = settle(t, cells, curves)
	}
	return curves, nil
}

// evaluate fills in some nodes of every cell, in one batch. Neighbours share the node between them.
func (tb *table) evaluate(ctx context.Context, t float64, cells []growing, nodes []int) error {
	var at points
	rows := make([]int, 0, len(cells)*len(nodes))
	for c := range cells {
		for _, n := range nodes {
			shared := n == 0 && c > 0 && cells[c-1].input == cells[c].input && cells[c-1].high == cells[c].low
			if y := cells[c].node(n); !shared {
				if n == 4 {
					y = cells[c].high
				}
				at.add(tb.block.first+cells[c].input, 1, y)
			}
			rows = append(rows, len(at.y)-1)
		}
	}
	values, err := tb.device.valuesAt(ctx, t, at)
	if err != nil {
		return err
	}
	for j, row := range rows {
		if math.IsNaN(values[row]) || math.IsInf(values[row], 0) {
			return fmt.Errorf("the Score is %g at input %d, t = %.4g, y = %.4g", values[row], at.owners[row], t, at.y[row])
		}
		cells[j/len(nodes)].values[nodes[j%len(nodes)]] = values[row]
	}
	return nil
}

// settle moves the cells that fit into their curves, and returns the halves of the others.
func settle(t float64, cells []growing, curves []curve) (halves []growing) {
	for _, c := range cells {
		// Halving cannot remove a float32 network's rounding error.
		allowed := c.tolerance/math.Sqrt(t) + 1e-6*math.Abs(c.values[2])
		if c.misfit() <= allowed || c.high-c.low <= narrowestCell {
			curves[c.input].pieces = append(curves[c.input].pieces, c.piece())
			continue
		}
		left, right := c.halves()
		halves = append(halves, growing{left, c.input, c.tolerance}, growing{right, c.input, c.tolerance})
	}
	return halves
}
