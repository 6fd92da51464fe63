package walk

import (
	"errors"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/varpath/varpath/lib/mechanism"
)

// vectorMean returns E[f], for vectors f at the points.
func (c *cloud) vectorMean(f []float64, dim int) []float64 {
	if dim == 1 {
		return []float64{c.mean(f)}
	}
	mean := make([]float64, dim)
	for i, w := range c.weight {
		floats.AddScaled(mean, w, f[i*dim:(i+1)*dim])
	}
	return mean
}

// centred returns f − E[f], a row for each point.
func (c *cloud) centred(f []float64, dim int) *mat.Dense {
	rows, mean := mat.NewDense(len(c.weight), dim, slices.Clone(f)), c.vectorMean(f, dim)
	for i := range c.weight {
		floats.Sub(rows.RawRowView(i), mean)
	}
	return rows
}

// accountMatrix is account for samples of a vector response. With ζ as there,
// R = Cov(ζ) + J·Cov(Y, ζ) + Cov(ζ, Y)·Jᵀ.
func (c *cloud) accountMatrix(path *mechanism.MatrixPath, k int, noise float64, mean, line []float64, regression bool) error {
	dim := len(mean)
	cov := func(f, g mat.Matrix) *mat.Dense {
		var product mat.Dense
		product.Mul(f.T(), g)
		product.Scale(1/float64(len(c.weight)-1), &product)
		return &product
	}
	y, moved := c.centred(c.y, dim), c.centred(c.moved, dim)
	v := cov(y, y)
	path.Mean[k], path.Cov[k] = slices.Clone(mean), rowsOf(v)
	if k == 0 {
		return nil
	}
	var j mat.Matrix = mat.NewDense(dim, dim, line[dim:])
	if regression {
		var transposed mat.Dense
		if transposed.Solve(v, cov(y, moved)) != nil {
			return errors.New("the samples' covariance is singular, so there is no Regression slope")
		}
		j = transposed.T()
	}
	var linear, zeta, remainder mat.Dense
	linear.Mul(y, j.T())
	zeta.Sub(moved, &linear)
	cross := cov(&linear, &zeta)
	remainder.Add(cross, cross.T())
	remainder.Add(&remainder, cov(&zeta, &zeta))
	path.J[k], path.Injected[k], path.Remainder[k] = rowsOf(j), noise, rowsOf(&remainder)
	return nil
}

func rowsOf(m mat.Matrix) [][]float64 {
	n, _ := m.Dims()
	rows := make([][]float64, n)
	for i := range rows {
		rows[i] = mat.Row(nil, i, m)
	}
	return rows
}
