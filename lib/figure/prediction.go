package figure

import (
	"context"
	"fmt"
	"math"

	"github.com/varpath/varpath/internal/scorecard"
	"github.com/varpath/varpath/lib/chart"
	"github.com/varpath/varpath/lib/oracle"
	"github.com/varpath/varpath/lib/solver"
	"github.com/varpath/varpath/lib/study"
)

// The test of the reading snr at the paper's budget. These items are its record, and are drawn from [study.Lab.Prediction].
var (
	PredictionFactors = Table{"prediction-factors", "The typical factors of the reading snr, which keeps the printed objective and " +
		"was fixed before these networks were trained. Its horizon was chosen on Sine-Hetero.", scorecard.PredictionFactors}
	PredictionRuns    = Table{"prediction-runs", "The entries behind those factors, for each network.", scorecard.PredictionRuns}
	PredictionMending = Table{"prediction-mending", "PF-ODE's errors on each of those networks, when the true score replaces it past " +
		"a time. They are root mean squares over inputs, of v/σ² − 1 and of (m − μ)/σ, by quadrature. snr-control has another " +
		"weight in its loss. It and the last network were trained on whole batches, with no thinning.", mendingTable}
)

func prediction() []item {
	items := []item{PredictionFactors, PredictionRuns, PredictionMending, Horizon, horizonValues}
	for _, table := range []Table{Leftover, Table1, Table3, Table9, Table10} {
		items = append(items, Table{"prediction-" + table.Name,
			fmt.Sprintf("[%[1]s](#%[1]s) from those networks, at the paper's budget.", table.Name), table.Draw})
	}
	return items
}

// longInputs is the number of inputs at which quadrature studies a long horizon, where each input is slow.
const longInputs = 12

func mendingTable(ctx context.Context, lab *study.Lab) (chart.Table, error) {
	past := []float64{math.Inf(1), 10, 5}
	table := chart.Table{Title: "PF-ODE's errors, with the true score at large t", Header: []string{"dataset", "reading", "run",
		"var_error", "var_past_10", "var_past_5", "mean_error", "mean_past_10", "mean_past_5"}}
	add := func(name string, lab study.Lab, task oracle.Task, run int) error {
		lab.Budget.Solvers = []solver.Solver{solver.PFODE}
		lab.Budget.PathInputs = longInputs
		found, err := lab.Intervene(ctx, task, run, past...)
		if err != nil {
			return err
		}
		row := []any{task.Name, name, run}
		for _, value := range append(found[0].VarError, found[0].MeanError...) {
			row = append(row, value)
		}
		table.Rows = append(table.Rows, row)
		return nil
	}
	for _, task := range lab.Budget.StudyTasks() {
		for run := 1; run <= lab.Budget.Runs; run++ {
			if err := add(study.SNR.Name, *lab, task, run); err != nil {
				return chart.Table{}, err
			}
		}
	}
	if err := add(study.SNRControl.Name, *lab.Under(study.SNRControl), oracle.Sine, 1); err != nil {
		return chart.Table{}, err
	}
	whole := *lab
	whole.Budget.Network.Thinning = 0
	err := add("snr, whole batches", whole, oracle.CubicStep, 1)
	return table, err
}
