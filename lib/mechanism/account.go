package mechanism

import (
	"errors"
	"fmt"

	"github.com/varpath/varpath/internal/series"
)

// Accounting splits the endpoint's mean squared variance error as in Table 10. With the gap
// A = v − v* and the oracle's bias B = v* − v_data, Learned = Gap + OracleBias + 2·Cross.
type Accounting struct {
	Learned    float64 // ⟨(A + B)²⟩
	OracleBias float64 // ⟨B²⟩
	Gap        float64 // ⟨A²⟩
	Cross      float64 // ⟨A·B⟩
}

// Account takes three endpoint variances for each input, all in the same units.
func Account(learnedVar, oracleVar, dataVar []float64) (Accounting, error) {
	if len(dataVar) == 0 {
		return Accounting{}, errors.New("account: no inputs")
	}
	err := series.Variances(len(dataVar), series.Of("learnedVar", learnedVar), series.Of("oracleVar", oracleVar),
		series.Of("dataVar", dataVar))
	if err != nil {
		return Accounting{}, fmt.Errorf("account: %w", err)
	}
	var sum Accounting
	n := float64(len(dataVar))
	for i := range dataVar {
		a, b := learnedVar[i]-oracleVar[i], oracleVar[i]-dataVar[i]
		sum.Learned += (a + b) * (a + b) / n
		sum.OracleBias += b * b / n
		sum.Gap += a * a / n
		sum.Cross += a * b / n
	}
	if err := series.NoOverflow([]float64{sum.Learned, sum.OracleBias, sum.Gap, sum.Cross}); err != nil {
		return Accounting{}, fmt.Errorf("account: %w", err)
	}
	return sum, nil
}

// MonteCarloFloor is 2·E[v²] / (R·(M − 1)): the mean squared error that sampling alone gives
// Gaussian variances v, each estimated as the mean of R repetitions of M samples.
func MonteCarloFloor(variances []float64, repetitions, samples int) (float64, error) {
	if len(variances) == 0 || repetitions < 1 || samples < 2 {
		return 0, fmt.Errorf("the Monte Carlo floor needs at least 1 variance, 1 repetition and 2 samples, got %d, %d and %d",
			len(variances), repetitions, samples)
	}
	if err := series.Variances(len(variances), series.Of("variances", variances)); err != nil {
		return 0, fmt.Errorf("the Monte Carlo floor: %w", err)
	}
	var meanSquare float64
	for _, v := range variances {
		meanSquare += v * v / float64(len(variances))
	}
	return 2 * meanSquare / (float64(repetitions) * float64(samples-1)), nil
}
