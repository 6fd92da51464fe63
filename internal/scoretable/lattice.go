package scoretable

import (
	"cmp"
	"math"
	"slices"
)

// latticeStep is the distance between nodes in x, which a network sees standardized.
// It is no round number, so that evenly spaced features cannot all hide between the nodes.
const latticeStep = 0.015432

// Lattice is an evenly spaced set of inputs x, its nodes, at which the score is evaluated in place of the real inputs.
// Each real input lies among three nodes, and its score is interpolated from theirs, so neighbours share the cost.
// The nodes are at fixed multiples of latticeStep. Inputs that are not single numbers get the zero Lattice, which has none.
type Lattice struct {
	// Nodes are further inputs for the device, to follow the problem's.
	Nodes  [][]float64
	places []place
}

// place is where an input lies: among three nodes, at a position from 0 to 2.
type place struct {
	nodes    [3]int
	x, among float64
}

// NewLattice returns the lattice for a problem's conditions.
func NewLattice(conditions [][]float64) (l Lattice) {
	if slices.ContainsFunc(conditions, func(c []float64) bool { return len(c) != 1 || !(math.Abs(c[0]) < 1e6) }) {
		return l
	}
	owners := map[float64]int{}
	for _, c := range conditions {
		first := 2 * math.Floor(c[0]/latticeStep/2)
		p := place{x: c[0], among: c[0]/latticeStep - first}
		for n := range p.nodes {
			x := (first + float64(n)) * latticeStep
			if _, known := owners[x]; !known {
				owners[x] = len(conditions) + len(l.Nodes)
				l.Nodes = append(l.Nodes, []float64{x})
			}
			p.nodes[n] = owners[x]
		}
		l.places = append(l.places, p)
	}
	return l
}

// Order lists a problem's inputs so that those which share nodes are together.
func (l Lattice) Order() []int {
	order := make([]int, len(l.places))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(l.places[a].x, l.places[b].x) })
	return order
}
