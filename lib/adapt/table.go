package adapt

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/gomlx/gomlx/pkg/core/dtypes"
	"github.com/gomlx/gomlx/pkg/core/graph"

	"github.com/varpath/varpath/internal/engine"
	"github.com/varpath/varpath/internal/scorefile"
	"github.com/varpath/varpath/lib/dataset"
	"github.com/varpath/varpath/lib/ou"
)

// Table is a scalar response's score on a grid. It is the way in for a model that cannot be exported, such as trees.
//
// The score is taken as linear in y and in log t between the grid's points, and the last line goes on past each end of Y.
// A scalar x is interpolated too. An input of several numbers must be one of X.
type Table struct {
	X [][]float64
	// T and Y increase, and T is positive.
	T, Y []float64
	// Values is indexed by input, time and y.
	Values [][][]float64
}

// Limits on a Table.
const (
	MaxTableValues = 1 << 22
	MaxTableYs     = 4096
)

// ReadTable reads a Table.
//
// A file named *.npz has the arrays t, y, x and score. x has a row or a number for each input, and score is indexed by x, t and y.
// Any other is read as "varpath fit" reads a table, such as CSV. It has a row for each point of the grid, in any order,
// with the columns t, y, score, and x or else x1, x2 and so on. Other columns are ignored.
func ReadTable(ctx context.Context, path string) (Table, error) {
	grid, err := scorefile.Read(ctx, path, MaxTableValues)
	if err != nil {
		return Table{}, err
	}
	if err := Table(grid).validate(); err != nil {
		return Table{}, fmt.Errorf("%s: %w", path, err)
	}
	return Table(grid), nil
}

// Score returns the table as a score, in single precision.
func (tb Table) Score() (ou.Score, error) {
	if err := tb.validate(); err != nil {
		return ou.Score{}, fmt.Errorf("the table: %w", err)
	}
	var values []float32
	for _, row := range slices.Concat(tb.Values...) {
		values = engine.AppendFloats(values, row)
	}
	logT, knots := make([]float64, len(tb.T)), slices.Clone(tb.Y)
	for j, t := range tb.T {
		logT[j] = math.Log(t)
	}
	return ou.Score{
		Dim:       1,
		Weights:   []ou.Weight{{Dims: []int{len(values), 1}, Values: values}},
		Condition: tb.placeOfInput(),
		Clock: func(t float64) ([]float64, error) {
			j, share, inside := locate(logT, math.Log(t), 1e-6)
			if !inside {
				return nil, fmt.Errorf("the table's times run from %g to %g, and the solver asks for %g",
					math.Exp(logT[0]), math.Exp(logT[len(logT)-1]), t)
			}
			return []float64{float64(j * len(knots)), share}, nil
		},
		Graph: func(q ou.Query) *graph.Node { return interpolate(q, knots) },
	}, nil
}

// locate returns the interval of some knots that a value lies in, and how far along. It may lie past an end by the slack.
func locate(knots []float64, value, slack float64) (interval int, share float64, inside bool) {
	above, _ := slices.BinarySearch(knots, value)
	j := max(0, min(above-1, len(knots)-2))
	return j, (value - knots[j]) / (knots[j+1] - knots[j]), value >= knots[0]-slack && value <= knots[len(knots)-1]+slack
}

// placeOfInput returns the Condition: where two inputs' values start, and the share of the way from the first to the second.
func (tb Table) placeOfInput() func(x []float64) ([]float64, error) {
	size, order := len(tb.T)*len(tb.Y), make([]int, len(tb.X))
	for i := range order {
		order[i] = i
	}
	slices.SortFunc(order, func(a, b int) int { return slices.Compare(tb.X[a], tb.X[b]) })
	sorted := make([][]float64, len(order))
	for n, i := range order {
		sorted[n] = slices.Clone(tb.X[i])
	}
	first := dataset.Column(sorted, 0)
	// A file may have rounded its inputs to single precision.
	near := func(a, b float64) bool { return math.Abs(a-b) <= 1e-6*math.Abs(a) }
	return func(x []float64) ([]float64, error) {
		if err := dataset.CheckRow(x, len(sorted[0])); err != nil {
			return nil, err
		}
		n, found := slices.BinarySearchFunc(sorted, x, slices.Compare)
		if !found && len(x) == 1 && len(first) > 1 {
			if j, share, inside := locate(first, x[0], 0); inside {
				return []float64{float64(order[j] * size), float64(order[j+1] * size), share}, nil
			}
		}
		if !found {
			n = slices.IndexFunc(sorted, func(row []float64) bool { return slices.EqualFunc(row, x, near) })
		}
		if n < 0 {
			return nil, fmt.Errorf("the table has no values at x = %g: its inputs run from %g to %g", x, sorted[0], sorted[len(sorted)-1])
		}
		return []float64{float64(order[n] * size), float64(order[n] * size), 0}, nil
	}
}

