package scoretable

import (
	"math"
	"slices"

	"github.com/varpath/varpath/internal/device"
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

// moment is one of a table's times: the count-th, and gap away from the one before.
type moment struct {
	t, gap float64
	count  int
}

func (m moment) next(t float64) moment {
	if m.count == 0 {
		return moment{t, 0, 1}
	}
	return moment{t, math.Abs(t - m.t), m.count + 1}
}

type audit struct {
	Settings
	// inputs are the device's inputs that are tabulated. The other slices follow it.
	inputs   []int
	drift    []float64
	failed   []bool
	failures int
}

func newAudit(inputs []int, settings Settings) audit {
	return audit{Settings: settings, inputs: inputs, drift: make([]float64, len(inputs)), failed: make([]bool, len(inputs))}
}

// Missed marks the inputs at which the table is not to be trusted.
func (a *audit) Missed() []bool {
	if a.Checks < EnoughChecks && a.failures > 1 && a.failures*loneFailures > len(a.inputs) {
		return slices.Repeat([]bool{true}, len(a.inputs))
	}
	return slices.Clone(a.failed)
}

// checks are points to audit, each with its input's place in the table.
type checks struct {
	device.Points
	places []int
}

// addChecks adds a root's points.
func (a *audit) addChecks(c *checks, m moment, i int, from, to float64) {
	_, offset := math.Modf(float64(m.count)*math.Phi + float64(a.inputs[i])*math.Sqrt2)
	for n := range a.Checks {
		c.Add(a.inputs[i], 1, from+(to-from)*(float64(n)+offset)/float64(a.Checks))
		c.places = append(c.places, i)
	}
}

// judge takes the score's value at one check, and the table's miss there. With those of the other roots, it stands for a gap in time.
func (a *audit) judge(i int, t, value, miss, gap float64, roots int) {
	miss = math.Abs(miss)
	a.drift[i] += miss * gap / float64(a.Checks*max(bulkRoots, roots))
	if !a.failed[i] && (miss > maxError*allowed(a.Tolerance, t, value) || a.drift[i] > maxDrift*a.Tolerance) {
		a.failed[i] = true
		a.failures++
	}
}
