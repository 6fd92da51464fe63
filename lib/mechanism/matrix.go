package mechanism

import (
	"fmt"
	"slices"

	"gonum.org/v1/gonum/mat"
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

// Validate reports the first thing wrong with p.
func (p MatrixPath) Validate() error {
	n := len(p.Time)
	if err := checkGrid(p.Time); err != nil {
		return err
	}
	if len(p.Cov) != n || len(p.J) != n || len(p.Remainder) != n {
		return fmt.Errorf("there are %d times, but Cov, J and Remainder have %d, %d and %d entries",
			n, len(p.Cov), len(p.J), len(p.Remainder))
	}
	dim := len(p.Cov[0])
	for k := range n {
		err := checkSquare("Cov", k, p.Cov[k], dim)
		if err == nil && k > 0 {
			err = checkSquare("J", k, p.J[k], dim)
		}
		if err == nil && k > 0 {
			err = checkSquare("Remainder", k, p.Remainder[k], dim)
		}
		if err != nil {
			return err
		}
	}
	return checkVariances(n, column{"Injected", p.Injected})
}

func checkSquare(name string, k int, rows [][]float64, dim int) error {
	if len(rows) != dim || dim == 0 {
		return fmt.Errorf("%s[%d] has %d rows, want %d", name, k, len(rows), max(dim, 1))
	}
	for i, row := range rows {
		if err := checkColumns(dim, column{fmt.Sprintf("%s[%d][%d]", name, k, i), row}); err != nil {
			return err
		}
	}
	return nil
}

// DecomposeMatrix is [Decompose] for vector responses.
func DecomposeMatrix(learned, oracle MatrixPath) (MatrixDecomposition, error) {
	if err := checkMatrixPair(learned, oracle); err != nil {
		return MatrixDecomposition{}, fmt.Errorf("decompose: %w", err)
	}
	K, dim := len(learned.Time)-1, len(learned.Cov[0])
	zeros := func() [][][]float64 {
		path := make([][][]float64, K+1)
		for k := range path {
			path[k] = diagonal(dim, 0)
		}
		return path
	}
	d := MatrixDecomposition{Time: slices.Clone(learned.Time), Gap: zeros(), Initial: zeros()}
	for _, path := range append(d.Defect.all(), d.Contribution.all()...) {
		*path = zeros()
	}
	for k := range d.Gap {
		d.Gap[k] = plus(learned.Cov[k], -1, oracle.Cov[k])
	}

	d.Initial[K] = plus(d.Initial[K], 1, d.Gap[K])
	D := &d.Defect
	for k := K; k >= 1; k-- {
		J := learned.J[k]
		D.Transport[k] = plus(carry(J, oracle.Cov[k]), -1, carry(oracle.J[k], oracle.Cov[k]))
		D.Injection[k] = diagonal(dim, learned.Injected[k]-oracle.Injected[k])
		D.Remainder[k] = plus(learned.Remainder[k], -1, oracle.Remainder[k])
		D.Residual[k] = plus(d.Gap[k-1], -1, carry(J, d.Gap[k]), D.Transport[k], D.Injection[k], D.Remainder[k])

		d.Initial[k-1] = carry(J, d.Initial[k])
		for a, C := range d.Contribution.all() {
			(*C)[k-1] = plus(carry(J, (*C)[k]), 1, (*D.all()[a])[k])
		}
	}
	// An overflow at any step is carried to the end.
	for _, path := range append(d.Contribution.all(), &d.Initial) {
		if err := checkOverflow((*path)[0]...); err != nil {
			return MatrixDecomposition{}, fmt.Errorf("decompose: %w", err)
		}
	}
	return d, nil
}

func checkMatrixPair(learned, oracle MatrixPath) error {
	if err := learned.Validate(); err != nil {
		return fmt.Errorf("learned chain: %w", err)
	}
	if err := oracle.Validate(); err != nil {
		return fmt.Errorf("oracle chain: %w", err)
	}
	if a, b := len(learned.Cov[0]), len(oracle.Cov[0]); a != b {
		return fmt.Errorf("the responses have %d and %d dimensions", a, b)
	}
	return checkSameGrid(learned.Time, oracle.Time)
}

// carry returns J·V·Jᵀ.
func carry(J, V [][]float64) [][]float64 {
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

// plus returns a + sign·(the sum of terms).
func plus(a [][]float64, sign float64, terms ...[][]float64) [][]float64 {
	sum := make([][]float64, len(a))
	for i := range sum {
		sum[i] = slices.Clone(a[i])
		for _, term := range terms {
			for j, v := range term[i] {
				sum[i][j] += sign * v
			}
		}
	}
	return sum
}

// diagonal returns value·I.
func diagonal(dim int, value float64) [][]float64 {
	rows := make([][]float64, dim)
	for i := range rows {
		rows[i] = make([]float64, dim)
		rows[i][i] = value
	}
	return rows
}
