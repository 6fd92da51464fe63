package figure

import (
	"math"

	"github.com/varpath/varpath/lib/study"
)

// The paper's figures. Each of 2 to 9 shows one of the budget's tasks, by its place among them.
var (
	Figure1 = Figure{"figure1", "The variance that each solver reports for the same network, against the true σ²(x).", drawProfiles}
	Figure2 = mechanisms("figure2", 0)
	Figure3 = predictions("figure3", 0)
	Figure4 = predictions("figure4", 1)
	Figure5 = predictions("figure5", 2)
	Figure6 = predictions("figure6", 3)
	Figure7 = mechanisms("figure7", 1)
	Figure8 = mechanisms("figure8", 2)
	Figure9 = mechanisms("figure9", 3)
)

// The paper's tables, by its Monte Carlo protocol and by quadrature.
var (
	Table1, Table1Exact = bothWays("table1",
		"Predictive scores on the test set, in the data's units. The rows \"perfect model\" are what the true law scores with as "+
			"many test points and samples, so a figure within their spread is noise. qice is the paper's coverage error, and "+
			"card_qice is CARD's, over ten quantile bins.", "Expected scores under the true law, with exact quantiles.", scoresTable)
	Table2, Table2Exact = bothWays("table2",
		"How three path summaries go with the endpoint variance MSE, over every task, run and solver. The columns _lo and _hi "+
			"span 95% of 2,000 resamples of task–run blocks.", "The same from exact paths.", summariesTable)
	Table3, Table3Exact = bothWays("table3",
		"Xsinx-Hetero by tercile of σ²(x): the mean absolute gap between the learned and oracle variance paths, standardized, "+
			"and the shares of transport and remainder. cancellation is ours: the AUCs of those two together, over the gap's.",
		"The same from exact paths.", regimesTable(0, 1))
	Table9, Table9Exact = bothWays("table9", "Table 3 for the other tasks.", "The same from exact paths.",
		regimesTable(1, math.MaxInt))
	Table10, Table10Exact = bothWays("table10", "The endpoint variance MSE as learned = gap + oracle_bias + 2·cross, in the "+
		"data's units, averaged over runs. The spread stands in table10-spread.", "The same from exact variances.", accountingTable)
	Table10Spread = Table{"table10-spread", "Both forms of Table 10 with their spread over runs, the paper's figures, and the " +
		"floor: the oracle bias that sampling alone would show.", accountingSpreadTable}
)

func paper() []item {
	return []item{
		Figure1, Figure2, Figure3, Figure4, Figure5, Figure6, Figure7, Figure8, Figure9,
		Table1, Table1Exact, Table2, Table2Exact, Table3, Table3Exact, Table9, Table9Exact, Table10, Table10Exact, Table10Spread,
	}
}

// protocolNames is indexed by the protocol.
var protocolNames = [2]string{study.Sampled: "Monte Carlo", study.Exact: "quadrature"}
