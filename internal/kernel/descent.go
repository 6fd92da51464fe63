package kernel

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// Step is step k of two chains, one with the learned score and one with the true score, from the same nodes.
type Step struct {
	// Time is t_k. Y holds the nodes there, and Mass the oracle chain's law on them.
	Time    float64
	Y, Mass []float64
	// Learned and True lead to the nodes of t_{k−1}. Step 0 has neither.
	Learned, True Kernel
	// Raise is set for a solver that adds noise before its step. It leads from t_k to Y and Mass, which are then at the raised time.
	Raise *Kernel
}

const (
	// Nodes are this many to a standard deviation of the oracle chain. Noise smooths a law, so it needs fewer.
	nodesPerSD, noisyNodesPerSD = 40, 16
	// Beyond about bulk standard deviations the nodes' spacing grows with their distance, out to farthest.
	bulk, farthest = 3, 1e5
	// startReach is how many standard deviations of the start are carried.
	startReach = 7.5
	// negligible is the share of the mass and the variance below which a node is not needed.
	negligible = 1e-14
)

// Descent walks the oracle chain down a grid, and lays nodes that follow its mean and standard deviation.
// At each time its user moves the nodes Y by both scores, and hands them to Step.
type Descent struct {
	// Y holds the present nodes, and Mass the oracle chain's law on them.
	Y, Mass []float64
	// Visits is the sum of the laws of all chains that have changed to the learned score by now. The nodes cover it.
	Visits []float64

	axis    Axis
	spacing float64
	raise   *Kernel
	steps   []Step
}

// NewDescent starts from N(mean, sd²). The resolution multiplies the number of nodes.
func NewDescent(mean, sd float64, noisy bool, resolution float64) *Descent {
	spacing := 1 / (nodesPerSD * resolution)
	if noisy {
		spacing = 1 / (noisyNodesPerSD * resolution)
	}
	half := int(bulk * math.Asinh(farthest/bulk) / spacing)
	z := make([]float64, 2*half+1)
	for j := range z {
		z[j] = bulk * math.Sinh(float64(j-half)*spacing/bulk)
	}
	d := &Descent{axis: NewAxis(z), spacing: spacing}
	nodes := Nodes{d.covering(-startReach, startReach), mean, sd}
	d.Y = nodes.Y()
	for _, z := range nodes.z {
		width := math.Hypot(z, bulk)
		d.Mass = append(d.Mass, width*math.Exp(-z*z/2))
	}
	floats.Scale(1/floats.Sum(d.Mass), d.Mass)
	d.Visits = d.Mass
	return d
}

// covering returns the stretch of the axis from low to high, with room for a cubic at both ends.
func (d *Descent) covering(low, high float64) Axis {
	first, _ := slices.BinarySearch(d.axis.z, low)
	end, _ := slices.BinarySearch(d.axis.z, high)
	return d.axis.slice(max(first-3, 0), min(end+3, len(d.axis.z)))
}

// Raise takes y to decay·y + √noise·Z before the next Step, in both chains.
func (d *Descent) Raise(decay, noise float64) error {
	moved := floats.ScaleTo(make([]float64, len(d.Y)), decay, d.Y)
	raise, _, err := d.advance(moved, moved, noise)
	d.raise = &raise
	return err
}

// Step takes the step from time t, given Φ(Y) under each score and the variance of the noise. It keeps both slices.
func (d *Descent) Step(t float64, learned, truth []float64, noise float64) (err error) {
	step := Step{Time: t, Y: d.Y, Mass: d.Mass, Raise: d.raise}
	step.Learned, step.True, err = d.advance(learned, truth, noise)
	if err != nil {
		return fmt.Errorf("at t = %.4g %w", t, err)
	}
	d.steps = append(d.steps, step)
	d.raise = nil
	return nil
}

// Finish ends the descent at t_0, and returns its steps with step k at entry k.
func (d *Descent) Finish(t float64) []Step {
	steps := slices.Concat(d.steps, []Step{{Time: t, Y: d.Y, Mass: d.Mass}})
	slices.Reverse(steps)
	return steps
}

