package pipeline

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"sort"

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
	// Discrete says that the cells cover the line.
	Discrete bool `json:"discrete,omitempty"`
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
	// A discrete target has at most maxLevels values, and few rows whose value is on no other row.
	maxLevels, maxSingletonShare = 40, 0.05
	// Any other target's atoms are on at least this many rows, and this share of them.
	minAtomRows, minAtomShare = 4, 0.05
	// unbounded stands for the end of the line. JSON has no infinity.
	unbounded = 1e300
)

func newAxis(y []float64) axis {
	a := axis{Warp: newWarp(y)}
	values, counts := tabulate(y)
	singletons := 0.0
	for _, count := range counts {
		if count == 1 {
			singletons++
		}
	}
	n, last := float64(len(y)), len(values)-1
	a.Discrete = len(values) <= maxLevels && singletons <= maxSingletonShare*n && float64(len(values)) <= n/3
	shift := 0.0
	for k, value := range values {
		isEnd := k == 0 || k == last
		common := counts[k] >= max(minAtomRows, minAtomShare*n)
		if !a.Discrete && (!common || !isEnd && !standsOut(counts, k)) {
			continue
		}
		room := 0.0
		if !a.Discrete && !isEnd {
			room = 2.5 * counts[k] / n // as dense as the middle of a standard normal law
		}
		v := a.Warp.apply(value)
		cell := atom{Value: value, Low: -unbounded, Middle: v + shift + room/2, High: unbounded, Shift: shift + room}
		if k > 0 {
			cell.Low = (a.Warp.apply(values[k-1])+v)/2 + shift
		}
		if shift += room; k < last {
			cell.High = (v+a.Warp.apply(values[k+1]))/2 + shift
		}
		a.Atoms = append(a.Atoms, cell)
	}
	// Undoing a strong warp blows up tails that no row has vouched for, and they would decide the moments.
	if a.heavy() {
		a.Reach = -mathext.NormalQuantile(0.5 / n)
	}
	// An amount that comes near zero and never passes it is taken to stop there.
	if len(y) >= 50 && values[0] >= 0 && a.Warp.apply(values[0])-a.Warp.apply(0) < 0.5 {
		a.stop(0, math.Inf(1))
	}
	return a
}

func (a axis) heavy() bool { return a.Warp.High-a.Warp.Low > 1.5 }

var (
	shareName   = regexp.MustCompile(`(?i)(^|[^\pL])(share|proportion|prop|fraction|frac|probability|prob)($|[^\pL])`)
	percentName = regexp.MustCompile(`(?i)percent|(^|[^\pL])pct($|[^\pL])|%`)
)

// bound stops the axis at given bounds. Without any, it finds a proportion or a percentage by its name, or by
// values that crowd up to 1 or 100 and never pass it.
func (a *axis) bound(name string, y, given []float64) {
	if given != nil {
		a.Atoms = slices.DeleteFunc(a.Atoms, atom.isBound)
		a.stop(given[0], given[1])
		return
	}
	for _, whole := range []float64{1, 100} {
		near := float64(floats.Count(func(v float64) bool { return v > 0.95*whole }, y))
		named := percentName.MatchString(name) && (whole == 100) == (slices.Max(y) > 1) || whole == 1 && shareName.MatchString(name)
		if slices.Min(y) >= 0 && slices.Max(y) <= whole && (named || near >= max(4, 0.02*float64(len(y)))) {
			a.stop(0, whole)
			return
		}
	}
}

// stop gives all that lies past each finite bound to the bound itself, unless a much repeated value ends the axis already.
func (a *axis) stop(low, high float64) {
	if u := a.Warp.apply(low); low > math.Inf(-1) && (len(a.Atoms) == 0 || a.Atoms[0].Low != -unbounded) {
		a.Atoms = slices.Insert(a.Atoms, 0, atom{Value: low, Low: -unbounded, Middle: u, High: u})
	}
	if n := len(a.Atoms); high < math.Inf(1) && (n == 0 || a.Atoms[n-1].High != unbounded) {
		u := a.Warp.apply(high) + a.shiftBefore(n)
		a.Atoms = append(a.Atoms, atom{Value: high, Low: u, Middle: u, High: unbounded, Shift: a.shiftBefore(n)})
	}
}

func (c atom) isBound() bool { return c.Middle == c.Low || c.Middle == c.High }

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
	return atom{Value: y, Low: u, Middle: u, High: u}
}

// value is the inverse of place.
func (a axis) value(u float64) float64 {
	k := sort.Search(len(a.Atoms), func(k int) bool { return a.Atoms[k].High >= u })
	if k < len(a.Atoms) && a.Atoms[k].Low <= u {
		return a.Atoms[k].Value
	}
	return a.Warp.undo(u - a.shiftBefore(k))
}

func (a axis) shiftBefore(k int) float64 {
	if k == 0 {
		return 0
	}
	return a.Atoms[k-1].Shift
}

func (c atom) isCell() bool { return c.Low < c.High }

// notices says how the axis departs from a plain continuous target.
func (a axis) notices(name string, y []float64) (notices []string) {
	if a.Discrete {
		return []string{fmt.Sprintf("The target %q takes only %d values, so its quantiles and samples will be among them.",
			name, len(a.Atoms))}
	}
	for _, cell := range a.Atoms {
		if cell.Value == 0 && cell.High == cell.Middle {
			notices = append(notices, fmt.Sprintf("The target %q is never negative, so its predictions will not be negative either. "+
				"The bounds option can change that.", name))
		} else if cell.isBound() {
			notices = append(notices, fmt.Sprintf("The predictions of %q will not pass %g. The bounds option can change that.", name,
				cell.Value))
		} else {
			notices = append(notices, fmt.Sprintf(
				"The target %q is often exactly %g, so that value gets a probability of its own.", name, cell.Value))
		}
	}
	if a.heavy() {
		notices = append(notices, fmt.Sprintf(
			"The target %q has heavy tails (from %g to %g), so it is fitted on a scale that pulls them in.",
			name, slices.Min(y), slices.Max(y)))
	}
	return notices
}

func (a axis) validate() error {
	if a.Discrete && (len(a.Atoms) == 0 || a.Atoms[0].Low != -unbounded) {
		return errors.New("a discrete target lacks some of its values")
	}
	for k, cell := range a.Atoms {
		if !(cell.Low <= cell.High) || k > 0 && !(a.Atoms[k-1].Value < cell.Value && a.Atoms[k-1].High <= cell.Low) {
			return errors.New("a target's repeated values are out of order")
		}
	}
	return a.Warp.validate()
}
