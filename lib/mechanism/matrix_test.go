package mechanism

import (
	"math/rand/v2"
	"testing"

	"github.com/varpath/varpath/internal/series"
)

func TestMatrixEqualsScalarInOneDimension(t *testing.T) {
	lift := func(p Path) MatrixPath {
		m := MatrixPath{Time: p.Time, Injected: p.Injected}
		for k := range p.Time {
			m.Cov = append(m.Cov, series.Diagonal(1, p.Var[k]))
			m.J = append(m.J, series.Diagonal(1, p.J[k]))
			m.Remainder = append(m.Remainder, series.Diagonal(1, p.Remainder[k]))
		}
		return m
	}
	rng := rand.New(rand.NewPCG(3, 4))
	learned, oracle := randomPath(rng, 12), randomPath(rng, 12)
	learned.Var[5] += 0.3 // so that the residual is compared too
	want, got := must(Decompose(learned, oracle)), must(DecomposeMatrix(lift(learned), lift(oracle)))
	for k := range want.Time {
		near(t, "initial", got.Initial[k][0][0], want.Initial[k])
		for a := range 4 {
			near(t, "defect", (*got.Defect.all()[a])[k][0][0], want.Defect.all()[a][k])
			near(t, "contribution", (*got.Contribution.all()[a])[k][0][0], want.Contribution.all()[a][k])
		}
	}
}

// shear is the chain Y ← [[1, c], [0, 1]]·Y + σ·Z from N(0, I), in closed form: the map's
// n-th power has n·c in its corner, and the noise adds sums of i and i² over i < n.
func shear(K int, c, noise float64) MatrixPath {
	var p MatrixPath
	for k := range K + 1 {
		n := float64(K - k)
		cross := n*c + noise*c*n*(n-1)/2
		top := 1 + n*n*c*c + noise*(n+c*c*(n-1)*n*(2*n-1)/6)
		p.Time, p.Injected = append(p.Time, float64(k+1)), append(p.Injected, noise)
		p.Cov = append(p.Cov, [][]float64{{top, cross}, {cross, 1 + noise*n}})
		p.J = append(p.J, [][]float64{{1, c}, {0, 1}})
		p.Remainder = append(p.Remainder, series.Diagonal(2, 0))
	}
	return p
}

func TestMatrixMatchesLinearGaussianClosedForm(t *testing.T) {
	learned, oracle := shear(6, 0.4, 0.3), shear(6, -0.1, 0.2)
	// The learned map with the oracle's noise separates the two mechanisms.
	between := shear(6, 0.4, 0.2)
	c := must(DecomposeMatrix(learned, oracle)).Contribution
	for k := range learned.Time {
		for cell := range 4 {
			i, j := cell/2, cell%2
			near(t, "transport", c.Transport[k][i][j], between.Cov[k][i][j]-oracle.Cov[k][i][j])
			near(t, "injection", c.Injection[k][i][j], learned.Cov[k][i][j]-between.Cov[k][i][j])
			near(t, "residual", c.Residual[k][i][j], 0)
		}
	}
	learned.J[2][1] = nil
	if _, err := DecomposeMatrix(learned, oracle); err == nil {
		t.Error("accepted a ragged matrix")
	}
}
