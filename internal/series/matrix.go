package series

import (
	"fmt"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

// A matrix here is a slice of rows.

// Squares requires finite dim × dim matrices at each entry of a list from first on.
func Squares(name string, list [][][]float64, first, dim int) error {
	for k := first; k < len(list); k++ {
		if len(list[k]) != dim || dim == 0 {
			return fmt.Errorf("%s[%d] has %d rows, want %d", name, k, len(list[k]), max(dim, 1))
		}
		for i, row := range list[k] {
			if err := Finite(dim, Of(fmt.Sprintf("%s[%d][%d]", name, k, i), row)); err != nil {
				return err
			}
		}
	}
	return nil
}

// Carry returns J·V·Jᵀ.
func Carry(J, V [][]float64) [][]float64 {
	n := len(J)
	j := mat.NewDense(n, n, slices.Concat(J...))
	var product mat.Dense
	product.Product(j, mat.NewDense(n, n, slices.Concat(V...)), j.T())
	rows := make([][]float64, n)
	for i := range rows {
		rows[i] = mat.Row(nil, i, &product)
	}
	return rows
}

// Plus returns a with some terms added.
func Plus(a [][]float64, terms ...[][]float64) [][]float64 { return addScaled(a, 1, terms) }

// Minus returns a with some terms taken away.
func Minus(a [][]float64, terms ...[][]float64) [][]float64 { return addScaled(a, -1, terms) }

func addScaled(a [][]float64, factor float64, terms [][][]float64) [][]float64 {
	sum := make([][]float64, len(a))
	for i := range sum {
		sum[i] = slices.Clone(a[i])
		for _, term := range terms {
			floats.AddScaled(sum[i], factor, term[i])
		}
	}
	return sum
}

// Diagonal returns value·I.
func Diagonal(dim int, value float64) [][]float64 {
	rows := make([][]float64, dim)
	for i := range rows {
		rows[i] = make([]float64, dim)
		rows[i][i] = value
	}
	return rows
}

// Zeros returns a list of n zero matrices.
func Zeros(n, dim int) [][][]float64 {
	list := make([][][]float64, n)
	for k := range list {
		list[k] = Diagonal(dim, 0)
	}
	return list
}
