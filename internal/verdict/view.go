package verdict

import (
	"math"
	"math/rand/v2"

	"github.com/varpath/varpath/internal/seed"
)

// view makes one number of the response: a coordinate, or a projection that shows the dependence between several.
type view struct {
	// name is the coordinate's, or says which coordinates are projected. what names the projection.
	name, what string
	// coordinate is −1 for a projection.
	coordinate int
	// pool appends a row's pool to dst. It appends nothing for a row that the view leaves out.
	pool func(dst []float64, row int) []float64
	cuts []*cut
	rows []row
	// swapped is the view's largest statistic under each swap.
	swapped   []float64
	questions []question
	// alike is each score's correlation between two rows of one unit.
	alike [scores]float64
	// bias is the error found in each row's mean, as the truth less the prediction. corrected says that any error was taken out.
	bias      []float64
	corrected bool
	faults    []Finding
	// swamped says that the mean is too far off for the other questions to be answered.
	swamped bool
	total   total
}

// asks says whether the view puts a score's question to a part.
func (v *view) asks(score int, p *part) bool {
	if score == meanScore {
		return v.coordinate >= 0 // a projection's mean follows from the coordinates'
	}
	return score == varianceScore || !p.ninth
}

// split sets a quarter of each row's samples aside, to sort the rows by their predicted mean and variance.
// Sorted by the pool's own samples, a part would be chosen for their luck.
type split struct {
	// A row takes the samples in this order, beginning at its offset. The first size of them join the pool.
	order, offset []int
	size          int
}

func newSplit(rows, samples int, random *rand.Rand) split {
	s := split{order: random.Perm(samples), offset: make([]int, rows), size: samples}
	for i := range s.offset {
		s.offset[i] = random.IntN(samples)
	}
	if samples >= 16 {
		s.size -= samples / 4
	}
	s.order = append(s.order, s.order...)
	return s
}

func (s split) pooled(row int) []int { return s.order[s.offset[row]:][:s.size] }
func (s split) aside(row int) []int  { return s.order[s.offset[row]:][s.size : len(s.order)/2] }

// trial is the state of one verdict.
type trial struct {
	Data
	split
	// y starts as a copy of Y. The errors that are found are taken out of it, so that none is blamed twice.
	y [][]float64
	// all is the cut with all rows, and inputs the cuts along the inputs.
	all    *cut
	inputs []*cut
	// unit numbers the rows' independent units.
	unit []int
	// threshold is what a statistic must pass to be sure.
	threshold float64
}

func newTrial(d Data) *trial {
	rows := len(d.Y)
	t := &trial{Data: d, split: newSplit(rows, d.samples(), seed.New(0, seed.Shuffle, 0, 0)), all: whole(rows)}
	for _, y := range d.Y {
		t.y = append(t.y, append([]float64(nil), y...))
	}
	values := make([]float64, rows)
	for j := 0; d.X != nil && j < min(len(d.X[0]), MaxInputs); j++ {
		for i, x := range d.X {
			values[i] = x[j]
		}
		if c := newCut(d.input(j), values); c.parts != nil {
			c.input = true
			t.inputs = append(t.inputs, c)
		}
	}
	return t
}

// pick appends coordinate j of some of a row's samples.
func (t *trial) pick(dst []float64, row, j int, samples []int) []float64 {
	values, dim := t.Samples[row], t.dim()
	for _, s := range samples {
		dst = append(dst, values[s*dim+j])
	}
	return dst
}

func (t *trial) poolOf(dst []float64, row, j int) []float64 {
	return append(t.pick(dst, row, j, t.pooled(row)), t.y[row][j])
}

func (t *trial) coordinateView(j int) *view {
	v := &view{name: t.response(j), coordinate: j, cuts: append([]*cut{t.all}, t.inputs...)}
	v.pool = func(dst []float64, row int) []float64 { return t.poolOf(dst, row, j) }
	if t.size == t.samples() {
		return v
	}
	means, spreads := make([]float64, len(t.Y)), make([]float64, len(t.Y))
	origin, unit := t.units(j)
	var aside []float64
	for i := range t.Y {
		aside = t.pick(aside[:0], i, j, t.aside(i))
		mean, squares := centre(aside)
		means[i] = origin + unit*mean
		spreads[i] = unit * math.Sqrt(squares/float64(len(aside)-1))
	}
	v.cuts = append(v.cuts, newCut("the predicted mean", means), newCut("the predicted spread", spreads))
	return v
}

// score scores the view's rows, and shows each pool's members to a function, if there is one.
func (t *trial) score(v *view, each func(row int, members [][scores]float64)) {
	s := newScorer(t.size + 1)
	v.rows = make([]row, len(t.Y))
	var pool []float64
	for i := range v.rows {
		pool = v.pool(pool[:0], i)
		v.rows[i] = s.score(pool)
		if each != nil && v.rows[i].informative {
			each(i, s.members)
		}
	}
}
