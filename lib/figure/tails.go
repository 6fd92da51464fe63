package figure

import (
	"context"

	"github.com/varpath/varpath/lib/chain"
	"github.com/varpath/varpath/lib/study"
)

// Tails asks how much of a solver's variance a few samples hold.
var Tails = bySolver("tails", "The share of the variance that lies in the outermost 1% of each input's law, by quadrature. A "+
	"Gaussian's is 8.4%.", "outer_share_%", study.Experiment[study.Chains, []float64]{Name: "tails", Version: 1, Measure: tailShares})

func tailShares(ctx context.Context, chains study.Chains, run study.Run) (shares []float64, _ error) {
	results, err := chain.Exact(ctx, chains.Problem(run, run.Network.Score()), chain.Quadrature{Final: true})
	for _, result := range results {
		outer, whole, means := 0.0, 0.0, result.Means()
		for i, law := range result.Final {
			for node, y := range law.Y {
				part := law.Weight[node] * (y - means[i]) * (y - means[i])
				whole += part
				// A node on the border counts by the share of its mass that lies beyond.
				if inside := min(law.Below[node], 1-law.Below[node]); part > 0 {
					outer += part * max(0, min(0.5+(0.005-inside)/law.Weight[node], 1))
				}
			}
		}
		shares = append(shares, 100*outer/whole)
	}
	return shares, err
}
