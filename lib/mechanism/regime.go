package mechanism

import (
	"errors"
	"fmt"
	"slices"

	"github.com/varpath/varpath/internal/series"
)

// Regime is a group of inputs with similar data variance.
type Regime struct {
	// Name is "low", "middle" or "high", or a level such as "σ² = 9".
	Name string
	// Inputs are the group's indices, in increasing order.
	Inputs []int
}

// Regimes groups inputs by their data variance, from low to high: by level when there are at most
// three distinct values, and into terciles otherwise. Equal variances stay together, so ties can
// make the terciles uneven, and an empty one is left out.
func Regimes(dataVar []float64) ([]Regime, error) {
	n := len(dataVar)
	if n == 0 {
		return nil, errors.New("regimes: no inputs")
	}
	if err := series.Variances(n, series.Of("the data variance", dataVar)); err != nil {
		return nil, fmt.Errorf("regimes: %w", err)
	}
	sorted := slices.Sorted(slices.Values(dataVar))
	regimes := []Regime{{Name: "low"}, {Name: "middle"}, {Name: "high"}}
	tops := slices.Compact(slices.Clone(sorted))
	if len(tops) > 3 {
		tops = []float64{sorted[(n-1)/3], sorted[(2*n-1)/3], sorted[n-1]}
	} else {
		for g, level := range tops {
			regimes[g].Name = fmt.Sprintf("σ² = %.6g", level)
		}
	}
	for i, v := range dataVar {
		g, _ := slices.BinarySearch(tops, v)
		regimes[g].Inputs = append(regimes[g].Inputs, i)
	}
	return slices.DeleteFunc(regimes, func(r Regime) bool { return len(r.Inputs) == 0 }), nil
}

// Summarize averages the regime's share of all, which has one decomposition for each input.
func (r Regime) Summarize(all []Decomposition) (Summary, error) {
	var group []Decomposition
	for _, i := range r.Inputs {
		if i < 0 || i >= len(all) {
			return Summary{}, fmt.Errorf("regime %q holds input %d, but there are %d decompositions", r.Name, i, len(all))
		}
		group = append(group, all[i])
	}
	return Summarize(group)
}
