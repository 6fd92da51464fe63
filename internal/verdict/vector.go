package verdict

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"
)

// A wrong dependence between coordinates shows in the variance or the shape of their sums and differences.
const (
	// allPairs is the longest response of which every pair is viewed, in every part of the rows.
	allPairs = 6
	// A longer response has too many pairs. Half of its rows choose the chosenPairs that look worst, and the other half judge them.
	chosenPairs = 8
)

// allResponses names the projections of more than a pair.
const allResponses = "the responses"

// withoutEchoes keeps the first of the faults that one wrong dependence gives to several projections. A pair says more than a longer sum.
func withoutEchoes(faults []Finding) []Finding {
	hasPair := slices.ContainsFunc(faults, func(f Finding) bool { return f.Kind == Dependence && f.Response != allResponses })
	kept := []Finding{}
	for _, f := range faults {
		repeats := func(k Finding) bool { return k.Kind == Dependence && k.Response == f.Response && k.Along == f.Along }
		if f.Kind != Dependence || !slices.ContainsFunc(kept, repeats) && (f.Response != allResponses || !hasPair) {
			kept = append(kept, f)
		}
	}
	return kept
}

// term is one coordinate of a projection, which is standardized by its pool.
type term struct {
	coordinate int
	weight     float64
}

func (t *trial) projections() (views []*view) {
	dim := t.dim()
	if dim > allPairs {
		return t.chosenProjections()
	}
	for a := range dim {
		for b := a + 1; b < dim; b++ {
			views = append(views, t.pairViews(a, b, nil)...)
		}
	}
	for _, v := range views {
		v.cuts = append(v.cuts, t.inputs...)
	}
	if dim > 2 {
		views = append(views, t.sumView())
	}
	return views
}

func (t *trial) pairViews(a, b int, leftOut []bool) []*view {
	name := fmt.Sprintf("%s and %s", t.response(a), t.response(b))
	return []*view{
		t.projection(name, "their sum", []term{{a, 1}, {b, 1}}, leftOut),
		t.projection(name, "their difference", []term{{a, 1}, {b, -1}}, leftOut),
	}
}

func (t *trial) sumView() *view {
	v := t.projection(allResponses, "their sum", termsOf(slices.Repeat([]float64{1}, t.dim())), nil)
	v.cuts = append(v.cuts, t.inputs...)
	return v
}

func termsOf(weights []float64) (terms []term) {
	for j, weight := range weights {
		terms = append(terms, term{j, weight})
	}
	return terms
}

// rounding is the spread below which a projection is constant, as when the coordinates always have one sum.
const rounding = 1e-4

func (t *trial) projection(name, what string, terms []term, leftOut []bool) *view {
	var one []float64
	pool := func(dst []float64, row int) []float64 {
		if leftOut != nil && leftOut[row] {
			return dst
		}
		dst = append(dst, make([]float64, t.size+1)...)
		for _, term := range terms {
			one = standardize(t.poolOf(one[:0], row, term.coordinate))
			floats.AddScaled(dst, term.weight, one)
		}
		if floats.Norm(dst, math.Inf(1)) < rounding {
			return dst[:0]
		}
		return dst
	}
	return &view{name: name, what: what, coordinate: -1, pool: pool, cuts: []*cut{t.all}}
}

// standardize works in place. Equal values become zeros.
func standardize(pool []float64) []float64 {
	mean, squares := centre(pool)
	floats.AddConst(-mean, pool)
	if squares > 0 {
		floats.Scale(math.Sqrt(float64(len(pool))/squares), pool)
	}
	return pool
}

// chosenProjections are the sum of all coordinates, and the pairs and weighted sums in which half of the rows differ most from the samples.
func (t *trial) chosenProjections() []*view {
	choosing := make([]bool, len(t.Y))
	for i, unit := range t.unit {
		choosing[i] = unit%2 == 0
	}
	observed, predicted := t.correlations(choosing)
	type pair struct {
		a, b int
		gap  float64
	}
	var pairs []pair
	fisher := func(correlation float64) float64 { return math.Atanh(0.999 * correlation) }
	for a := range t.dim() {
		for b := a + 1; b < t.dim(); b++ {
			pairs = append(pairs, pair{a, b, math.Abs(fisher(observed.At(a, b)) - fisher(predicted.At(a, b)))})
		}
	}
	slices.SortStableFunc(pairs, func(p, q pair) int { return cmp.Compare(q.gap, p.gap) })
	views := []*view{t.sumView()}
	for _, p := range pairs[:chosenPairs] {
		views = append(views, t.pairViews(p.a, p.b, choosing)...)
	}
	for _, weights := range extremeDirections(observed, predicted) {
		views = append(views, t.projection(allResponses, "a weighted sum", termsOf(weights), choosing))
	}
	return views
}

// correlations returns those of the standardized responses of some rows, and those of a few of their samples.
func (t *trial) correlations(rows []bool) (observed, predicted *mat.SymDense) {
	dim, few := t.dim(), min(t.size, 8)
	var responses, samples []float64
	pools := make([][]float64, dim)
	for i := range t.Y {
		if !rows[i] {
			continue
		}
		for j := range pools {
			pools[j] = standardize(t.poolOf(pools[j][:0], i, j))
			responses = append(responses, pools[j][t.size])
		}
		for s := range few {
			for _, pool := range pools {
				samples = append(samples, pool[s])
			}
		}
	}
	return correlationsOf(responses, dim), correlationsOf(samples, dim)
}

// correlationsOf gives a constant coordinate none.
func correlationsOf(values []float64, dim int) *mat.SymDense {
	c := new(mat.SymDense)
	stat.CorrelationMatrix(c, mat.NewDense(len(values)/dim, dim, values), nil)
	for a := range dim {
		for b := a + 1; b < dim; b++ {
			if !(math.Abs(c.At(a, b)) < 1+rounding) {
				c.SetSym(a, b, 0)
			}
		}
	}
	return c
}

// extremeDirections returns the weights of the sums whose observed variance is least and greatest beside the predicted one.
// They are the first and last eigenvectors of their difference, after whitening by their sum.
func extremeDirections(observed, predicted *mat.SymDense) (directions [][]float64) {
	dim := observed.SymmetricDim()
	both := mat.NewSymDense(dim, nil)
	both.AddSym(observed, predicted)
	for j := range dim {
		both.SetSym(j, j, 2.01) // a little more than 2, for coordinates that determine each other
	}
	var cholesky mat.Cholesky
	var inverse mat.TriDense
	if !cholesky.Factorize(both) || inverse.InverseTri(cholesky.RawU()) != nil {
		return nil
	}
	var difference, whitened, vectors mat.Dense
	difference.Sub(observed, predicted)
	whitened.Product(inverse.T(), &difference, &inverse)
	var eigen mat.EigenSym
	if !eigen.Factorize(mat.NewSymDense(dim, whitened.RawMatrix().Data), true) {
		return nil
	}
	eigen.VectorsTo(&vectors)
	vectors.Mul(&inverse, &vectors)
	return [][]float64{mat.Col(nil, 0, &vectors), mat.Col(nil, dim-1, &vectors)}
}
