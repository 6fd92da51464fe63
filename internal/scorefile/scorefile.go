// Package scorefile reads a score's values on a grid, from a table with a row for each point or from NumPy's arrays.
package scorefile

import (
	"context"
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strings"

	"github.com/varpath/varpath/internal/npz"
	"github.com/varpath/varpath/internal/table"
	"github.com/varpath/varpath/lib/dataset"
	"github.com/varpath/varpath/lib/progress"
)

// Grid is what a file holds. Values is indexed by input, time and y.
type Grid struct {
	X      [][]float64
	T, Y   []float64
	Values [][][]float64
}

// Read reads a file, by the ending of its name. An array of more than maxValues is refused before it is read.
func Read(ctx context.Context, path string, maxValues int) (grid Grid, err error) {
	if strings.EqualFold(filepath.Ext(path), ".npz") {
		grid, err = readArrays(ctx, path, maxValues)
	} else {
		cells, readErr := table.ReadFile(ctx, path, table.Options{})
		if readErr != nil {
			return Grid{}, readErr // it names the file
		}
		for _, notice := range cells.Notices() {
			progress.Notify(ctx, notice)
		}
		grid, err = readRows(cells)
	}
	if err != nil {
		return Grid{}, fmt.Errorf("%s: %w", path, err)
	}
	return grid, nil
}

// inputNames returns x1, x2 and so on as far as the table has them, or else x.
func inputNames(cells *table.Table) (names []string) {
	for {
		next := fmt.Sprint("x", len(names)+1)
		if !slices.ContainsFunc(cells.Names(), func(name string) bool { return strings.EqualFold(name, next) }) {
			break
		}
		names = append(names, next)
	}
	if names == nil {
		return []string{"x"}
	}
	return names
}

func readRows(cells *table.Table) (Grid, error) {
	columns, err := cells.Numbers(append([]string{"t", "y", "score"}, inputNames(cells)...)...)
	if err != nil {
		return Grid{}, err
	}
	times, ys, scores := columns[0], columns[1], columns[2]
	inputs := make([][]float64, cells.Len())
	for row := range inputs {
		inputs[row] = dataset.Column(columns[3:], row)
	}

	var g Grid
	g.T = slices.Compact(slices.Sorted(slices.Values(times)))
	g.Y = slices.Compact(slices.Sorted(slices.Values(ys)))
	g.X = slices.CompactFunc(slices.SortedFunc(slices.Values(inputs), slices.Compare), slices.Equal)
	if size := float64(len(g.X)) * float64(len(g.T)) * float64(len(g.Y)); size != float64(len(inputs)) {
		return Grid{}, fmt.Errorf("its %d inputs, %d times and %d values of y make a grid of %.0f points, and it has %d rows: "+
			"each point must stand once", len(g.X), len(g.T), len(g.Y), size, len(inputs))
	}
	g.fold(slices.Repeat([]float64{math.NaN()}, len(inputs)))
	for row, x := range inputs {
		i, _ := slices.BinarySearchFunc(g.X, x, slices.Compare)
		j, _ := slices.BinarySearch(g.T, times[row])
		k, _ := slices.BinarySearch(g.Y, ys[row])
		if !math.IsNaN(g.Values[i][j][k]) {
			return Grid{}, fmt.Errorf("the point x = %g, t = %g, y = %g stands twice", x, g.T[j], g.Y[k])
		}
		g.Values[i][j][k] = scores[row]
	}
	return g, nil
}

func (g *Grid) fold(flat []float64) {
	curves := slices.Collect(slices.Chunk(flat, len(g.Y)))
	g.Values = slices.Collect(slices.Chunk(curves, len(g.T)))
}

func readArrays(ctx context.Context, path string, maxValues int) (Grid, error) {
	file, err := npz.Open(path)
	if err != nil {
		return Grid{}, err
	}
	defer file.Close()
	values, shapes := map[string][]float64{}, map[string][]int{}
	for _, name := range []string{"t", "y", "x", "score"} {
		array, err := file.Array(name)
		if err != nil {
			return Grid{}, fmt.Errorf("it needs the arrays t, y, x and score: %w", err)
		}
		if len(array.Shape) == 0 || array.Len() == 0 || array.Len() > maxValues {
			return Grid{}, fmt.Errorf("the array %q has the shape %v: it must be a list, and the limit is %d values",
				name, array.Shape, maxValues)
		}
		if values[name], err = array.Numbers(ctx); err != nil {
			return Grid{}, err
		}
		shapes[name] = array.Shape
	}

	g := Grid{T: values["t"], Y: values["y"]}
	g.X = slices.Collect(slices.Chunk(values["x"], len(values["x"])/shapes["x"][0]))
	if want := []int{len(g.X), len(g.T), len(g.Y)}; !slices.Equal(shapes["score"], want) {
		return Grid{}, fmt.Errorf(`the array "score" has the shape %v, and x, t and y make it %v`, shapes["score"], want)
	}
	g.fold(values["score"])
	if g.T[0] > g.T[len(g.T)-1] { // as a sampler lists them
		slices.Reverse(g.T)
		for _, curves := range g.Values {
			slices.Reverse(curves)
		}
	}
	return g, nil
}
