package pipeline

import (
	"cmp"
	"math"
	"slices"
)

// A limit that no training row has passed may be real, or the rows may only have happened to stay inside it.
// It is hard, and nothing can pass it, if the user gives it or the rows pile against it. Otherwise it is soft:
// a row like the training rows keeps a small chance of passing it, and a row past their range as much as it needs.

// softLimit holds the chance beyond the point At of the line down to Chance. Side is −1 for a floor and 1 for a ceiling.
type softLimit struct {
	At     float64 `json:"at"`
	Side   float64 `json:"side"`
	Chance float64 `json:"chance"`
}

// piledRows is the number of rows that held-out guesses must expect beyond a limit where none is. That has a chance of e⁻⁷.
const piledRows = 7

// learnLimits settles both ends of the axis.
func (a *axis) learnLimits(y []float64, heldOut heldOutTarget, bounds []float64) {
	if a.Discrete {
		return
	}
	sorted := slices.Sorted(slices.Values(y))
	least, greatest := sorted[0], sorted[len(y)-1]
	// The round limits are those of an amount, a proportion and a percentage.
	floor, ceiling := math.Inf(-1), math.Inf(1)
	if least >= 0 {
		floor = 0
		for _, whole := range []float64{1, 100} {
			if 0.9*whole < greatest && greatest <= whole {
				ceiling = whole
			}
		}
	}
	if bounds != nil {
		floor, ceiling = bounds[0], bounds[1]
	}
	slices.Reverse(sorted)
	a.settle(1, ceiling, bounds != nil, sorted, heldOut)
	// Rows that pile against 1 or 100 are shares of a whole, and so have a floor too.
	isShare := slices.ContainsFunc(a.Atoms, func(cell atom) bool { return cell.Value == ceiling && cell.High == unbounded })
	slices.Reverse(sorted)
	a.settle(-1, floor, bounds != nil || isShare, sorted, heldOut)
}

// settle does one end. The values are in order from that end inwards.
func (a *axis) settle(side, limit float64, certain bool, values []float64, heldOut heldOutTarget) {
	n, end := float64(len(values)), values[0]
	soften := func(value float64) { a.Soft = append(a.Soft, softLimit{a.edge(value, side), side, 0.5 / n}) }
	if a.Step > 0 {
		// The stages were fitted as if the last value were a limit. Its rows show whether they would have gone further.
		rows, beyond := 0, 0.0
		for i, at := range heldOut.places {
			if at.Value == end {
				rows++
				beyond += heldOut.beyond(i, a.edge(end, side), side) / max(heldOut.beyond(i, a.edge(end, -side), side), 1e-12)
			}
		}
		if !certain && beyond >= max(piledRows, n/100) {
			return
		}
		a.Atoms = slices.DeleteFunc(a.Atoms, func(cell atom) bool { return cell.Value == end })
		if !certain && rows >= minGroups {
			soften(end)
			return
		}
		limit = a.nearestStep(limit - side*0.499*a.Step) // the last step inside it
	}
	if math.IsInf(limit, 0) || slices.ContainsFunc(a.Atoms, func(cell atom) bool { return cell.Value == end }) {
		return
	}
	beyond := 0.0
	for i := range heldOut.places {
		beyond += heldOut.beyond(i, a.edge(limit, side), side)
	}
	// Rows that pile against a limit come as near to it as to each other. Without that, heavy tails alone would make a case.
	near := math.Abs(limit-end) <= math.Abs(end-values[MinRows-1])
	if certain || near && beyond >= max(piledRows, n/200) {
		a.stop(limit, side)
	} else {
		soften(limit)
	}
}

// beyond returns the chance that a row's held-out guess gives to one side of a point of the line.
func (t heldOutTarget) beyond(i int, u, side float64) float64 {
	return normalCDF(-side * t.shape.apply(t.guesses[i].normalScore(u)))
}

// edge returns the point of the line at which a value outside all atoms ends, on one side.
func (a axis) edge(value, side float64) float64 {
	k, _ := slices.BinarySearchFunc(a.Atoms, value, func(cell atom, value float64) int { return cmp.Compare(cell.Value, value) })
	return a.Warp.apply(value+side*a.Step/2) + a.shiftBefore(k)
}

// stop gives all that lies past a limit to the limit itself.
func (a *axis) stop(limit, side float64) {
	cell := atom{Value: limit, Low: -unbounded, Middle: a.edge(limit, 0), High: unbounded}
	if side < 0 {
		cell.High = a.edge(limit, 1)
		a.Atoms = slices.Insert(a.Atoms, 0, cell)
	} else {
		cell.Low, cell.Shift = a.edge(limit, -1), a.shiftBefore(len(a.Atoms))
		a.Atoms = append(a.Atoms, cell)
	}
}

// within moves the chance that lies beyond a soft limit to just inside it. What the row's distance from the training range
// has added to that chance stays: inside is its guess before that.
func (l Law) within(limit softLimit, inside logistic) Law {
	beyond := func(guess logistic) float64 {
		w, _ := across(l.z, l.w, guess.normalScore(limit.At))
		return normalCDF(-limit.Side * w)
	}
	kept := max(limit.Chance, beyond(l.guess)-beyond(inside))
	share := kept / beyond(l.guess)
	if !(share < 1) {
		return l
	}
	edge := l.guess.normalScore(limit.At)
	return l.reshaped([]float64{edge, edge - limit.Side/20}, func(z, below float64) float64 {
		switch {
		case limit.Side*(z-edge) < 0:
			return below
		case limit.Side < 0:
			return share * below
		}
		return 1 - share*(1-below)
	})
}
