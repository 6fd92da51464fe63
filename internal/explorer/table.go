package explorer

import (
	"math"

	"github.com/varpath/varpath/lib/ou"
)

// The table's nodes are even in u = z/(tableBend + |z|), where z counts standard deviations from the true mean.
// So they are close in the bulk, and the last of them lies some two hundred standard deviations out.
const (
	tableBend  = 5.0
	tableHalf  = 40 // nodes on each side of the mean
	tableNodes = 2*tableHalf - 1
	// maxRows bounds the memory that dragging the horizon can take.
	maxRows = 2000
)

// table stands in for a network at one input. The chains ask for the score at thousands of points a time,
// and the table answers from the network's values at about fifty.
type table struct {
	forward *forward
	// x is the standardized input, and mean and variance are those of the true law there.
	x, mean, variance float64
	// bend is tableBend, or less for a mixture, whose score has more detail in the bulk.
	bend float64
	rows map[float64]*row
}

// row is the table at one time. Its scores and cubics are made when they are first needed.
type row struct {
	network func(y float64) float64
	// centre is the true mean, and bend is the table's, in units of y.
	centre, bend float64
	y, score     [tableNodes]float64
	known        [tableNodes]bool
	cells        [tableNodes - 1]cell
}

// cell holds the score between two nodes, as a cubic in the distance from the first.
type cell struct {
	ready          bool
	c0, c1, c2, c3 float64
}

// at returns the score at one time.
func (tb *table) at(t float64) func(y float64) float64 {
	if r, found := tb.rows[t]; found {
		return r.interpolate
	}
	if len(tb.rows) >= maxRows {
		clear(tb.rows)
	}
	centre, variance := ou.Moments(t, tb.mean, tb.variance)
	r := &row{network: tb.forward.at(tb.x, t), centre: centre, bend: tb.bend * math.Sqrt(variance)}
	for i := range r.y {
		u := float64(i-tableHalf+1) / tableHalf
		r.y[i] = centre + r.bend*u/(1-math.Abs(u))
	}
	tb.rows[t] = r
	return r.interpolate
}

func (r *row) interpolate(y float64) float64 {
	offset := y - r.centre
	place := tableHalf*offset/(r.bend+math.Abs(offset)) + tableHalf - 1
	i := 0
	if place > 0 {
		i = min(int(place), len(r.cells)-1)
	}
	c := &r.cells[i]
	if !c.ready {
		*c = r.fit(i)
	}
	d := y - r.y[i]
	return c.c0 + d*(c.c1+d*(c.c2+d*c.c3))
}

// fit returns the cubic through the four nodes around a cell. The outermost cells are lines,
// which go on beyond the table as a ReLU network does.
func (r *row) fit(i int) cell {
	slope := func(j int) float64 { return (r.node(j+1) - r.node(j)) / (r.y[j+1] - r.y[j]) }
	if i == 0 || i == len(r.cells)-1 {
		return cell{ready: true, c0: r.node(i), c1: slope(i)}
	}
	// These are Newton's divided differences, for the nodes in the order i, i + 1, i − 1, i + 2.
	first := slope(i)
	second := (first - slope(i-1)) / (r.y[i+1] - r.y[i-1])
	nextSecond := (slope(i+1) - first) / (r.y[i+2] - r.y[i])
	third := (nextSecond - second) / (r.y[i+2] - r.y[i-1])
	right, left := r.y[i+1]-r.y[i], r.y[i-1]-r.y[i]
	return cell{
		ready: true,
		c0:    r.node(i),
		c1:    first - second*right + third*right*left,
		c2:    second - third*(right+left),
		c3:    third,
	}
}

func (r *row) node(i int) float64 {
	if !r.known[i] {
		r.score[i] = r.network(r.y[i])
		r.known[i] = true
	}
	return r.score[i]
}
