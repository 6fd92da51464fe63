package chain

import (
	"cmp"
	"math"
	"slices"
)

// At fixed (t, x) the score of a scalar response is a curve in y. The y axis is cut into fixed roots,
// and a root is halved until a parabola fits each of its cells. The cells therefore depend on the
// score alone, and not on which points, samples or solvers happened to ask for them.
const (
	// rootWidth is no round number, so that evenly spaced modes cannot all hide between the nodes.
	rootWidth = 1.2345
	// narrowestCell ends the halving at a jump.
	narrowestCell = rootWidth / (1 << 14)
	// bucketsPerRoot is the resolution of the index that leads from y to its cell.
	bucketsPerRoot = 16
)

// cell is a stretch of y with the score at five evenly spaced nodes.
type cell struct {
	low, high float64
	values    [5]float64
}

func (c *cell) node(i int) float64 { return c.low + (c.high-c.low)*float64(i)/4 }

// misfit is the larger distance of nodes 1 and 3 from the parabola through the other three.
func (c *cell) misfit() float64 {
	v := &c.values
	return max(math.Abs(v[1]-(3*v[0]+6*v[2]-v[4])/8), math.Abs(v[3]-(3*v[4]+6*v[2]-v[0])/8))
}

// halves returns the two halves, whose nodes 1 and 3 are still to be evaluated.
func (c *cell) halves() (cell, cell) {
	v, middle := &c.values, c.node(2)
	return cell{c.low, middle, [5]float64{0: v[0], 2: v[1], 4: v[2]}}, cell{middle, c.high, [5]float64{0: v[2], 2: v[3], 4: v[4]}}
}

// piece is a finished cell, as polynomials in u, which runs from −1 to 1 across it.
type piece struct {
	high, centre, scale float64
	// fine passes through all five nodes. coarse is the parabola, and serves to estimate errors.
	fine, coarse [5]float64
}

func (c *cell) piece() piece {
	v := &c.values
	oddOuter, oddInner := (v[4]-v[0])/2, (v[3]-v[1])/2
	evenOuter, evenInner := (v[4]+v[0])/2-v[2], (v[3]+v[1])/2-v[2]
	cubic, quartic := (4*oddOuter-8*oddInner)/3, (4*evenOuter-16*evenInner)/3
	return piece{
		high: c.high, centre: c.node(2), scale: 2 / (c.high - c.low),
		fine:   [5]float64{v[2], oddOuter - cubic, evenOuter - quartic, cubic, quartic},
		coarse: [5]float64{v[2], oddOuter, evenOuter},
	}
}

// curve is the score over the roots first ≤ r < end.
type curve struct {
	first, end int
	pieces     []piece
	// buckets leads to the first piece that reaches into each bucket. It is nil while the curve grows.
	buckets []int32
}

func rootOf(y float64) int { return int(math.Floor(y / rootWidth)) }

// widen makes the curve's range take in [low, high], and returns the roots that are new to it.
func (c *curve) widen(low, high float64) (roots []int) {
	first, end := rootOf(low), rootOf(high)+1
	if c.first < c.end {
		first, end = min(first, c.first), max(end, c.end)
	}
	for r := first; r < end; r++ {
		if r < c.first || r >= c.end {
			roots, c.buckets = append(roots, r), nil
		}
	}
	c.first, c.end = first, end
	return roots
}

func (c *curve) index() {
	slices.SortFunc(c.pieces, func(a, b piece) int { return cmp.Compare(a.high, b.high) })
	c.buckets = make([]int32, (c.end-c.first)*bucketsPerRoot+1)
	p := 0
	for b := range c.buckets {
		inside := (float64(c.first) + float64(b)/bucketsPerRoot + 1e-9) * rootWidth
		for p < len(c.pieces)-1 && c.pieces[p].high <= inside {
			p++
		}
		c.buckets[b] = int32(p)
	}
}

// at sets dst to the score at points that the curve covers.
func (c *curve) at(dst, points []float64, coarse bool) []float64 {
	if c.buckets == nil {
		c.index()
	}
	dst = resized(dst, len(points))
	pieces, buckets, origin := c.pieces, c.buckets, float64(c.first*bucketsPerRoot)
	for i, y := range points {
		p := int(buckets[int(y*(bucketsPerRoot/rootWidth)-origin)])
		for y > pieces[p].high && p < len(pieces)-1 {
			p++
		}
		piece := &pieces[p]
		u, a := (y-piece.centre)*piece.scale, &piece.fine
		if coarse {
			a = &piece.coarse
		}
		dst[i] = a[0] + u*(a[1]+u*(a[2]+u*(a[3]+u*a[4])))
	}
	return dst
}
