package metric

import (
	"cmp"
	"errors"
	"slices"
	"sort"

	"gonum.org/v1/gonum/stat"
)

var errConstant = errors.New("metric: a correlation is undefined when a variable is constant")

// Pearson is the linear correlation of x and y. It is an error if either is constant.
func Pearson(x, y []float64) (float64, error) {
	if err := checkPaired("x", x, "y", y); err != nil {
		return 0, err
	}
	if slices.Min(x) == slices.Max(x) || slices.Min(y) == slices.Max(y) {
		return 0, errConstant
	}
	return finite(max(-1, min(1, stat.Correlation(unitScale(x), unitScale(y), nil))))
}

// unitScale keeps sums of squares from overflowing or vanishing.
func unitScale(values []float64) []float64 {
	largest, scaled := max(-slices.Min(values), slices.Max(values)), make([]float64, len(values))
	for i, v := range values {
		scaled[i] = v / largest
	}
	return scaled
}

// Spearman is the correlation of the ranks of x and y. Ties share their mean rank.
func Spearman(x, y []float64) (float64, error) {
	if err := checkPaired("x", x, "y", y); err != nil {
		return 0, err
	}
	return Pearson(ranks(x), ranks(y))
}

func ranks(values []float64) []float64 {
	ordered, rank := sorted(values), make([]float64, len(values))
	for i, v := range values {
		below := sort.SearchFloat64s(ordered, v)
		notAbove := sort.Search(len(ordered), func(j int) bool { return ordered[j] > v })
		rank[i] = float64(below+notAbove+1) / 2
	}
	return rank
}

// Correlations holds one number for each column of Table 2. R2 is the share of y's variance that the
// least-squares line on x explains.
type Correlations struct {
	Pearson, Spearman, R2 float64
}

// Correlate computes all three measures of how x goes with y.
func Correlate(x, y []float64) (Correlations, error) {
	r, linearErr := Pearson(x, y)
	rho, rankErr := Spearman(x, y)
	if err := cmp.Or(linearErr, rankErr); err != nil {
		return Correlations{}, err
	}
	return Correlations{r, rho, r * r}, nil
}
