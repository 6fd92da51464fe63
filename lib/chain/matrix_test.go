package chain_test

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/gomlx/gomlx/pkg/core/graph"
	"gonum.org/v1/gonum/mat"

	"github.com/varpath/varpath/internal/expect"
	"github.com/varpath/varpath/lib/chain"
	"github.com/varpath/varpath/lib/mechanism"
	"github.com/varpath/varpath/lib/oracle"
	"github.com/varpath/varpath/lib/ou"
	"github.com/varpath/varpath/lib/solver"
)

func dense(rows [][]float64) *mat.Dense {
	return mat.NewDense(len(rows), len(rows), slices.Concat(rows...))
}

func nearMatrix(t *testing.T, what string, got [][]float64, want mat.Matrix, tolerance float64) {
	t.Helper()
	for i, row := range got {
		for j, v := range row {
			expect.Near(t, fmt.Sprintf("%s[%d][%d]", what, i, j), v, want.At(i, j), tolerance)
		}
	}
}

// With a Gaussian's score plus E·y, EM's step is the matrix J = (1 + h/2)·I + h·(E − Σ_t⁻¹).
// E is not symmetric, so a transposed Jacobian would show.
func TestMatrixPathsMatchALinearGaussianChain(t *testing.T) {
	sigma, planted := [][]float64{{1, 0.6}, {0.6, 0.5}}, [][]float64{{0.1, 0.15}, {-0.05, 0}}
	truth := problemOn(oracle.MultiNormal([]float64{0.5, -0.3}, sigma), 24, solver.EM)
	wrong := truth.With(truth.Score.Plus(func(_, y *graph.Node) *graph.Node {
		return graph.DotProduct(y, graph.Transpose(graph.Const(y.Graph(), planted), 0, 1))
	}))
	wrong.Regression = true // on a linear step it must equal the derivative
	noise := chain.Sampling{Samples: 20_000, Seed: 1}
	exact := must(chain.MonteCarlo(t.Context(), truth, noise))[0].MatrixPaths[0]
	learned := must(chain.MonteCarlo(t.Context(), wrong, noise))[0].MatrixPaths[0]

	closedForm := func(path mechanism.MatrixPath, e mat.Matrix) *mat.Dense {
		v := dense([][]float64{{1, 0}, {0, 1}})
		for k := truth.Grid.Steps(); k >= 1; k-- {
			time, h := truth.Grid[k], truth.Grid[k]-truth.Grid[k-1]
			var spread, j, next mat.Dense
			spread.Scale(math.Exp(-time), dense(sigma))
			spread.Add(&spread, mat.NewDiagDense(2, []float64{ou.NoiseVar(time), ou.NoiseVar(time)}))
			if err := j.Inverse(&spread); err != nil {
				t.Fatal(err)
			}
			j.Sub(e, &j)
			j.Scale(h, &j)
			j.Add(&j, mat.NewDiagDense(2, []float64{1 + h/2, 1 + h/2}))
			nearMatrix(t, "J", path.J[k], &j, 1e-9)
			nearMatrix(t, "R", path.Remainder[k], mat.NewDense(2, 2, nil), 1e-9)
			next.Product(&j, v, j.T())
			v.Add(&next, mat.NewDiagDense(2, []float64{h, h}))
		}
		nearMatrix(t, "V", path.Cov[0], v, 0.04) // three standard errors
		return v
	}
	var gap mat.Dense
	gap.Sub(closedForm(learned, dense(planted)), closedForm(exact, mat.NewDense(2, 2, nil)))
	if gap.At(0, 0) < 0.2 {
		t.Fatalf("the planted gap %g is too small to test anything", gap.At(0, 0))
	}
	d := must(mechanism.DecomposeMatrix(learned, exact))
	nearMatrix(t, "transport", d.Contribution.Transport[0], &gap, 0.015)
	nearMatrix(t, "injection", d.Contribution.Injection[0], mat.NewDense(2, 2, nil), 0)
}

// Two independent copies of a scalar chain with a curved error must each decompose like that chain.
func TestMatrixDecompositionOfIndependentCoordinatesIsTheScalarOne(t *testing.T) {
	scalar := problemOn(oracle.Normal(0.2, 0.8), 16, solver.PFODE)
	want := must(mechanism.Decompose(
		must(chain.Exact(t.Context(), wavy(scalar, 0.15, 1), chain.Quadrature{}))[0].Paths[0],
		must(chain.Exact(t.Context(), scalar, chain.Quadrature{}))[0].Paths[0])).Contribution
	vector := problemOn(oracle.MultiNormal([]float64{0.2, 0.2}, [][]float64{{0.64, 0}, {0, 0.64}}), 16, solver.PFODE)
	noise := chain.Sampling{Samples: 20_000, Seed: 1}
	got := must(mechanism.DecomposeMatrix(
		must(chain.MonteCarlo(t.Context(), wavy(vector, 0.15, 1), noise))[0].MatrixPaths[0],
		must(chain.MonteCarlo(t.Context(), vector, noise))[0].MatrixPaths[0])).Contribution
	for name, pair := range map[string]struct {
		got  [][]float64
		want float64
	}{"transport": {got.Transport[0], want.Transport[0]}, "remainder": {got.Remainder[0], want.Remainder[0]}} {
		if math.Abs(pair.want) < 0.05 {
			t.Errorf("the %s %g is too small to test anything", name, pair.want)
		}
		nearMatrix(t, name, pair.got, mat.NewDiagDense(2, []float64{pair.want, pair.want}), 0.05*math.Abs(pair.want))
	}
}