func interpolate(q ou.Query, knots []float64) *graph.Node {
	g, n := q.Y.Graph(), len(knots)
	pick := func(column, row *graph.Node) *graph.Node {
		return graph.ConvertDType(graph.Gather(column, graph.ConvertDType(row, dtypes.Int32)), dtypes.Float64)
	}
	mix := func(low, high, share *graph.Node) *graph.Node {
		return graph.Add(low, graph.Mul(share, graph.Sub(high, low)))
	}
	// The cell of y is found by halving.
	cell, column := graph.ZerosLike(q.Y), graph.Const(g, dataset.Rows(knots...))
	for width := MaxTableYs / 2; width >= 1; width /= 2 {
		next := graph.MinScalar(graph.AddScalar(cell, width), n-2)
		cell = graph.StopGradient(graph.Where(graph.GreaterOrEqual(q.Y, pick(column, next)), next, cell))
	}
	low, high := pick(column, cell), pick(column, graph.OnePlus(cell))
	alongY := func(start *graph.Node) *graph.Node {
		row := graph.Add(start, cell)
		return mix(pick(q.Weights[0], row), pick(q.Weights[0], graph.OnePlus(row)), graph.Div(graph.Sub(q.Y, low), graph.Sub(high, low)))
	}
	alongT := func(start *graph.Node) *graph.Node {
		earlier := graph.Add(start, q.Clock[0])
		return mix(alongY(earlier), alongY(graph.AddScalar(earlier, n)), q.Clock[1])
	}
	input := graph.Split(q.PerRow(q.X), 1, 3)
	return mix(alongT(input[0]), alongT(input[1]), input[2])
}

func (tb Table) validate() error {
	if len(tb.X) == 0 || len(tb.X[0]) == 0 || len(tb.T) < 2 || len(tb.Y) < 2 {
		return errors.New("it needs an input, two times and two values of y")
	}
	if err := checkSize(len(tb.X), len(tb.T), len(tb.Y)); err != nil {
		return err
	}
	if !increases(append([]float64{0}, tb.T...)) {
		return errors.New("its times must be positive, and increase")
	} else if !increases(tb.Y) {
		return errors.New("its values of y must increase")
	}
	if len(tb.Values) != len(tb.X) {
		return fmt.Errorf("it has values for %d inputs, and %d inputs", len(tb.Values), len(tb.X))
	}
	seen := map[string]bool{}
	for i, x := range tb.X {
		if len(tb.Values[i]) != len(tb.T) || seen[fmt.Sprint(x)] {
			return fmt.Errorf("the input %g must stand once, with a row of values for each of the %d times", x, len(tb.T))
		}
		seen[fmt.Sprint(x)] = true
		for j, row := range tb.Values[i] {
			if err := cmp.Or(dataset.CheckRow(x, len(tb.X[0])), dataset.CheckRow(row, len(tb.Y))); err != nil {
				return fmt.Errorf("at x = %g and t = %g: %w", x, tb.T[j], err)
			}
		}
	}
	return nil
}

func checkSize(inputs, times, ys int) error {
	if ys > MaxTableYs || float64(inputs)*float64(times)*float64(ys) > MaxTableValues {
		return fmt.Errorf("a grid of %d inputs, %d times and %d values of y is past the limits of %d values of y and %d in all",
			inputs, times, ys, MaxTableYs, MaxTableValues)
	}
	return nil
}

func increases(axis []float64) bool {
	return dataset.CheckRow(axis, len(axis)) == nil && slices.IsSorted(axis) && len(slices.Compact(slices.Clone(axis))) == len(axis)
}
