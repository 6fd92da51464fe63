// Package scoretable tabulates a scalar response's score in y, and checks the table where it did not look.
//
// A chain asks for the score at thousands of points y with the same time and input, and a few dozen evaluations
// of the network can serve them all. A [Table] holds a [Curve] in y for each time and input: read curve.go first.
// A [Sheet] is the quicker kind for many inputs that are single numbers, in which neighbours share their evaluations.
package scoretable

import (
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/varpath/varpath/internal/device"
)

// The largest |y| that a table covers, in standard deviations of the training responses: for the bulk of a law,
// and for its far tails. A table widens as far as the mass goes, and past these gives an error: it never clips.
// A few samples past the first limit are no divergence: over a long horizon, an ODE on a trained network has such tails.
const coreLimit, tailLimit = 500, 1e7

// Settings say how closely a table follows the score.
type Settings struct {
	// Tolerance bounds √t times a cell's misfit. An error in the score acts for a time of about t
	// on a law about √t wide, so this weighs all times alike.
	Tolerance float64
	// Cells is the least number of cells in a root, and Checks the number of points at which a root is audited.
	Cells, Checks int
	// Far, if it is set, multiplies a sheet's tolerance beyond its even roots, where nodes hold almost no mass.
	Far float64
}

// Table holds the score's curves for some inputs. All solvers and samples share it.
type Table struct {
	device *device.Device
	curves map[float64][]Curve
	latest moment
	audit
}

// New returns an empty table for some of a device's inputs.
func New(d *device.Device, inputs []int, settings Settings) *Table {
	return &Table{device: d, curves: map[float64][]Curve{}, audit: newAudit(inputs, settings)}
}

// ForgetAfter drops the curves that a chain at time t has left behind.
func (tb *Table) ForgetAfter(t float64) {
	for time := range tb.curves {
		if time > t {
			delete(tb.curves, time)
		}
	}
}

// Request is the points at which one chain needs the score. The core is the part of them that holds
// nearly all of the mass: beyond it lie quadrature's far tails, where a rougher table does no harm.
type Request struct{ Points, Core []float64 }

// In the tails the tolerance is wider, and halving starts from several roots together. An ODE can throw its last nodes
// hundreds of standard deviations out, and a cell for each root would then take most of the score's evaluations.
const tailTolerance, tailRoots = 30, 8

// Cover extends the curves at time t over some lists of requests, each indexed by the table's inputs.
func (tb *Table) Cover(ctx context.Context, t float64, lists ...[]Request) ([]Curve, error) {
	if tb.curves[t] == nil {
		tb.curves[t] = make([]Curve, len(tb.inputs))
		tb.latest = tb.latest.next(t)
	}
	curves := tb.curves[t]
	var cells []growing
	var checks checks
	for i := range curves {
		low, high, coreLow, coreHigh := extent(lists, i)
		if !(max(-low, high) <= tailLimit) || max(-coreLow, coreHigh) > coreLimit && bulkEscaped(lists, i) {
			return nil, fmt.Errorf("the chain diverged at input %d, t = %.4g: its mass spans y = %.3g to %.3g, past the limit of ±%d "+
				"standard deviations; check the Score, or use a Grid with more steps", tb.inputs[i], t, low, high, coreLimit)
		}
		joined := 0 // the roots in the last cell, if it lies in the tails
		for _, root := range curves[i].widen(low, high) {
			from, to := edge(root), edge(root+1)
			if to < coreLow || from > coreHigh {
				if last := len(cells) - 1; 0 < joined && joined < tailRoots && cells[last].high == from {
					cells[last].high = to
					joined++
				} else {
					cells = append(cells, growing{cell{low: from, high: to}, i, tb.Tolerance * tailTolerance})
					joined = 1
				}
				continue
			}
			joined = 0
			share := func(n int) float64 { return (from*float64(tb.Cells-n) + to*float64(n)) / float64(tb.Cells) }
			for n := range tb.Cells {
				cells = append(cells, growing{cell{low: share(n), high: share(n + 1)}, i, tb.Tolerance})
			}
			tb.addChecks(&checks, tb.latest, i, from, to)
			curves[i].audited++
		}
	}
	if err := fit(ctx, tb.device, t, cells, tb.inputs, curves); err != nil {
		return nil, err
	}
	values, err := scoreAt(ctx, tb.device, t, checks.Points)
	var tabulated []float64
	for row, value := range values {
		i := checks.places[row]
		tabulated = curves[i].At(tabulated, checks.Y[row:row+1], false)
		tb.judge(i, t, value, tabulated[0]-value, tb.latest.gap, curves[i].audited)
	}
	return curves, err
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

// bulkEscaped says whether a chain has more than half of its core's points past the limit, at one input.
func bulkEscaped(lists [][]Request, input int) bool {
	return slices.ContainsFunc(lists, func(list []Request) bool {
		core := list[input].Core
		return 2*floats.Count(func(y float64) bool { return math.Abs(y) > coreLimit }, core) > len(core)
	})
}

// Span returns the least and greatest value. If any is not a number, so are both.
func Span(values []float64) (low, high float64) {
	low, high = math.Inf(1), math.Inf(-1)
	// Nodes mostly rise, so the ends leave the loop little to do.
	if n := len(values); n > 0 {
		low, high = min(values[0], values[n-1]), max(values[0], values[n-1])
	}
	for _, v := range values {
		if !(v >= low && v <= high) {
			low, high = min(low, v), max(high, v)
		}
	}
	return low, high
}
