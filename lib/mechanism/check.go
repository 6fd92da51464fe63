package mechanism

import (
	"cmp"
	"fmt"

	"github.com/varpath/varpath/internal/series"
)

// Validate reports the first thing wrong with p. Time, Var, J, Injected and Remainder are
// required. The other fields may be empty, so a path can be written out by hand.
func (p Path) Validate() error {
	n := len(p.Time)
	return cmp.Or(
		series.Grid(p.Time),
		series.Variances(n, series.Of("Var", p.Var), series.Of("Injected", p.Injected)),
		series.Optional(n, series.Of("Mean", p.Mean), series.Of("Centre", p.Centre), series.Of("MeanRemainder", p.MeanRemainder)),
		series.Optional(n, series.Of("ScoreVar", p.ScoreVar), series.Of("ScoreCov", p.ScoreCov)),
		series.Optional(n, series.Of("MeanErr", p.MeanErr), series.Of("VarErr", p.VarErr)),
		series.Finite(n, series.Of("J", p.J), series.Of("Remainder", p.Remainder)),
	)
}

// Validate reports the first thing wrong with p.
func (p MatrixPath) Validate() error {
	n := len(p.Time)
	if err := series.Grid(p.Time); err != nil {
		return err
	}
	if len(p.Cov) != n || len(p.J) != n || len(p.Remainder) != n {
		return fmt.Errorf("there are %d times, but Cov, J and Remainder have %d, %d and %d entries",
			n, len(p.Cov), len(p.J), len(p.Remainder))
	}
	dim := len(p.Cov[0])
	return cmp.Or(
		series.Squares("Cov", p.Cov, 0, dim),
		series.Squares("J", p.J, 1, dim),
		series.Squares("Remainder", p.Remainder, 1, dim),
		series.Variances(n, series.Of("Injected", p.Injected)),
	)
}

// checkPair requires two valid paths on one grid.
func checkPair(learned, oracle interface{ Validate() error }, learnedTime, oracleTime []float64) error {
	if err := learned.Validate(); err != nil {
		return fmt.Errorf("learned chain: %w", err)
	}
	if err := oracle.Validate(); err != nil {
		return fmt.Errorf("oracle chain: %w", err)
	}
	return series.SameGrid(learnedTime, oracleTime)
}

func checkCounts(learned, oracle []Path) error {
	if len(learned) != len(oracle) || len(learned) == 0 {
		return fmt.Errorf("need one learned and one oracle path for each input, got %d and %d", len(learned), len(oracle))
	}
	return nil
}
