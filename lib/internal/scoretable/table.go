// Package scoretable tabulates a scalar response's score in y, and checks the table where it did not look.
package scoretable

import (
	"context"
	"fmt"
	"math"

	"github.com/varpath/varpath/lib/internal/device"
)

// The largest |y| that a table covers, in standard deviations of the training responses: for the bulk of a law,
// and for its far tails. A table widens as far as the mass goes, and past these gives an error: it never clips.
const coreLimit, tailLimit = 500, 1e7

// Settings say how closely a table follows the score.
type Settings struct {
	// Tolerance bounds √t times a cell's misfit. An error in the score acts for a time of about t
	// on a law about √t wide, so this weighs all times alike.
	Tolerance float64
	// Cells is the least number of cells in a root, and Checks the number of points at which a root is audited.
	Cells, Checks int
}

// Table holds the score's curves for a run of inputs. All solvers and samples share it.
type Table struct {
	Settings
	device      *device.Device
	first, size int
	curves      map[float64][]Curve
	audit
}

// New returns an empty table for size inputs, from the device's input first on.
func New(d *device.Device, first, size int, settings Settings) *Table {
	return &Table{Settings: settings, device: d, first: first, size: size, curves: map[float64][]Curve{}, audit: newAudit(size)}
}

// ForgetAfter drops the curves that a chain at time t has left behind.
func (tb *Table) ForgetAfter(t float64) {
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

// Request is the points at which one chain needs the score. The core is the part of them that holds
// nearly all of the mass: beyond it lie quadrature's far tails, where a rougher table does no harm.
type Request struct{ Points, Core []float64 }

const tailTolerance = 30

// Cover extends the curves at time t over some lists of requests, each indexed by the table's inputs.
func (tb *Table) Cover(ctx context.Context, t float64, lists ...[]Request) ([]Curve, error) {
	if tb.curves[t] == nil {
		tb.curves[t] = make([]Curve, tb.size)
		tb.reach(t)
	}
	curves := tb.curves[t]
	var cells []growing
	var checks device.Points
	for i := range curves {
		low, high, coreLow, coreHigh := extent(lists, i)
		if !(max(-coreLow, coreHigh) <= coreLimit && max(-low, high) <= tailLimit) {
			return nil, fmt.Errorf("the chain diverged at input %d, t = %.4g: its mass spans y = %.3g to %.3g, past the limit of ±%d "+
				"standard deviations; check the Score, or use a Grid with more steps", tb.first+i, t, low, high, coreLimit)
		}
		for _, root := range curves[i].widen(low, high) {
			from, to := edge(root), edge(root+1)
			if to < coreLow || from > coreHigh {
				cells = append(cells, growing{cell{low: from, high: to}, i, tb.Tolerance * tailTolerance})
				continue
			}
			share := func(n int) float64 { return (from*float64(tb.Cells-n) + to*float64(n)) / float64(tb.Cells) }
			for n := range tb.Cells {
				cells = append(cells, growing{cell{low: share(n), high: share(n + 1)}, i, tb.Tolerance})
			}
			tb.addChecks(&checks, i, from, to)
			curves[i].audited++
		}
	}
	for nodes := []int{0, 1, 2, 3, 4}; len(cells) > 0; nodes = []int{1, 3} {
		if err := tb.evaluate(ctx, t, cells, nodes); err != nil {
			return nil, err
		}
		cells = settle(t, cells, curves)
	}
	return curves, tb.check(ctx, t, checks)
}

// extent returns the ranges of an input's points, and of their cores.
func extent(lists [][]Request, input int) (low, high, coreLow, coreHigh float64) {
	low, high, coreLow, coreHigh = math.Inf(1), math.Inf(-1), math.Inf(1), math.Inf(-1)
	for _, list := range lists {
		least, greatest := Span(list[input].Core)
		coreLow, coreHigh = min(coreLow, least), max(coreHigh, greatest)
		if len(list[input].Core) < len(list[input].Points) {
			least, greatest = Span(list[input].Points)
		}
		low, high = min(low, least), max(high, greatest)
	}
	return low, high, coreLow, coreHigh
}

// Span returns the least and greatest value. If any is not a number, so are both.
func Span(values []float64) (low, high float64) {
	low, high = math.Inf(1), math.Inf(-1)
	for _, v := range values {
		if !(v >= low && v <= high) {
			low, high = min(low, v), max(high, v)
		}
	}
	return low, high
}

// values returns the score itself at some points.
func (tb *Table) values(ctx context.Context, t float64, at device.Points) ([]float64, error) {
	values, err := tb.device.Values(ctx, t, at)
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
func (tb *Table) evaluate(ctx context.Context, t float64, cells []growing, nodes []int) error {
	var at device.Points
	rows := make([]int, 0, len(cells)*len(nodes))
	for c := range cells {
		for _, n := range nodes {
			shared := n == 0 && c > 0 && cells[c-1].input == cells[c].input && cells[c-1].high == cells[c].low
			if y := cells[c].node(n); !shared {
				if n == 4 {
					y = cells[c].high
				}
				at.Add(tb.first+cells[c].input, 1, y)
			}
			rows = append(rows, len(at.Y)-1)
		}
	}
	values, err := tb.values(ctx, t, at)
	if err != nil {
		return err
	}
	for j, row := range rows {
		cells[j/len(nodes)].values[nodes[j%len(nodes)]] = values[row]
	}
	return nil
}

// settle moves the cells that fit into their curves, and returns the halves of the others.
func settle(t float64, cells []growing, curves []Curve) (halves []growing) {
	for _, c := range cells {
		if c.misfit() <= allowed(c.tolerance, t, c.values[2]) || c.high-c.low <= narrowestCell {
			curves[c.input].pieces = append(curves[c.input].pieces, c.piece())
			continue
		}
		left, right := c.halves()
		halves = append(halves, growing{left, c.input, c.tolerance}, growing{right, c.input, c.tolerance})
	}
	return halves
}
