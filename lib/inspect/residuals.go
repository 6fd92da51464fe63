package inspect

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/varpath/varpath/lib/dataset"
)

const folds, mostNeighbours = 10, 2_000

// expectedResiduals returns what a ridge regression on the other folds expects of each row's residual. It sees the predicted mean's
// powers, which is how a score's error at large t shows, the predicted spread, and the residuals of the nearest inputs.
func expectedResiduals(rows []Prediction) []float64 {
	residuals, summaries := make([]float64, len(rows)), make([][]float64, len(rows))
	for i, r := range rows {
		residuals[i] = r.Y - r.Mean
	}
	for i, near := range neighbours(rows, residuals) {
		summaries[i] = []float64{rows[i].Mean, math.Sqrt(max(0, rows[i].Var)), near}
	}
	scale, features := dataset.ScaleOf(summaries), make([]*mat.VecDense, len(rows))
	for i, summary := range summaries {
		z := scale.Standardize(summary)
		m := max(-3, min(z[0], 3))
		features[i] = mat.NewVecDense(6, []float64{1, m, m * m / 2, m * m * m / 4, min(z[1], 3), z[2]})
	}
	expected := make([]float64, len(rows))
	for fold := range folds {
		gram, moment := mat.NewSymDense(6, nil), mat.NewVecDense(6, nil)
		for j := range 6 {
			gram.SetSym(j, j, 5)
		}
		for i, f := range features {
			if i%folds != fold {
				gram.SymRankOne(gram, 1, f)
				moment.AddScaledVec(moment, residuals[i], f)
			}
		}
		var weights mat.VecDense
		_ = weights.SolveVec(gram, moment) // the ridge keeps it regular
		for i := fold; i < len(rows); i += folds {
			expected[i] = mat.Dot(&weights, features[i])
		}
	}
	if floats.Distance(residuals, expected, 2) >= floats.Norm(residuals, 2) { // it has found nothing
		clear(expected)
	}
	return expected
}

// neighbours returns the mean residual of the rows that are nearest to each, without itself.
func neighbours(rows []Prediction, residuals []float64) []float64 {
	inputs, means := make([][]float64, len(rows)), make([]float64, len(rows))
	for i, r := range rows {
		inputs[i] = append([]float64{0}, r.X...)
	}
	scale := dataset.ScaleOf(inputs)
	for i := range inputs {
		inputs[i] = scale.Standardize(inputs[i])
	}
	stride := 1 + (len(rows)-1)/mostNeighbours
	var distances, others []float64
	for i := range rows {
		distances, others = distances[:0], others[:0]
		for j := 0; j < len(rows); j += stride {
			if j != i {
				distances, others = append(distances, floats.Distance(inputs[i], inputs[j], 1)), append(others, residuals[j])
			}
		}
		// All rows within the radius count, so that ties have no order.
		radius := slices.Sorted(slices.Values(distances))[int(math.Sqrt(float64(len(distances)-1)))]
		for j, distance := range distances {
			if distances[j] = 0; distance <= radius {
				distances[j] = 1
			}
		}
		means[i] = stat.Mean(others, distances)
	}
	return means
}
