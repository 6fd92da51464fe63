package scoretable

import (
	"math"
	"slices"
)

// Strips have evenStrips roots on each side of zero. Beyond them few samples go, and each root is as wide as all before it.
const stripCells, evenStrips = 64, 4

// stripEdge returns the low end of a strip's root.
func stripEdge(root int) float64 {
	if beyond := max(root, -root) - evenStrips; beyond > 0 {
		return math.Copysign(evenStrips*rootWidth*float64(int(1)<<beyond), float64(root))
	}
	return float64(root) * rootWidth
}

// stripRoot is the inverse of stripEdge.
func stripRoot(y float64) int {
	r := y / rootWidth
	if ratio := math.Abs(r) / evenStrips; ratio > 1 {
		_, doublings := math.Frexp(ratio)
		r = math.Copysign(float64(evenStrips+doublings)-0.5, r)
	}
	return int(math.Floor(r))
}

// slack widens the tolerance with the root, so that a far sample's error stays the same share of its size.
func (s Settings) slack(root int) float64 {
	beyond := max(root+1, -root) - evenStrips
	if beyond <= 0 {
		return 1
	}
	return float64(int(1)<<beyond) * max(1, s.Far)
}

// strip is one narrow piece of a sheet: the score at one time and one x, over one root of the y axis.
// It holds the values at evenly spaced y, and is a line between them, so a look-up needs no search.
type strip struct {
	values [stripCells + 1]float64
	// bent says that lines do not follow the score.
	bent bool
}

// fill reads a strip from the pieces that cover its root.
func (s *strip) fill(pieces []piece, root int, t, tolerance float64) {
	v, from, to := &s.values, stripEdge(root), stripEdge(root+1)
	sortPieces(pieces)
	for j := range v {
		y := from + (to-from)*float64(j)/stripCells
		for y > pieces[0].high && len(pieces) > 1 {
			pieces = pieces[1:]
		}
		v[j] = pieces[0].at(y, &pieces[0].fine)
	}
	limit := 8 * allowed(tolerance, t, v[stripCells/2]) // a line misses a parabola by an eighth of the second difference
	for j := 1; j < stripCells && !s.bent; j++ {
		s.bent = math.Abs(v[j-1]-2*v[j]+v[j+1]) > limit
	}
}

// straight says that the middle of three neighbouring strips lies halfway between the others.
func straight(s [3]*strip, t, tolerance float64) bool {
	limit := allowed(tolerance, t, s[1].values[stripCells/2])
	for j, middle := range &s[1].values {
		if math.Abs(middle-(s[0].values[j]+s[2].values[j])/2) > limit {
			return false
		}
	}
	return !s[0].bent && !s[1].bent && !s[2].bent
}

// blend is an input's score over one root: a share of the way from one strip to another.
type blend struct {
	from, to *strip
	share    float64
}

func (b blend) node(j int) float64 {
	return b.from.values[j] + b.share*(b.to.values[j]-b.from.values[j])
}

// position counts the cells from the low end of a root to y.
func position(root int, y float64) (cell int, rest float64) {
	u := stripCells * (y - stripEdge(root)) / (stripEdge(root+1) - stripEdge(root))
	cell = max(0, min(int(u), stripCells-1))
	return cell, u - float64(cell)
}

// Band is the score at one time and input, laid out for many look-ups.
type Band struct {
	first int
	// cells holds each cell's line, as its value at y = 0 and its slope, from the root first on.
	cells [][2]float64
}

func (b *Band) set(first int, blends []blend) {
	b.first, b.cells = first, slices.Grow(b.cells[:0], len(blends)*stripCells)[:len(blends)*stripCells]
	for r, part := range blends {
		cells, low := (*[stripCells][2]float64)(b.cells[r*stripCells:]), part.node(0)
		from, to := &part.from.values, &part.to.values
		edge := stripEdge(first + r)
		width := (stripEdge(first+r+1) - edge) / stripCells
		perWidth := 1 / width
		for j := range cells {
			high := from[j+1] + part.share*(to[j+1]-from[j+1])
			slope := (high - low) * perWidth
			cells[j] = [2]float64{low - slope*edge, slope}
			low = high
			edge += width
		}
	}
}

// Cells are counted from a fixed origin, so that rounding does not depend on a band's range.
// No cell has the number 0, which some processors make of NaN.
const origin = evenStrips*stripCells + 1

// At sets dst to the score at some points, and says whether the band covers them all.
func (b *Band) At(dst, points []float64) bool {
	first := max(b.first, -evenStrips)
	var even [][2]float64
	if end := min(b.first+len(b.cells)/stripCells, evenStrips); first < end {
		even = b.cells[(first-b.first)*stripCells : (end-b.first)*stripCells]
	}
	dst = dst[:len(points)]
	for i := 0; ; i++ {
		i += lookUp(dst[i:], points[i:], even, origin+first*stripCells)
		if i == len(points) {
			return true
		}
		if !(math.Abs(points[i]) <= coreLimit) {
			return false
		}
		root := stripRoot(points[i])
		if root < b.first || (root-b.first)*stripCells >= len(b.cells) {
			return false
		}
		cell, _ := position(root, points[i])
		c := b.cells[(root-b.first)*stripCells+cell]
		dst[i] = c[0] + c[1]*points[i]
	}
}

// lookUp is the loop in which sampling spends its time. It returns the place of the first point outside the cells.
//
//go:noinline
func lookUp(dst, points []float64, cells [][2]float64, first int) int {
	dst = dst[:len(points)]
	for i, y := range points {
		n := int(y*(stripCells/rootWidth)+origin) - first
		if uint(n) >= uint(len(cells)) {
			return i
		}
		dst[i] = cells[n][0] + cells[n][1]*y
	}
	return len(points)
}
