package pipeline

import (
	"errors"
	"math"
	"slices"
	"sort"
	"strconv"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mathext"
	"gonum.org/v1/gonum/stat"
)

// axis maps a target y to the standardized line u on which it is modelled.
//
// A diffusion has a density, and so gives no single value a probability. A value that needs one, such as a
// rating or a much repeated zero, is therefore an atom: it owns a whole cell of the line.
type axis struct {
	Warp warp `json:"warp"`
	// Atoms are in increasing order.
	Atoms []atom `json:"atoms,omitempty"`
	// Discrete says that the atoms' cells cover the line.
	Discrete bool `json:"discrete,omitempty"`
	// Step, if it is set, is the distance between the values of a count or the like. Each has a cell, whether or not it is an atom.
	// Origin is one of them.
	Step   float64     `json:"step,omitempty"`
	Origin float64     `json:"origin,omitempty"`
	Soft   []softLimit `json:"soft,omitempty"`
	// Reach, if it is set, is the normal score past which a law's mean and variance do not follow its tails.
	Reach float64 `json:"reach,omitempty"`
}

type atom struct {
	Value float64 `json:"value"`
	// Low and High bound the cell, and Middle is where the learners aim.
	Low    float64 `json:"low"`
	Middle float64 `json:"middle"`
	High   float64 `json:"high"`
	// Shift is how far the values above have been moved up, to make room for this cell and those before it.
	Shift float64 `json:"shift,omitempty"`
}

const (
	// A target with more values than maxLevels has a density, unless it is a count.
	maxLevels = 40
	// Its atoms are on at least this many rows, and this share of them.
	minAtomRows, minAtomShare = 4, 0.05
	// unbounded stands for the end of the line. JSON has no infinity.
	unbounded = 1e300
)

func newAxis(y []float64) axis {
	a, n := axis{Warp: newWarp(y)}, float64(len(y))
	// Undoing a strong warp blows up tails that no row has vouched for, and they would decide the moments.
	if a.heavy() {
		a.Reach = -mathext.NormalQuantile(0.5 / n)
	}
	values, counts := tabulate(y)
	last, few := len(values)-1, len(values) <= maxLevels
	repeated := 4*float64(floats.Count(func(count float64) bool { return count == 1 }, counts)) <= n-slices.Max(counts)
	var spikes []int
	for k, count := range counts {
		if count >= max(minAtomRows, minAtomShare*n) && (standsOut(counts, k) || few && repeated || values[k] == 0 && k == 0) {
			spikes = append(spikes, k)
		}
	}
	step := stepOf(values)
	isCount := step == 1 && values[0] >= 0 && !slices.ContainsFunc(spikes, func(k int) bool { return 0 < k && k < last })
	hasHoles := step == 0 || values[last]-values[0] > (float64(last)+0.5)*step
	switch {
	// Yes or no, or a list of values such as tariffs: the rows pile on each, and none lies between.
	case last == 1 || few && hasHoles && slices.Min(counts) >= minGroups:
		a.Discrete = true
		a.cover(values)
	case repeated && step > 0 && (few || isCount):
		a.Step, a.Origin = step, values[0]
		a.stop(values[0], -1)
		a.stop(values[last], 1)
	default:
		for _, k := range spikes {
			a.addSpike(values[k], counts[k]/n, k == 0, k == last)
		}
	}
	return a
}

// stepOf returns the least distance between increasing values if all distances are multiples of it, and else 0.
func stepOf(values []float64) float64 {
	step := math.Inf(1)
	for k, value := range values[1:] {
		step = min(step, value-values[k])
	}
	for _, value := range values {
		if steps := (value - values[0]) / step; math.Abs(steps-math.Round(steps)) > 1e-6 || steps > 1e6 {
			return 0
		}
	}
	return decimal(step)
}

// decimal removes the error that arithmetic adds to a number such as 0.3.
func decimal(value float64) float64 {
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(value, 'g', 14, 64), 64)
	return rounded
}

// cover shares the whole line among some values.
func (a *axis) cover(values []float64) {
	for k, value := range values {
		cell := atom{Value: value, Low: -unbounded, Middle: a.Warp.apply(value), High: unbounded}
		if k > 0 {
			cell.Low = (a.Atoms[k-1].Middle + cell.Middle) / 2
			a.Atoms[k-1].High = cell.Low
		}
		a.Atoms = append(a.Atoms, cell)
	}
}

