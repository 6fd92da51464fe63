package mechanism

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/integrate"
	"gonum.org/v1/gonum/stat"

	"github.com/varpath/varpath/internal/series"
)

// Totals holds one number for each mechanism.
type Totals struct {
	Transport, Injection, Remainder, Residual float64
}

// Summary averages decompositions over inputs (equations 61 and 70 to 72).
type Summary struct {
	// Inputs is the number of decompositions averaged.
	Inputs int
	// Time is the grid, and Gap the mean of |G_k| on it.
	Time, Gap []float64
	// GapMean averages Gap over the grid's nodes, and GapAUC integrates it over time.
	GapMean, GapAUC float64
	// Contribution is the mean of |C_k|, and AUC its integral over time.
	Contribution Parts
	AUC          Totals
	// TransportShare and RemainderShare are those two AUCs as fractions of their sum.
	// Both are zero when that sum is.
	TransportShare, RemainderShare float64
}

// Summarize averages decompositions that share a grid.
func Summarize(all []Decomposition) (Summary, error) {
	if len(all) == 0 {
		return Summary{}, errors.New("summarize: no decompositions")
	}
	time := slices.Clone(all[0].Time)
	if err := series.Grid(time); err != nil {
		return Summary{}, fmt.Errorf("summarize: %w", err)
	}
	s := Summary{Inputs: len(all), Time: time, Gap: make([]float64, len(time)), Contribution: newParts(len(time))}
	means := append(s.Contribution.all(), s.Gap)
	for i, d := range all {
		if err := series.SameGrid(time, d.Time); err != nil {
			return Summary{}, fmt.Errorf("summarize: input %d: %w", i, err)
		}
		for a, path := range append(d.Contribution.all(), d.Gap) {
			if err := series.Finite(len(time), series.Of("a gap or contribution path", path)); err != nil {
				return Summary{}, fmt.Errorf("summarize: input %d: %w", i, err)
			}
			for k, v := range path {
				means[a][k] += math.Abs(v) / float64(len(all))
			}
		}
	}

	auc := func(path []float64) float64 { return integrate.Trapezoidal(time, path) }
	c := s.Contribution
	s.GapMean = stat.Mean(s.Gap, nil)
	s.GapAUC = auc(s.Gap)
	s.AUC = Totals{auc(c.Transport), auc(c.Injection), auc(c.Remainder), auc(c.Residual)}
	displayed := s.AUC.Transport + s.AUC.Remainder
	if err := series.NoOverflow([]float64{displayed, s.GapMean, s.GapAUC, s.AUC.Injection, s.AUC.Residual}); err != nil {
		return Summary{}, fmt.Errorf("summarize: %w", err)
	}
	if displayed > 0 {
		s.TransportShare = s.AUC.Transport / displayed
		s.RemainderShare = s.AUC.Remainder / displayed
	}
	return s, nil
}

// Cancellation returns the AUCs of transport and remainder together, over the gap's. It is near 1 if the two add up to the gap,
// and large if they undo each other. The shares are then near a half, whatever made the gap. With no gap it is zero.
func (s Summary) Cancellation() float64 {
	if s.GapAUC == 0 {
		return 0
	}
	return (s.AUC.Transport + s.AUC.Remainder) / s.GapAUC
}

// KLProxy is the divergence between Gaussians with the learned and the oracle moments,
// averaged over inputs and grid nodes (appendix D.6).
func KLProxy(learned, oracle []Path) (float64, error) {
	if err := checkCounts(learned, oracle); err != nil {
		return 0, fmt.Errorf("KL proxy: %w", err)
	}
	const epsilon = 1e-12
	var mean float64
	for i, l := range learned {
		o, n := oracle[i], len(l.Time)
		err := checkPair(l, o, l.Time, o.Time)
		if err == nil {
			err = series.Finite(n, series.Of("the learned Mean", l.Mean), series.Of("the oracle Mean", o.Mean))
		}
		if err != nil {
			return 0, fmt.Errorf("KL proxy: input %d: %w", i, err)
		}
		for k := range n {
			shift := l.Mean[k] - o.Mean[k]
			kl := (math.Log((o.Var[k]+epsilon)/(l.Var[k]+epsilon)) + (l.Var[k]+shift*shift)/(o.Var[k]+epsilon) - 1) / 2
			// Epsilon can push the divergence of equal laws just below zero.
			mean += max(kl, 0) / float64(n*len(learned))
		}
	}
	if err := series.NoOverflow([]float64{mean}); err != nil {
		return 0, fmt.Errorf("KL proxy: %w", err)
	}
	return mean, nil
}