// advance lays the next nodes, makes both kernels, and moves the laws there.
func (d *Descent) advance(learned, truth []float64, noise float64) (byLearned, byTruth Kernel, err error) {
	if sum := floats.Sum(learned) + floats.Sum(truth); math.IsNaN(sum) || math.IsInf(sum, 0) {
		return Kernel{}, Kernel{}, errors.New("a step is not finite: check both scores")
	}
	mean, variance := Moments(truth, d.Mass)
	variance += noise
	if !(variance > 0) || math.IsInf(variance, 0) {
		return Kernel{}, Kernel{}, fmt.Errorf("the oracle chain has the variance %g: use a grid with more steps", variance)
	}
	sd, noiseSD := math.Sqrt(variance), math.Sqrt(noise)

	learnedLow, learnedHigh := reach(learned, d.Visits, mean, sd, noiseSD)
	trueLow, trueHigh := reach(truth, d.Mass, mean, sd, noiseSD)
	low, high := min(learnedLow, trueLow), max(learnedHigh, trueHigh)
	if max(-low, high) > farthest {
		return Kernel{}, Kernel{}, fmt.Errorf("the chain diverged, to %.3g standard deviations of the oracle's: "+
			"check the score, or use a grid with more steps", max(-low, high))
	}
	to := Nodes{d.covering(low, high), mean, sd}

	// The rule's points grow with the number of cells that the noise spans.
	cells := noiseSD / (sd * d.spacing)
	rule := Hermite(1 + 2*int(math.Ceil(0.75*cells)))
	byLearned = Kernel{to, learned, noiseSD, rule}
	byTruth = Kernel{to, truth, noiseSD, rule}

	d.Y = to.Y()
	d.Mass = byTruth.Push(d.Mass)
	d.Visits = byLearned.Push(d.Visits)
	floats.Add(d.Visits, d.Mass)
	return byLearned, byTruth, nil
}

// reach returns the range that moved masses and their noise fill, in standard deviations sd from a mean.
func reach(moved, mass []float64, mean, sd, noiseSD float64) (low, high float64) {
	for j, y := range moved {
		z := (y - mean) / sd
		excess := math.Abs(mass[j]) * (1 + z*z) / negligible
		if excess <= 1 {
			continue
		}
		spread := 0.0
		if noiseSD > 0 {
			spread = math.Sqrt(2*math.Log(excess)) * noiseSD / sd // where the noise's density has used up the excess
		}
		low = min(low, z-spread)
		high = max(high, z+spread)
	}
	return low, high
}

// Moments returns the mean and variance of values with some masses, which sum to one.
func Moments(values, mass []float64) (mean, variance float64) {
	mean = floats.Dot(values, mass)
	for j, value := range values {
		variance += mass[j] * (value - mean) * (value - mean)
	}
	return mean, variance
}

// Over returns the mean and variance of Y₀ when y has some masses.
func (o Outlook) Over(mass []float64) (mean, variance float64) {
	mean, variance = Moments(o.Mean, mass)
	return mean, variance + floats.Dot(o.Var, mass)
}

// Check reports steps that no Descent has made.
func Check(steps []Step) error {
	if len(steps) < 2 {
		return errors.New("there are no steps")
	}
	nodes := 0
	for k, step := range steps {
		n := len(step.Y)
		whole := n >= 4 && len(step.Mass) == n
		if k > 0 {
			whole = whole && step.Learned.leads(n, nodes) && step.True.leads(n, nodes)
		}
		nodes = n
		if step.Raise != nil {
			nodes = len(step.Raise.Moved)
			whole = whole && step.Raise.leads(nodes, n)
		}
		if !whole {
			return fmt.Errorf("step %d does not fit the nodes of its neighbours", k)
		}
	}
	return nil
}

func (k Kernel) leads(from, to int) bool {
	return len(k.Moved) == from && len(k.To.z) == to && len(k.Noise.Z) > 0 && len(k.Noise.Z) == len(k.Noise.Weight)
}