// addSpike gives a cell to a value above all the atoms so far, which is on some share of the rows. No other value loses its place.
func (a *axis) addSpike(value, share float64, least, greatest bool) {
	switch {
	case least:
		a.stop(value, -1)
	case greatest:
		a.stop(value, 1)
	default:
		low, room := a.edge(value, 0), 2.5*share // as dense as the middle of a standard normal law
		a.Atoms = append(a.Atoms, atom{value, low, low + room/2, low + room, a.shiftBefore(len(a.Atoms)) + room})
	}
}

func (a axis) heavy() bool { return a.Warp.High-a.Warp.Low > 1.5 }

// tabulate returns the distinct values in increasing order, and how often each occurs.
func tabulate(y []float64) (values, counts []float64) {
	for i, v := range slices.Sorted(slices.Values(y)) {
		if i == 0 || v != values[len(values)-1] {
			values, counts = append(values, v), append(counts, 0)
		}
		counts[len(counts)-1]++
	}
	return values, counts
}

// standsOut tells a spike from the ties that rounding makes among all the common values.
func standsOut(counts []float64, k int) bool {
	nearby := slices.Sorted(slices.Values(counts[max(0, k-5):min(len(counts), k+6)]))
	return counts[k] >= 4*stat.Quantile(0.5, stat.Empirical, nearby, nil)
}

// place returns where a value lies on the line. A value outside all cells has Low = Middle = High.
func (a axis) place(y float64) atom {
	k := sort.Search(len(a.Atoms), func(k int) bool { return a.Atoms[k].Value >= y })
	if k < len(a.Atoms) && a.Atoms[k].Value == y {
		return a.Atoms[k]
	}
	u := clamp(a.Warp.apply(y), -unbounded, unbounded) + a.shiftBefore(k)
	for _, cell := range a.Atoms[max(0, k-1):min(k+1, len(a.Atoms))] {
		if cell.Low <= u && u <= cell.High {
			return cell
		}
	}
	if a.Step > 0 {
		y = a.nearestStep(y)
		return atom{Value: y, Low: a.edge(y, -1), Middle: a.edge(y, 0), High: a.edge(y, 1)}
	}
	return atom{Value: y, Low: u, Middle: u, High: u}
}

// value is the inverse of place.
func (a axis) value(u float64) float64 {
	k := sort.Search(len(a.Atoms), func(k int) bool { return a.Atoms[k].High >= u })
	if k < len(a.Atoms) && a.Atoms[k].Low <= u {
		return a.Atoms[k].Value
	}
	return a.nearestStep(a.Warp.undo(u - a.shiftBefore(k)))
}

func (a axis) nearestStep(y float64) float64 {
	if a.Step == 0 {
		return y
	}
	y = a.Origin + a.Step*math.Round((y-a.Origin)/a.Step)
	if math.Abs(y) < 1e-6*a.Step {
		return 0
	}
	if y == math.Trunc(y) {
		return y
	}
	return decimal(y)
}

func (a axis) shiftBefore(k int) float64 {
	if k == 0 {
		return 0
	}
	return a.Atoms[k-1].Shift
}

func (c atom) isCell() bool { return c.Low < c.High }

// describe says how the axis departs from a plain continuous target: first of several targets, then of this one.
func (a axis) describe(say func(ofMany, format string, args ...any)) {
	if a.Discrete {
		say("take only a few values, and are predicted among them.",
			"takes only %d values, so its quantiles and samples will be among them.", len(a.Atoms))
		return
	}
	if a.Step > 0 {
		say("move in steps, and are predicted in them.", "moves in steps of %g, and so will its quantiles and samples.", a.Step)
	}
	for _, cell := range a.Atoms {
		if cell.Low == -unbounded || cell.High == unbounded {
			say("have a limit that their predictions will not pass.", "has a limit, so its predictions will not pass %g.", cell.Value)
		} else {
			say("often take one value, which gets a probability of its own.",
				"is often exactly %g, so that value gets a probability of its own.", cell.Value)
		}
	}
	if a.heavy() {
		say("have heavy tails, and are fitted on a scale that pulls them in.",
			"has heavy tails, so it is fitted on a scale that pulls them in.")
	}
}

func (a axis) validate() error {
	if a.Discrete && (len(a.Atoms) == 0 || a.Atoms[0].Low != -unbounded) {
		return errors.New("a discrete target lacks some of its values")
	}
	if a.Step < 0 {
		return errors.New("a target's step is negative")
	}
	for k, cell := range a.Atoms {
		if !(cell.Low <= cell.High) || k > 0 && !(a.Atoms[k-1].Value < cell.Value && a.Atoms[k-1].High <= cell.Low) {
			return errors.New("a target's repeated values are out of order")
		}
	}
	return a.Warp.validate()
}
