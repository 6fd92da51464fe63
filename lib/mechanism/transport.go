package mechanism

import (
	"fmt"
	"math"
	"slices"

	"github.com/varpath/varpath/internal/series"
)

// Slopes describes the steps of a solver of the form A_k·y + B_k·s + σ_k·z, such as EM or ExpInt.
// Its slices are indexed as in [Path]: step k is at entry k, and entry 0 is unused.
type Slopes struct {
	// A and B are the solver's coefficients.
	A, B []float64
	// Learned is the learned score's slope in y at the learned mean m_k.
	Learned []float64
	// OracleAtLearned is the true score's slope at that same mean.
	OracleAtLearned []float64
	// Oracle is the true score's slope at the oracle's mean m*_k.
	Oracle []float64
}

// TransportSplit says why the two transport factors differ (equations 65 to 69).
type TransportSplit struct {
	Time []float64
	// SlopeError is the part of the transport defect due to a wrong slope at the learned mean.
	// CentreDrift is the part due to that mean being in the wrong place, which is zero for a
	// Gaussian oracle. They sum to the defect.
	SlopeError, CentreDrift []float64
	// Term is Π_{1:k−1}·|D_k^trans| (equation 68), and Bound is equation 69's bound on it.
	Term, Bound []float64
}

// SplitTransport splits each step's transport defect into slope error and centre drift.
// The slopes must be those behind the paths' own J (equations 63 and 64).
func SplitTransport(learned, oracle Path, s Slopes) (TransportSplit, error) {
	d, err := Decompose(learned, oracle)
	if err != nil {
		return TransportSplit{}, err
	}
	n := len(d.Time)
	err = series.Finite(n, series.Of("A", s.A), series.Of("B", s.B), series.Of("Learned", s.Learned),
		series.Of("OracleAtLearned", s.OracleAtLearned), series.Of("Oracle", s.Oracle))
	if err != nil {
		return TransportSplit{}, fmt.Errorf("slopes: %w", err)
	}
	split := TransportSplit{slices.Clone(d.Time), make([]float64, n), make([]float64, n), make([]float64, n), make([]float64, n)}
	for k := 1; k < n; k++ {
		j, jStar := s.A[k]+s.B[k]*s.Learned[k], s.A[k]+s.B[k]*s.Oracle[k]
		// The tolerance leaves room for a network's single precision.
		if math.Abs(j-learned.J[k])+math.Abs(jStar-oracle.J[k]) > 1e-4*(1+math.Abs(j)+math.Abs(jStar)) {
			return TransportSplit{}, fmt.Errorf("slopes: at step %d, A + B·slope gives J = %g and J* = %g, "+
				"but the paths have %g and %g: the split needs a solver that is affine in the score, linearized at its mean",
				k, j, jStar, learned.J[k], oracle.J[k])
		}
		sensitivity := s.B[k] * (j + jStar) * oracle.Var[k]
		split.SlopeError[k] = sensitivity * (s.Learned[k] - s.OracleAtLearned[k])
		split.CentreDrift[k] = sensitivity * (s.OracleAtLearned[k] - s.Oracle[k])
		split.Term[k] = math.Abs(d.Endpoint.Transport[k])
		// By equation 67 the drift in slope equals the curvature term of equation 69.
		split.Bound[k] = d.Product[k-1] * (math.Abs(split.SlopeError[k]) + math.Abs(split.CentreDrift[k]))
	}
	if err := series.NoOverflow(split.Bound); err != nil {
		return TransportSplit{}, fmt.Errorf("slopes: %w", err)
	}
	return split, nil
}
