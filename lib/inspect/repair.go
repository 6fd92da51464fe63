package inspect

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/gomlx/gomlx/pkg/core/graph"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/varpath/varpath/internal/device"
	"github.com/varpath/varpath/internal/seed"
	"github.com/varpath/varpath/lib/dataset"
	"github.com/varpath/varpath/lib/ou"
	"github.com/varpath/varpath/lib/progress"
)

// Repair replaces a score s by A(t)·s + B(t)·y + C(t). The curves are linear in log t between their times, and level beyond them.
//
// Related ideas are in Pang and others, "On Calibrating Diffusion Probabilistic Models" (2023),
// and Ning and others, "Elucidating the Exposure Bias in Diffusion Models" (2024).
type Repair struct {
	Time []float64
	// A, B and C are indexed by the coordinate of the response, and then by time.
	A, B, C [][]float64
}

const (
	repairTimes = 48
	// Each row is noised with pairs ±z. In a pair the target's noise cancels, which is large at small t.
	pairs = 4
	// evidence is the χ² that three numbers reach by luck once in a thousand times. With less, a time is left alone.
	evidence = 16.27
)

// Fit returns the repair that best predicts the denoising target −Z/ϑ on validation rows, over a grid's range of times.
// It changes the score only at times where the rows prove it wrong. Judge the result on other rows.
func Fit(ctx context.Context, score ou.Score, grid ou.Grid, validation dataset.Set, scale dataset.Scale) (Repair, error) {
	if err := cmp.Or(score.Validate(), grid.Validate()); err != nil {
		return Repair{}, err
	}
	targets, err := standardized(score.Dim, validation, scale)
	if err != nil {
		return Repair{}, err
	}
	conditions, err := device.Condition(score, validation.X)
	if err != nil {
		return Repair{}, err
	}
	d, err := device.New(score, conditions)
	if err != nil {
		return Repair{}, err
	}
	defer d.Close()
	dim, z := score.Dim, pairedNoise(len(targets), score.Dim)
	r := Repair{Time: floats.LogSpan(make([]float64, repairTimes), grid[0], grid[grid.Steps()]),
		A: make([][]float64, dim), B: make([][]float64, dim), C: make([][]float64, dim)}
	r.Time[0], r.Time[repairTimes-1] = grid[0], grid[grid.Steps()]
	for n, t := range r.Time {
		at := device.Points{Y: make([]float64, len(z)), Owners: make([]int32, len(z)/dim)}
		for m := range z {
			row := m / dim / (2 * pairs)
			at.Y[m], at.Owners[m/dim] = ou.Perturb(t, targets[row][m%dim], z[m]), int32(row)
		}
		s, err := d.Values(ctx, t, at)
		if err != nil {
			return Repair{}, err
		} else if dataset.CheckRow(s, len(s)) != nil {
			return Repair{}, fmt.Errorf("the score is not finite at t = %.4g", t)
		}
		for j := range dim {
			// At large t the score is nearly −y, so s + y stands for it.
			change := leastSquares(len(targets), func(row, draw int) (features [3]float64, miss float64) {
				m := (row*2*pairs+draw)*dim + j
				return [3]float64{s[m] + at.Y[m], at.Y[m], 1}, -z[m]/ou.NoiseSD(t) - s[m]
			})
			r.A[j], r.B[j], r.C[j] = append(r.A[j], 1+change[0]), append(r.B[j], change[0]+change[1]), append(r.C[j], change[2])
		}
		progress.Report(ctx, progress.Event{Task: "repairing", Done: n + 1, Total: repairTimes})
	}
	return r, r.Validate()
}

// pairedNoise is the same at every time, so that the curves are smooth. A row's pairs come from equal shares of the law.
func pairedNoise(rows, dim int) []float64 {
	z := make([]float64, rows*2*pairs*dim)
	for row := range rows {
		for j := range dim {
			random := seed.New(0, seed.Validation, row, j)
			for pair, share := range random.Perm(pairs) {
				m := (row*2*pairs+2*pair)*dim + j
				z[m] = distuv.UnitNormal.Quantile((float64(share) + 1 - random.Float64()) / (2 * pairs))
				if random.IntN(2) == 0 {
					z[m] = -z[m]
				}
				z[m+dim] = -z[m]
			}
		}
	}
	return z
}

