package adapt

import (
	"archive/zip"
	"context"
	"fmt"
	"math"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"github.com/gomlx/gomlx/pkg/core/dtypes"
	"github.com/gomlx/gomlx/pkg/core/tensors/numpy"

	"github.com/varpath/varpath/internal/engine"
	"github.com/varpath/varpath/internal/table"
	"github.com/varpath/varpath/lib/progress"
)

// ReadTable reads a Table.
//
// A file named *.npz has the arrays t, y, x and score. x has a row or a number for each input, and score is indexed by x, t and y.
// Any other is read as "varpath fit" reads a table, such as CSV. It has a row for each point of the grid, in any order,
// with the columns t, y, score, and x or else x1, x2 and so on. Other columns are ignored.
func ReadTable(ctx context.Context, path string) (tb Table, err error) {
	if strings.EqualFold(filepath.Ext(path), ".npz") {
		err = engine.Guard(func() error { return tb.readArrays(path) })
	} else if cells, readErr := table.ReadFile(ctx, path, table.Options{}); readErr != nil {
		return Table{}, readErr
	} else {
		for _, notice := range cells.Notices() {
			progress.Notify(ctx, notice)
		}
		err = tb.readRows(cells)
	}
	if err == nil {
		err = tb.validate()
	}
	if err != nil {
		return Table{}, fmt.Errorf("%s: %w", path, err)
	}
	return tb, nil
}

func (tb *Table) readRows(cells *table.Table) error {
	has := func(name string) bool {
		return slices.ContainsFunc(cells.Names(), func(given string) bool { return strings.EqualFold(given, name) })
	}
	var inputs []string
	for j := 1; has(fmt.Sprint("x", j)); j++ {
		inputs = append(inputs, fmt.Sprint("x", j))
	}
	if inputs == nil {
		inputs = []string{"x"}
	}
	columns, err := cells.Numbers(append([]string{"t", "y", "score"}, inputs...)...)
	if err != nil {
		return err
	}
	rows := make([][]float64, cells.Len())
	for i := range rows {
		for _, column := range columns[3:] {
			rows[i] = append(rows[i], column[i])
		}
	}
	distinct := func(column []float64) []float64 { return slices.Compact(slices.Sorted(slices.Values(column))) }
	tb.T, tb.Y = distinct(columns[0]), distinct(columns[1])
	tb.X = slices.CompactFunc(slices.SortedFunc(slices.Values(rows), slices.Compare), slices.Equal)
	if size := float64(len(tb.X)) * float64(len(tb.T)) * float64(len(tb.Y)); size != float64(len(rows)) {
		return fmt.Errorf("its %d inputs, %d times and %d values of y make a grid of %.0f points, and it has %d rows: "+
			"each point must stand once", len(tb.X), len(tb.T), len(tb.Y), size, len(rows))
	}
	flat := slices.Repeat([]float64{math.NaN()}, len(rows))
	for row, x := range rows {
		i, _ := slices.BinarySearchFunc(tb.X, x, slices.Compare)
		j, _ := slices.BinarySearch(tb.T, columns[0][row])
		k, _ := slices.BinarySearch(tb.Y, columns[1][row])
		value := &flat[(i*len(tb.T)+j)*len(tb.Y)+k]
		if !math.IsNaN(*value) {
			return fmt.Errorf("the point x = %g, t = %g, y = %g stands twice", x, tb.T[j], tb.Y[k])
		}
		*value = columns[2][row]
	}
	tb.fold(flat)
	return nil
}

func (tb *Table) fold(flat []float64) {
	tb.Values = slices.Collect(slices.Chunk(slices.Collect(slices.Chunk(flat, len(tb.Y))), len(tb.T)))
}

func (tb *Table) readArrays(path string) error {
	archive, err := zip.OpenReader(path)
	if err != nil {
		return err
	}
	defer func() { _ = archive.Close() }()
	var values [4][]float64
	var dims [4][]int
	for n, name := range []string{"t", "y", "x", "score"} {
		i := slices.IndexFunc(archive.File, func(f *zip.File) bool { return f.Name == name+".npy" })
		if i < 0 {
			return fmt.Errorf("it has no array %q: it needs t, y, x and score", name)
		}
		if values[n], dims[n], err = readArray(archive.File[i]); err != nil {
			return fmt.Errorf("the array %q: %w", name, err)
		}
	}
	tb.T, tb.Y, tb.X = values[0], values[1], slices.Collect(slices.Chunk(values[2], len(values[2])/dims[2][0]))
	if want := []int{len(tb.X), len(tb.T), len(tb.Y)}; !slices.Equal(dims[3], want) {
		return fmt.Errorf("the array \"score\" has the shape %v, and x, t and y make it %v", dims[3], want)
	}
	tb.fold(values[3])
	if tb.T[0] > tb.T[len(tb.T)-1] { // as a sampler lists them
		slices.Reverse(tb.T)
		for _, rows := range tb.Values {
			slices.Reverse(rows)
		}
	}
	return nil
}

func readArray(file *zip.File) (values []float64, dims []int, _ error) {
	if file.UncompressedSize64 > 8*MaxTableValues+1<<16 {
		return nil, nil, fmt.Errorf("it is past the limit of %d values", MaxTableValues)
	}
	r, err := file.Open()
	if err != nil {
		return nil, nil, err
	}
	defer func() { _ = r.Close() }()
	array, err := numpy.FromNpyReader(r)
	if err != nil {
		return nil, nil, err
	}
	if array.Size() == 0 || array.Rank() == 0 ||
		!array.DType().IsInt() && array.DType() != dtypes.Float32 && array.DType() != dtypes.Float64 {
		return nil, nil, fmt.Errorf("it is %s, and must be a list of float32, float64 or integers", array.Shape())
	}
	array.MustConstFlatData(func(flat any) {
		for _, v := range reflect.ValueOf(flat).Seq2() {
			values = append(values, v.Convert(reflect.TypeFor[float64]()).Float())
		}
	})
	return values, array.Shape().Dimensions, nil
}
