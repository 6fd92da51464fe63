package scoretable

import (
	"cmp"
	"math"
	"slices"
	"sort"
)

// At fixed (t, x) the score of a scalar response is a curve in y. The y axis is cut into fixed intervals, numbered from
// zero in both directions. Each is called a root, because it is the root of a binary tree: it is halved, and its halves
// again, until a parabola fits the score in every leaf. The leaves are the cells. They depend on the score alone,
// and not on which points, samples or solvers happened to ask for them.
const (
	// rootWidth is no round number, so that evenly spaced modes cannot all hide between the nodes.
	rootWidth = 1.2345
	// narrowestCell ends the halving at a jump.
	narrowestCell = rootWidth / (1 << 14)
	// bucketsPerRoot is the resolution of the index that leads from y to its cell.
	bucketsPerRoot = 16
	// evenRoots lie on each side of zero. Beyond them the roots widen, so that far tails cost little.
	evenRoots = 16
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
	low, high, centre, scale float64
	// fine passes through all five nodes. coarse is the parabola, and serves to estimate errors.
	fine, coarse [5]float64
}

func (c *cell) piece() piece {
	v := &c.values
	oddOuter, oddInner := (v[4]-v[0])/2, (v[3]-v[1])/2
	evenOuter, evenInner := (v[4]+v[0])/2-v[2], (v[3]+v[1])/2-v[2]
	cubic, quartic := (4*oddOuter-8*oddInner)/3, (4*evenOuter-16*evenInner)/3
	return piece{
		low: c.low, high: c.high, centre: c.node(2), scale: 2 / (c.high - c.low),
		fine:   [5]float64{v[2], oddOuter - cubic, evenOuter - quartic, cubic, quartic},
		coarse: [5]float64{v[2], oddOuter, evenOuter},
	}
}

// at evaluates one of the piece's polynomials.
func (p *piece) at(y float64, a *[5]float64) float64 {
	u := (y - p.centre) * p.scale
	return a[0] + u*(a[1]+u*(a[2]+u*(a[3]+u*a[4])))
}

func sortPieces(pieces []piece) {
	slices.SortFunc(pieces, func(a, b piece) int { return cmp.Compare(a.high, b.high) })
}

// Curve is the score over the roots first ≤ r < end.
type Curve struct {
	first, end int
	pieces     []piece
	// buckets leads to the first piece that reaches into each bucket. It is nil while the curve grows.
	buckets []int32
	// audited counts the roots that have been checked.
	audited int
}

// edge returns the low end of a root.
func edge(root int) float64 {
	r := float64(root)
	if beyond := math.Abs(r)/evenRoots - 1; beyond > 0 {
		r = math.Copysign(evenRoots*math.Exp(beyond), r)
	}
	return r * rootWidth
}

// rootOf is the inverse of edge.
func rootOf(y float64) int {
	r := y / rootWidth
	if ratio := math.Abs(r) / evenRoots; ratio > 1 {
		r = math.Copysign(evenRoots*(1+math.Log(ratio)), r)
	}
	return int(math.Floor(r))
}

// widen makes the curve's range take in [low, high], and returns the roots that are new to it.
func (c *Curve) widen(low, high float64) (roots []int) {
	first, end := rootOf(low), rootOf(high)+1
	if c.first < c.end {
		first, end = min(first, c.first), max(end, c.end)
	}
	for r := first; r < end; r++ {
		if r < c.first || r >= c.end {
			roots = append(roots, r)
			c.buckets = nil
		}
	}
	c.first, c.end = first, end
	return roots
}

// even returns the curve's range of even roots, which the buckets cover.
func (c *Curve) even() (first, end int) {
	return min(max(c.first, -evenRoots), evenRoots), max(min(c.end, evenRoots), -evenRoots)
}

func (c *Curve) index() {
	sortPieces(c.pieces)
	first, end := c.even()
	c.buckets = make([]int32, (end-first)*bucketsPerRoot)
	p := 0
	for b := range c.buckets {
		inside := (float64(first) + float64(b)/bucketsPerRoot + 1e-9) * rootWidth
		for p < len(c.pieces)-1 && c.pieces[p].high <= inside {
			p++
		}
		c.buckets[b] = int32(p)
	}
}

// At sets dst to the score at points that the curve covers. A coarse look-up uses the parabolas.
func (c *Curve) At(dst, points []float64, coarse bool) []float64 {
	ordered := coarse || len(points) > 8 && slices.IsSorted(points[:8])
	if c.buckets == nil {
		c.index()
	}
	dst = slices.Grow(dst[:0], len(points))[:len(points)]
	first, _ := c.even()
	pieces, buckets, origin := c.pieces, c.buckets, float64(first*bucketsPerRoot)
	for i := 0; i < len(points); {
		y, p := points[i], 0
		if b := y*(bucketsPerRoot/rootWidth) - origin; b >= 0 && int(b) < len(buckets) {
			p = int(buckets[int(b)])
			for y > pieces[p].high && p < len(pieces)-1 {
				p++
			}
		} else {
			p = sort.Search(len(pieces)-1, func(p int) bool { return y <= pieces[p].high })
		}
		if ordered {
			i += pieces[p].run(dst[i:], points[i:], coarse)
		} else {
			dst[i] = pieces[p].at(y, &pieces[p].fine)
			i++
		}
	}
	return dst
}

// run evaluates the piece at the first point, and at those after it while they stay inside, as quadrature's nodes do.
// It returns their number.
func (p *piece) run(dst, points []float64, coarse bool) (n int) {
	dst = dst[:len(points)]
	low, high, centre, scale := p.low, p.high, p.centre, p.scale
	if a0, a1, a2 := p.coarse[0], p.coarse[1], p.coarse[2]; coarse {
		for ; n < len(points) && (points[n] > low && points[n] < high || n == 0); n++ {
			u := (points[n] - centre) * scale
			dst[n] = a0 + u*(a1+u*a2)
		}
		return n
	}
	a0, a1, a2, a3, a4 := p.fine[0], p.fine[1], p.fine[2], p.fine[3], p.fine[4]
	for ; n < len(points) && (points[n] > low && points[n] < high || n == 0); n++ {
		u := (points[n] - centre) * scale
		dst[n] = a0 + u*(a1+u*(a2+u*(a3+u*a4)))
	}
	return n
}
