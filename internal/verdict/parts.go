package verdict

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/distuv"
)

// bins is the number of equal shares into which a cut sorts the rows. Three of them make a third.
const bins = 9

// minPart is the fewest rows that are asked a question.
const minPart = 8

// cut sorts the rows by some value that does not depend on their responses: an input, or the predicted mean or variance.
type cut struct {
	// along names the value. It is empty for the cut that keeps all rows together.
	along string
	input bool
	bin   []uint8
	// parts lists the thirds, and then the ninths.
	parts []*part
}

// part is the rows in some neighbouring bins of a cut.
type part struct {
	cut        *cut
	first, end int
	rows       []int32
	// share is their share of all rows, and low and high the range of the cut's value.
	share, low, high float64
	ninth            bool
	// units is the effective number of independent units among the rows, and critical the 95% point of Student's t for so many.
	units, critical float64
}

// whole returns the cut that has one part, with all rows.
func whole(rows int) *cut {
	c := &cut{bin: make([]uint8, rows)}
	c.parts = []*part{c.part(0, 1, make([]float64, rows))}
	return c
}

// newCut keeps equal values together, so that a category is never split.
func newCut(along string, values []float64) *cut {
	n := len(values)
	sorted, order := slices.Clone(values), make([]int, n)
	floats.Argsort(sorted, order)
	c := &cut{along: along, bin: make([]uint8, n)}
	for first, end := 0, 0; first < n; first = end {
		for end < n && sorted[end] == sorted[first] {
			end++
		}
		for _, i := range order[first:end] {
			c.bin[i] = uint8(bins * (first + end - 1) / (2 * n))
		}
	}
	var ninths []*part
	for first := 0; first < bins; first += 3 {
		third := c.part(first, first+3, values)
		if len(third.rows) >= minPart && len(third.rows) < n {
			c.parts = append(c.parts, third)
		}
		for bin := first; bin < first+3; bin++ {
			ninth := c.part(bin, bin+1, values)
			ninth.ninth = true
			if len(ninth.rows) >= minPart && len(ninth.rows) < len(third.rows) {
				ninths = append(ninths, ninth)
			}
		}
	}
	c.parts = append(c.parts, ninths...)
	return c
}

func (c *cut) part(first, end int, values []float64) *part {
	p := &part{cut: c, first: first, end: end, low: math.Inf(1), high: math.Inf(-1)}
	for i, bin := range c.bin {
		if first <= int(bin) && int(bin) < end {
			p.rows = append(p.rows, int32(i))
			p.low, p.high = min(p.low, values[i]), max(p.high, values[i])
		}
	}
	p.share = float64(len(p.rows)) / float64(len(c.bin))
	return p
}

func (p *part) isWhole() bool { return p.cut.along == "" }

// group puts the rows of each unit together, and counts the units. A few large ones count as few, however many small ones there are.
func (p *part) group(unit []int) {
	slices.SortStableFunc(p.rows, func(a, b int32) int { return cmp.Compare(unit[a], unit[b]) })
	_, squares := p.total(unit, func(int32) float64 { return 1 })
	p.units = float64(len(p.rows)) * float64(len(p.rows)) / squares
	p.critical = distuv.StudentsT{Sigma: 1, Nu: max(p.units-1, 0.5)}.Quantile(1 - level)
}

// total sums a value over the rows, and the squares of each unit's sum. The rows must be grouped.
func (p *part) total(unit []int, value func(row int32) float64) (sum, squares float64) {
	ofUnit := 0.0
	for n, i := range p.rows {
		ofUnit += value(i)
		if n+1 == len(p.rows) || unit[p.rows[n+1]] != unit[i] {
			sum += ofUnit
			squares += ofUnit * ofUnit
			ofUnit = 0
		}
	}
	return sum, squares
}
