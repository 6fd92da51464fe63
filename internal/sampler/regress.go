package sampler

import (
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/varpath/varpath/internal/seed"
	"github.com/varpath/varpath/internal/walk"
	"github.com/varpath/varpath/lib/dataset"
	"github.com/varpath/varpath/lib/progress"
)

// Regression says that A·s + B·y + C predicts the denoising target best, with s the model's OU score.
// A, B and C are indexed by the coordinate of the response, and then by the OU times in Time.
type Regression struct {
	Time    []float64
	A, B, C [][]float64
}

const (
	// Each row is noised with pairs ±z. In a pair the target's noise cancels, which is large at small t.
	pairs = 4
	// luck is the chance that a right score is changed at one time.
	luck = 0.001
)

// Regress fits that regression at each level at which a sampler calls its model. Where the rows do not prove
// the score wrong, it leaves it alone. The rows of one unit count as one observation in that proof.
func Regress(ctx context.Context, s Sampler, inputs, targets [][]float64, unit []int) (Regression, error) {
	about := s.About()
	model, err := s.Model(inputs)
	if err != nil {
		return Regression{}, err
	}
	defer model.Close()
	dim := about.Dim
	r := Regression{A: make([][]float64, dim), B: make([][]float64, dim), C: make([][]float64, dim)}
	evidence := distuv.ChiSquared{K: 3}.Quantile(1 - luck/float64(dim))
	z, y := pairedNoise(len(targets), dim), walk.Matrix[float64](len(targets), 2*pairs*dim)
	for asked, level := range about.Asked {
		own := level.OU()
		if len(r.Time) > 0 && own.T <= r.Time[len(r.Time)-1] {
			continue // a scheduler may ask twice at one amount of noise
		}
		for i, row := range y {
			for m := range row {
				row[m] = level.Alpha*targets[i][m%dim] + level.Sigma*z[i][m]
			}
		}
		outputs, err := model.Output(ctx, asked, y)
		if err != nil {
			return Regression{}, err
		}
		if slices.ContainsFunc(outputs, func(row []float64) bool { return dataset.CheckRow(row, 2*pairs*dim) != nil }) {
			return Regression{}, fmt.Errorf("the model's output is not finite at the time %.4g", level.Time)
		}
		r.Time = append(r.Time, own.T)
		for j := range dim {
			change := leastSquares(unit, evidence, func(i, draw int) (features [3]float64, miss float64) {
				m := draw*dim + j
				score := own.OfOutput*outputs[i][m] + own.OfY*y[i][m]
				position := y[i][m] / own.Scale
				target := level.Clean*targets[i][j] + level.Noise*z[i][m]
				// At large t the score is nearly −y, so s + y stands for it.
				return [3]float64{score + position, position, 1}, own.OfOutput * (target - outputs[i][m])
			})
			r.add(j, 1+change[0], change[0]+change[1], change[2])
		}
		progress.Report(ctx, progress.Event{Task: "repairing", Done: asked + 1, Total: len(about.Asked)})
	}
	if len(r.Time) == 1 { // curves need two times
		r.Time = append(r.Time, 2*r.Time[0])
		for j := range dim {
			r.add(j, r.A[j][0], r.B[j][0], r.C[j][0])
		}
	}
	return r, nil
}

func (r Regression) add(j int, a, b, c float64) {
	r.A[j] = append(r.A[j], a)
	r.B[j] = append(r.B[j], b)
	r.C[j] = append(r.C[j], c)
}

// pairedNoise is the same at every time, so that the curves are smooth. A row's pairs come from equal shares of the law.
func pairedNoise(rows, dim int) [][]float64 {
	z := walk.Matrix[float64](rows, 2*pairs*dim)
	for i, row := range z {
		for j := range dim {
			random := seed.New(0, seed.Validation, i, j)
			for pair, share := range random.Perm(pairs) {
				m := 2*pair*dim + j
				row[m] = distuv.UnitNormal.Quantile((float64(share) + 1 - random.Float64()) / (2 * pairs))
				if random.IntN(2) == 0 {
					row[m] = -row[m]
				}
				row[m+dim] = -row[m]
			}
		}
	}
	return z
}

// leastSquares returns the features' weights, or zeros if the evidence for them is weak.
func leastSquares(unit []int, evidence float64, example func(row, draw int) (features [3]float64, miss float64)) [3]float64 {
	gram, moments := mat.NewDense(3, 3, nil), mat.NewDense(slices.Max(unit)+1, 3, nil)
	total := make([]float64, 3)
	for row, u := range unit {
		for draw := range 2 * pairs {
			features, miss := example(row, draw)
			for a, feature := range features {
				total[a] += feature * miss
				moments.RawRowView(u)[a] += feature * miss
				for b, other := range features {
					gram.RawRowView(a)[b] += feature * other
				}
			}
		}
	}
	// The score test: if the score were right, each unit's moments would have the mean zero.
	var spread mat.Dense
	spread.Mul(moments.T(), moments)
	if !(floats.Dot(total, solve(&spread, total)) > evidence) {
		return [3]float64{}
	}
	return [3]float64(solve(gram, total))
}

// solve returns the solution of a·x = b, for a symmetric a, with nothing in the directions that a does not determine.
// The features' sizes differ by orders of magnitude, so each is scaled to one first.
func solve(a *mat.Dense, b []float64) []float64 {
	const rounding = 1e-8 // of a network that computes in float32
	n := len(b)
	scale := make([]float64, n)
	for i := range scale {
		if a.At(i, i) > 1e-20*mat.Trace(a) {
			scale[i] = 1 / math.Sqrt(a.At(i, i))
		}
	}
	var scaled mat.Dense
	scaled.Apply(func(i, j int, value float64) float64 { return scale[i] * value * scale[j] }, a)
	var svd mat.SVD
	x := mat.NewVecDense(n, nil)
	if svd.Factorize(&scaled, mat.SVDThin) && svd.Rank(rounding) > 0 {
		svd.SolveVecTo(x, mat.NewVecDense(n, floats.MulTo(make([]float64, n), scale, b)), svd.Rank(rounding))
	}
	return floats.MulTo(scale, scale, x.RawVector().Data)
}
