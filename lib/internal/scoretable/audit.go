package scoretable

import (
	"context"
	"math"
	"slices"

	"github.com/varpath/varpath/lib/internal/device"
)

// Halving sees only its own nodes, so a wave that is in step with them, or a bump between them, passes for smooth.
// The audit compares the finished curves with the score at other points. Those move on by the golden ratio
// from one time to the next, so they line up with no halving, and over a chain they leave no wide gap.

const (
	// maxError is the largest error at one point, as a multiple of what a cell is allowed.
	maxError = 30
	// maxDrift bounds the mean error integrated over time, as a multiple of the tolerance. It catches
	// a faint wave, whose alias an ODE would add up.
	maxDrift = 2
	// bulkRoots is the number of roots that a standard normal law fills.
	bulkRoots = 6
	// With fewer checks than EnoughChecks, inputs may pass by luck. So all fail if one in loneFailures does.
	EnoughChecks, loneFailures = 4, 10
)

type audit struct {
	// times counts the times so far. The latest was at last, and gap before the one before it.
	times     int
	last, gap float64
	drift     []float64
	failed    []bool
	failures  int
}

func newAudit(inputs int) audit {
	return audit{drift: make([]float64, inputs), failed: make([]bool, inputs)}
}

func (a *audit) reach(t float64) {
	if a.times++; a.times > 1 {
		a.gap = math.Abs(t - a.last)
	}
	a.last = t
}

// Missed marks the inputs at which the table is not to be trusted.
func (tb *Table) Missed() []bool {
	if tb.Checks < EnoughChecks && tb.failures > 1 && tb.failures*loneFailures > tb.size {
		return slices.Repeat([]bool{true}, tb.size)
	}
	return slices.Clone(tb.failed)
}

// addChecks adds a root's points.
func (tb *Table) addChecks(checks *device.Points, input int, from, to float64) {
	_, offset := math.Modf(float64(tb.times)*math.Phi + float64(tb.first+input)*math.Sqrt2)
	for n := range tb.Checks {
		checks.Add(tb.first+input, 1, from+(to-from)*(float64(n)+offset)/float64(tb.Checks))
	}
}

func (tb *Table) check(ctx context.Context, t float64, at device.Points) error {
	values, err := tb.values(ctx, t, at)
	var tabulated []float64
	for row, value := range values {
		i := int(at.Owners[row]) - tb.first
		tabulated = tb.curves[t][i].At(tabulated, at.Y[row:row+1], false)
		miss := math.Abs(tabulated[0] - value)
		tb.drift[i] += miss * tb.gap / float64(tb.Checks*max(bulkRoots, tb.curves[t][i].audited))
		if !tb.failed[i] && (miss > maxError*allowed(tb.Tolerance, t, value) || tb.drift[i] > maxDrift*tb.Tolerance) {
			tb.failed[i] = true
			tb.failures++
		}
	}
	return err
}
