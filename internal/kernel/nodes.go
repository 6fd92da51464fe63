// Package kernel turns a scalar chain into a Markov chain on nodes, in plain Go.
//
// A step's kernel says where it takes each node. It can carry a law down the grid, and an outlook up it.
// Both use the same interpolation weights, so the two directions agree to rounding. That is why an average
// of an outlook is right even where the outlook has a jump that the nodes do not resolve, as it has between two modes.
package kernel

// Axis is an increasing list of numbers, prepared for interpolation by cubics. It has at least four.
type Axis struct {
	z []float64
	// inverse[j] holds 1/denominator for each Lagrange polynomial of the four numbers around the cell from z[j] to z[j+1].
	inverse [][4]float64
}

// NewAxis prepares an increasing list.
func NewAxis(z []float64) Axis {
	inverse := make([][4]float64, len(z))
	for j := 1; j < len(z)-2; j++ {
		around := z[j-1 : j+3]
		for a := range around {
			inverse[j][a] = 1
			for b := range around {
				if b != a {
					inverse[j][a] /= around[a] - around[b]
				}
			}
		}
	}
	return Axis{z, inverse}
}

func (a Axis) slice(first, end int) Axis { return Axis{a.z[first:end], a.inverse[first:end]} }

// cell returns the cell that holds z, or else the nearer of the outermost two. The search begins at the cell near.
func (a *Axis) cell(z float64, near int) int {
	for near > 0 && z < a.z[near] {
		near--
	}
	for near < len(a.z)-2 && z > a.z[near+1] {
		near++
	}
	return near
}

// outermost says that a cell lacks a node on one side for a cubic.
func (a *Axis) outermost(cell int) bool { return cell == 0 || cell == len(a.z)-2 }

// cubic returns the weights of the four nodes around a cell, for a point z inside it.
func (a *Axis) cubic(z float64, cell int) (w0, w1, w2, w3 float64) {
	around, inverse := (*[4]float64)(a.z[cell-1:]), &a.inverse[cell]
	d0, d1, d2, d3 := z-around[0], z-around[1], z-around[2], z-around[3]
	return d1 * d2 * d3 * inverse[0], d0 * d2 * d3 * inverse[1], d0 * d1 * d3 * inverse[2], d0 * d1 * d2 * inverse[3]
}

// Nodes are the points y = Centre + Scale·z of an axis.
type Nodes struct {
	Axis
	Centre, Scale float64
}

// Y returns the points.
func (n Nodes) Y() []float64 {
	y := make([]float64, len(n.z))
	for j, z := range n.z {
		y[j] = n.Centre + n.Scale*z
	}
	return y
}
