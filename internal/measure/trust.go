package measure

import (
	"fmt"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/varpath/varpath/lib/metric"
)

// TrustCheck holds chain.Diagnose against the truth, for one network and one solver.
type TrustCheck struct {
	// Task, Recipe and Run name the network.
	Task, Recipe string
	Run          int
	Solver       string
	// Estimate is the diagnosis's Error and Actual is |v/σ² − 1|, at evenly spaced inputs.
	Estimate, Actual []float64
}

// TrustRanking holds Spearman correlations between the estimated and the actual error.
type TrustRanking struct {
	Networks int
	// Pooled is over every network, solver and input. It gets credit for telling bad networks from good ones.
	Pooled float64
	// Within is the median correlation across the inputs of one network under one solver,
	// and WithinLow and WithinHigh are the quartiles.
	Within, WithinLow, WithinHigh float64
	// Missed is the share of the actual errors above 20% whose estimate is less than half as large.
	Missed float64
}

// RankTrust says how well the estimates order the actual errors.
func RankTrust(checks []TrustCheck) (ranking TrustRanking, err error) {
	var estimates, actuals, within []float64
	networks, large := map[string]bool{}, 0.0
	for _, c := range checks {
		name := fmt.Sprintf("%s, %s, run %d", c.Task, c.Recipe, c.Run)
		rho, err := metric.Spearman(c.Estimate, c.Actual)
		if err != nil {
			return TrustRanking{}, fmt.Errorf("%s: %w", name, err)
		}
		networks[name], within = true, append(within, rho)
		estimates, actuals = append(estimates, c.Estimate...), append(actuals, c.Actual...)
	}
	if ranking.Pooled, err = metric.Spearman(estimates, actuals); err != nil {
		return TrustRanking{}, err
	}
	for i, actual := range actuals {
		if actual > 0.2 {
			if large++; estimates[i] < actual/2 {
				ranking.Missed++
			}
		}
	}
	slices.Sort(within)
	quantile := func(p float64) float64 { return stat.Quantile(p, stat.Empirical, within, nil) }
	ranking.Networks, ranking.Missed = len(networks), ranking.Missed/max(large, 1)
	ranking.WithinLow, ranking.Within, ranking.WithinHigh = quantile(0.25), quantile(0.5), quantile(0.75)
	return ranking, nil
}
