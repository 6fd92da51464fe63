package pipeline

import (
	"context"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/combin"

	"github.com/varpath/varpath/internal/table"
	"github.com/varpath/varpath/lib/dataset"
)

// withoutSlips returns the rows to fit: all but those whose target is far from all others for no reason that an input shows.
func withoutSlips(ctx context.Context, data training, names []string, lines []int) []int {
	var notices table.Notices
	slipped := map[int]bool{}
	for t, name := range names {
		var where []string
		for _, i := range unexplained(data.rows.X, farRows(data.scaled[t], 3)) {
			slipped[i] = true
			where = append(where, fmt.Sprintf("%g on line %d", data.y[t][i], lines[i]))
		}
		if where != nil {
			notices.Add("Warning: left out some rows, where the targets in %s are far from all others and no input explains it.", name,
				"Warning: left out the rows where the target %q is far from all others and no input explains it: %s. "+
					"Correct them, or set the keep-wild option if they are true.",
				name, strings.Join(where, ", "))
		}
	}
	notify(ctx, notices.Lines())
	return slices.DeleteFunc(upTo(len(lines)), func(i int) bool { return slipped[i] })
}

// farRows returns at most a few rows at each end of a column, which lie beyond a gap of some multiple of the others' span.
// Values that are spread over decades must be far on a logarithmic scale too, or they are only a long tail.
func farRows(column []float64, gap float64) (far []int) {
	v, n := slices.Sorted(slices.Values(column)), len(column)
	distinct := slices.Compact(slices.Clone(v))
	if len(distinct) < 20 {
		return nil
	}
	few := min(5, max(1, n/50))
	span := v[n-1-few] - v[few]
	// These are NaN, and so compare as false, unless the values have one sign.
	usualDecades := math.Abs(math.Log10(distinct[len(distinct)*9/10] / distinct[len(distinct)/10]))
	isGap := func(inner, outer float64) bool {
		longTail := usualDecades > 1 && math.Abs(math.Log10(outer/inner)) < usualDecades
		return math.Abs(outer-inner) > gap*span && !longTail
	}
	low, high := v[0], v[n-1]
	for k := 1; k <= few; k++ {
		if isGap(v[k], v[k-1]) {
			low = v[k]
		}
		if isGap(v[n-1-k], v[n-k]) {
			high = v[n-1-k]
		}
	}
	for i, value := range column {
		if value < low || value > high {
			far = append(far, i)
		}
	}
	return far
}

// unexplained returns the far rows that are scattered over the inputs, as slips of the hand would be.
// An input explains those that crowd in it more closely than chance allows, or that stand apart in it too.
func unexplained(x [][]float64, far []int) []int {
	const level = 0.03
	if far == nil {
		return nil
	}
	explained := map[int]bool{}
	n, inputs := float64(len(x)), float64(len(x[0]))
	for j := range x[0] {
		column := dataset.Column(x, j)
		for _, i := range farRows(column, 0.3) {
			explained[i] = true
		}
		// A stretch of the input runs between two far rows, or from one of them to an end of the range.
		ends := append(pick(column, far), math.Inf(-1), math.Inf(1))
		for _, low := range ends {
			for _, high := range ends {
				within := func(value float64) bool { return low <= value && value <= high }
				inside := slices.DeleteFunc(slices.Clone(far), func(i int) bool { return !within(column[i]) })
				share, free := float64(floats.Count(within, column))/n, float64(len(inside))
				if !math.IsInf(low, 0) && !math.IsInf(high, 0) {
					free-- // the stretch was put where one of them lies
				}
				chance := 2 * float64(combin.Binomial(len(far), len(inside))) * math.Pow(share, free)
				for _, i := range inside {
					explained[i] = explained[i] || chance*inputs < level
				}
			}
		}
	}
	return slices.DeleteFunc(far, func(i int) bool { return explained[i] })
}

var allNines = regexp.MustCompile(`^-?9[9.]*9$`)

// hintAtPlaceholders points out a repeated value far from the rest of its column, if it is also written as a placeholder is:
// in nines, or as the only negative value.
func hintAtPlaceholders(ctx context.Context, data *table.Data, targets []string) {
	var notices table.Notices
	check := func(name string, column []float64) {
		values, counts := tabulate(column)
		last := len(values) - 1
		if last < 7 {
			return
		}
		for end, next := range []int{1, last - 1} {
			value, count := values[end*last], counts[end*last]
			isFar := math.Abs(value-values[next]) > values[last-1]-values[1]
			isCode := allNines.MatchString(strconv.FormatFloat(value, 'f', -1, 64)) || value < 0 && values[1] >= 0
			if count > 1 && isFar && isCode {
				notices.Add(fmt.Sprintf("Warning: %%s are often %g. If that stands for a missing value, set --missing=%[1]g.", value), name,
					"Warning: column %q is %g on %g rows, far from its other values. "+
						"If that stands for a missing value, set the missing option to %[2]g (--missing=%[2]g).", name, value, count)
			}
		}
	}
	for _, column := range data.Columns {
		if column.Field.Kind == table.Number {
			check(column.Field.Name, dataset.Column(data.X, column.First))
		}
	}
	for t, name := range targets {
		check(name, dataset.Column(data.Y, t))
	}
	notify(ctx, notices.Lines())
}
