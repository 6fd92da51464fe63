package mechanism

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/varpath/varpath/internal/series"
)

// Parts holds one path for each mechanism, indexed as in [Path].
type Parts struct {
	// Transport comes from the two chains stretching their spread by different factors.
	Transport []float64
	// Injection comes from their adding different amounts of noise.
	Injection []float64
	// Remainder comes from their steps being curved in different ways.
	Remainder []float64
	// Residual is what the recursions fail to explain: sampling or quadrature error.
	Residual []float64
}

func newParts(n int) Parts {
	return Parts{make([]float64, n), make([]float64, n), make([]float64, n), make([]float64, n)}
}

func (p Parts) all() [][]float64 {
	return [][]float64{p.Transport, p.Injection, p.Remainder, p.Residual}
}

// Decomposition accounts for the variance gap at one input (section 3.2).
// At every k, Gap[k] is Initial[k] plus the four contributions.
type Decomposition struct {
	// Time is the grid, and Gap is G_k = v_k − v*_k on it.
	Time, Gap []float64

	// Defect is D_k, the gap that step k creates. Entry 0 is zero.
	Defect Parts
	// Contribution is C_k, all earlier defects as they stand at t_k. Entry K is zero.
	Contribution Parts
	// Initial is the gap at t_K as it stands at t_k. It is zero when both chains start alike,
	// which sampled chains with independent noise do not.
	Initial []float64

	// Product[m] is Π_{1:m} = J_1²·…·J_m², the factor by which a gap at t_m reaches t_0.
	Product []float64
	// Endpoint is Π_{1:k−1}·D_k, what step k adds to the final gap. Each part sums to its C_0.
	Endpoint Parts

	// Bound is Proposition 3.2's bound on |G_0|.
	Bound Bound
}

// Bound is the right side of equation 12, term by term.
type Bound struct {
	Initial, Transport, Injection, Remainder float64
	// Total is the sum of those four.
	Total float64
	// Residual is the like sum over the residual defects. It is no part of equation 12,
	// but it is the most by which sampled paths can exceed Total.
	Residual float64
	// Tightness is |G_0| / Total: one when no defects cancel, and near zero when most do.
	// It is one when Total is zero.
	Tightness float64
}

// Decompose splits the gap between two chains on the same grid into its mechanisms.
//
// The split between transport and remainder depends on the tangent J. Where a network's slope at the mean says little about
// its slope nearby, the two are large and cancel: see [Summary.Cancellation]. [Attribute] needs no tangent.
func Decompose(learned, oracle Path) (Decomposition, error) {
	if err := checkPair(learned, oracle, learned.Time, oracle.Time); err != nil {
		return Decomposition{}, fmt.Errorf("decompose: %w", err)
	}
	K := learned.Steps()
	d := newDecomposition(learned.Time)
	floats.SubTo(d.Gap, learned.Var, oracle.Var)
	d.Product[0] = 1
	for k := 1; k <= K; k++ {
		d.Product[k] = d.Product[k-1] * learned.J[k] * learned.J[k]
	}

	d.Initial[K] = d.Gap[K]
	D := d.Defect
	for k := K; k >= 1; k-- {
		J, trueJ := learned.J[k], oracle.J[k]
		// Factoring J² − J*² makes equal slopes cancel exactly, even with fused multiply-add.
		D.Transport[k] = (J - trueJ) * (J + trueJ) * oracle.Var[k]
		D.Injection[k] = learned.Injected[k] - oracle.Injected[k]
		D.Remainder[k] = learned.Remainder[k] - oracle.Remainder[k]
		D.Residual[k] = d.Gap[k-1] - J*J*d.Gap[k] - D.Transport[k] - D.Injection[k] - D.Remainder[k]

		d.Initial[k-1] = J * J * d.Initial[k]
		for a, defect := range D.all() {
			contribution, endpoint := d.Contribution.all()[a], d.Endpoint.all()[a]
			contribution[k-1] = J*J*contribution[k] + defect[k]
			endpoint[k] = d.Product[k-1] * defect[k]
		}
	}
	d.Bound = bound(d)

	totals := []float64{d.Bound.Total, d.Bound.Residual, d.Bound.Tightness}
	if err := series.NoOverflow(append(d.Contribution.all(), d.Initial, d.Product, totals)...); err != nil {
		return Decomposition{}, fmt.Errorf("decompose: %w", err)
	}
	return d, nil
}

func newDecomposition(time []float64) Decomposition {
	n := len(time)
	return Decomposition{
		Time: slices.Clone(time), Gap: make([]float64, n), Initial: make([]float64, n), Product: make([]float64, n),
		Defect: newParts(n), Contribution: newParts(n), Endpoint: newParts(n),
	}
}

func bound(d Decomposition) Bound {
	sumAbs := func(values []float64) float64 { return floats.Norm(values, 1) }
	b := Bound{
		Initial:   math.Abs(d.Initial[0]),
		Transport: sumAbs(d.Endpoint.Transport),
		Injection: sumAbs(d.Endpoint.Injection),
		Remainder: sumAbs(d.Endpoint.Remainder),
		Residual:  sumAbs(d.Endpoint.Residual),
		Tightness: 1,
	}
	b.Total = b.Initial + b.Transport + b.Injection + b.Remainder
	if b.Total > 0 {
		b.Tightness = math.Abs(d.Gap[0]) / b.Total
	}
	return b
}

// DecomposeAll decomposes the gap at each input.
func DecomposeAll(learned, oracle []Path) ([]Decomposition, error) {
	if err := checkCounts(learned, oracle); err != nil {
		return nil, fmt.Errorf("decompose: %w", err)
	}
	all := make([]Decomposition, len(learned))
	for i := range all {
		d, err := Decompose(learned[i], oracle[i])
		if err != nil {
			return nil, fmt.Errorf("input %d: %w", i, err)
		}
		all[i] = d
	}
	return all, nil
}
