package mechanism

import (
	"fmt"
	"slices"

	"github.com/varpath/varpath/internal/series"
)

// MatrixPath is a [Path] for a vector response, whose covariance obeys
//
//	V_{k−1} = J_k·V_k·J_kᵀ + σ_k²·I + R_k.
//
// The first index is k, and a matrix is a slice of rows. Entry 0 of J and Remainder may be nil.
type MatrixPath struct {
	Time []float64
	// Mean is m_k. The decomposition does not need it.
	Mean [][]float64
	// Cov is V_k, J is the Jacobian of step k's noise-free map, and Remainder is R_k.
	Cov, J, Remainder [][][]float64
	// Injected is σ_k².
	Injected []float64
}

// MatrixParts holds one path of matrices for each mechanism; see [Parts].
type MatrixParts struct {
	Transport, Injection, Remainder, Residual [][][]float64
}

func (p *MatrixParts) all() []*[][][]float64 {
	return []*[][][]float64{&p.Transport, &p.Injection, &p.Remainder, &p.Residual}
}

// MatrixDecomposition is a [Decomposition] of the covariance gap V_k − V*_k.
// The transport defect is J·V*·Jᵀ − J*·V*·J*ᵀ, and a step carries a contribution C to J·C·Jᵀ.
type MatrixDecomposition struct {
	Time                 []float64
	Gap, Initial         [][][]float64
	Defect, Contribution MatrixParts
}

// DecomposeMatrix is [Decompose] for vector responses.
func DecomposeMatrix(learned, oracle MatrixPath) (MatrixDecomposition, error) {
	if err := checkPair(learned, oracle, learned.Time, oracle.Time); err != nil {
		return MatrixDecomposition{}, fmt.Errorf("decompose: %w", err)
	}
	K, dim := len(learned.Time)-1, len(learned.Cov[0])
	if other := len(oracle.Cov[0]); other != dim {
		return MatrixDecomposition{}, fmt.Errorf("decompose: the responses have %d and %d dimensions", dim, other)
	}
	d := MatrixDecomposition{Time: slices.Clone(learned.Time), Initial: series.Zeros(K+1, dim)}
	for _, path := range append(d.Defect.all(), d.Contribution.all()...) {
		*path = series.Zeros(K+1, dim)
	}
	for k := range d.Time {
		d.Gap = append(d.Gap, series.Minus(learned.Cov[k], oracle.Cov[k]))
	}

	d.Initial[K] = series.Plus(d.Initial[K], d.Gap[K])
	D := &d.Defect
	for k := K; k >= 1; k-- {
		J := learned.J[k]
		D.Transport[k] = series.Minus(series.Carry(J, oracle.Cov[k]), series.Carry(oracle.J[k], oracle.Cov[k]))
		D.Injection[k] = series.Diagonal(dim, learned.Injected[k]-oracle.Injected[k])
		D.Remainder[k] = series.Minus(learned.Remainder[k], oracle.Remainder[k])
		D.Residual[k] = series.Minus(d.Gap[k-1], series.Carry(J, d.Gap[k]), D.Transport[k], D.Injection[k], D.Remainder[k])

		d.Initial[k-1] = series.Carry(J, d.Initial[k])
		for a, C := range d.Contribution.all() {
			defect := (*D.all()[a])[k]
			(*C)[k-1] = series.Plus(series.Carry(J, (*C)[k]), defect)
		}
	}
	// An overflow at any step is carried to the end.
	for _, path := range append(d.Contribution.all(), &d.Initial) {
		if err := series.NoOverflow((*path)[0]...); err != nil {
			return MatrixDecomposition{}, fmt.Errorf("decompose: %w", err)
		}
	}
	return d, nil
}
