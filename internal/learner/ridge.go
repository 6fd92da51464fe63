package learner

import (
	"cmp"
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/varpath/varpath/lib/dataset"
)

// Ridge is a penalized linear regression. It is hard to beat on few rows, and it carries a trend past the data.
type Ridge struct {
	Slopes    []float64 `json:"slopes"`
	Intercept float64   `json:"intercept"`
}

// maxRidgeInputs bounds a cost that grows with the square of the inputs.
const maxRidgeInputs = 256

// FitRidge picks the penalty with the least leave-one-out error, which has a closed form. Groups are held out by fitting again.
// Of a wide table it uses the inputs that vary most, so rare categories are the first to go.
func FitRidge(d Data) (Ridge, []float64, error) {
	ridge, heldOut, err := fitRidge(d)
	foldOf := d.foldOf()
	for fold := 0; fold < folds && d.Group != nil && err == nil; fold++ {
		var rest Data
		for i, f := range foldOf {
			if f != fold {
				rest.X, rest.Y = append(rest.X, d.X[i]), append(rest.Y, d.Y[i])
			}
		}
		var without Ridge
		without, _, err = fitRidge(rest)
		for i, f := range foldOf {
			if f == fold && err == nil {
				heldOut[i] = without.Predict(d.X[i])
			}
		}
	}
	return ridge, heldOut, err
}

func fitRidge(d Data) (Ridge, []float64, error) {
	used, n := ridgeInputs(d), len(d.Y)
	x, means := mat.NewDense(n, len(used), nil), make([]float64, len(used))
	for k, j := range used {
		column := dataset.Column(d.X, j)
		means[k] = stat.Mean(column, nil)
		floats.AddConst(-means[k], column)
		x.SetCol(k, column)
	}
	// Along the eigenvectors of XᵀX, each coefficient is fitted alone.
	var gram mat.SymDense
	var eigen mat.EigenSym
	if gram.SymOuterK(1, x.T()); !eigen.Factorize(&gram, true) {
		return Ridge{}, nil, errors.New("the linear regression found no eigenvectors")
	}
	var axes, rotated mat.Dense
	var moments, slopes mat.VecDense
	eigen.VectorsTo(&axes)
	rotated.Mul(x, &axes)
	moments.MulVec(rotated.T(), mat.NewVecDense(n, d.Y))
	values, mean := eigen.Values(nil), stat.Mean(d.Y, nil)

	var best, heldOut []float64
	bestLoss := math.Inf(1)
	for penalty := 1e4 * float64(n); penalty > 1e-4; penalty /= 4 {
		coefficients, inverse, left := make([]float64, len(used)), make([]float64, len(used)), make([]float64, n)
		for k, value := range values {
			inverse[k] = 1 / (max(value, 0) + penalty)
			coefficients[k] = moments.AtVec(k) * inverse[k]
		}
		for i, y := range d.Y {
			row, leverage := rotated.RawRowView(i), 1/float64(n)
			for k, v := range row {
				leverage += v * v * inverse[k]
			}
			left[i] = y - (y-mean-floats.Dot(row, coefficients))/(1-leverage)
		}
		if loss := floats.Distance(left, d.Y, 2); loss < bestLoss {
			best, heldOut, bestLoss = coefficients, left, loss
		}
	}
	slopes.MulVec(&axes, mat.NewVecDense(len(used), best))
	ridge := Ridge{Slopes: make([]float64, len(d.X[0])), Intercept: mean - floats.Dot(means, slopes.RawVector().Data)}
	for k, j := range used {
		ridge.Slopes[j] = slopes.AtVec(k)
	}
	return ridge, heldOut, nil
}

// ridgeInputs returns the columns that vary most. Choosing them by the target would flatter the held-out predictions.
func ridgeInputs(d Data) []int {
	used, spread := make([]int, len(d.X[0])), dataset.ScaleOf(d.X).SD
	for j := range used {
		used[j] = j
	}
	slices.SortStableFunc(used, func(a, b int) int { return cmp.Compare(spread[b], spread[a]) })
	return used[:min(len(used), maxRidgeInputs)]
}

// Predict returns the regression's value.
func (r Ridge) Predict(x []float64) float64 { return r.Intercept + floats.Dot(r.Slopes, x) }

// Validate reports a regression on another number of inputs.
func (r Ridge) Validate(inputs int) error { return dataset.CheckRow(r.Slopes, inputs) }