// leastSquares returns the features' weights, or zeros if the evidence for them is weak. A row's draws count as one observation.
func leastSquares(rows int, example func(row, draw int) (features [3]float64, miss float64)) [3]float64 {
	gram, moments := mat.NewDense(3, 3, nil), mat.NewDense(rows, 3, nil)
	sums, total := gram.RawMatrix().Data, make([]float64, 3)
	for row := range rows {
		for draw := range 2 * pairs {
			f, miss := example(row, draw)
			for a := range f {
				moments.RawRowView(row)[a] += f[a] * miss
				sums[3*a], sums[3*a+1], sums[3*a+2] = sums[3*a]+f[a]*f[0], sums[3*a+1]+f[a]*f[1], sums[3*a+2]+f[a]*f[2]
			}
		}
		floats.Add(total, moments.RawRowView(row))
	}
	// The score test: if the score were right, each row's moments would have the mean zero.
	var spread mat.Dense
	spread.Mul(moments.T(), moments)
	if !(floats.Dot(total, solve(&spread, total)) > evidence) {
		return [3]float64{}
	}
	return [3]float64(solve(gram, total))
}

// solve returns the solution of a·x = b with nothing in the directions that a does not determine.
func solve(a *mat.Dense, b []float64) []float64 {
	var svd mat.SVD
	x := mat.NewVecDense(len(b), nil)
	if svd.Factorize(a, mat.SVDThin) && svd.Rank(1e-12) > 0 {
		svd.SolveVecTo(x, mat.NewVecDense(len(b), b), svd.Rank(1e-12))
	}
	return x.RawVector().Data
}

// Changed says that the repair does anything.
func (r Repair) Changed() bool {
	differs := func(curves [][]float64, from float64) bool {
		return slices.ContainsFunc(slices.Concat(curves...), func(v float64) bool { return v != from })
	}
	return differs(r.A, 1) || differs(r.B, 0) || differs(r.C, 0)
}

// Validate reports curves that do not fit their times.
func (r Repair) Validate() error {
	if ou.Grid(r.Time).Validate() != nil || len(r.A) == 0 || len(r.B) != len(r.A) || len(r.C) != len(r.A) {
		return errors.New("a repair needs positive times that increase, and curves A, B and C for each coordinate")
	}
	for _, curve := range slices.Concat(r.A, r.B, r.C) {
		if err := dataset.CheckRow(curve, len(r.Time)); err != nil {
			return fmt.Errorf("a curve of the repair: %w", err)
		}
	}
	return nil
}

// Apply returns the mended score.
func (r Repair) Apply(score ou.Score) (ou.Score, error) {
	if err := cmp.Or(r.Validate(), score.Validate()); err != nil {
		return ou.Score{}, err
	} else if len(r.A) != score.Dim {
		return ou.Score{}, fmt.Errorf("the repair is for %d coordinates, and the score has %d", len(r.A), score.Dim)
	}
	mended, dim, curves := score, score.Dim, slices.Concat(r.A, r.B, r.C)
	mended.Clock = func(t float64) (clock []float64, _ error) {
		above, _ := slices.BinarySearch(r.Time, t)
		n := max(1, min(above, len(r.Time)-1))
		share := max(0, min(math.Log(t/r.Time[n-1])/math.Log(r.Time[n]/r.Time[n-1]), 1))
		for _, curve := range curves {
			clock = append(clock, curve[n-1]+share*(curve[n]-curve[n-1]))
		}
		time, err := device.Time(score, t)
		return append(clock, time[1:]...), err
	}
	mended.Graph = func(q ou.Query) *graph.Node {
		clock := q.Clock
		curve := func(n int) *graph.Node { return graph.Reshape(graph.Stack(clock[n*dim:(n+1)*dim], 0), 1, dim) }
		q.Clock = clock[3*dim:]
		return graph.Add(graph.Add(graph.Mul(curve(0), score.Graph(q)), graph.Mul(curve(1), q.Y)), curve(2))
	}
	if score.Plain != nil {
		mended.Plain = func(t float64, clock, y []float64, x [][]float64) ([]float64, error) {
			return score.Plain(t, clock[3*dim:], y, x)
		}
	}
	return mended, nil
}
