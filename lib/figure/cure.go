package figure

import (
	"context"
	"fmt"
	"slices"

	"github.com/varpath/varpath/internal/collect"
	"github.com/varpath/varpath/internal/measure"
	"github.com/varpath/varpath/internal/overall"
	"github.com/varpath/varpath/internal/reported"
	"github.com/varpath/varpath/lib/chart"
	"github.com/varpath/varpath/lib/mechanism"
	"github.com/varpath/varpath/lib/metric"
	"github.com/varpath/varpath/lib/study"
)

// The calibrated recipe, under which the solvers agree.
var (
	calibrated = Table{Name: "calibrated", Draw: drawCalibrated,
		Caption: "The calibrated recipe's endpoint variance MSE, by the paper's protocol on the test inputs, in the data's units."}
	CalibratedSpread = Table{Name: "calibrated-spread", Draw: drawCalibratedSpread,
		Caption: "The same means with their spread over runs, the protocol's Monte Carlo floor, and the least MSE that the paper " +
			"reports for any solver (Table 10)."}
)

// cured is what one calibrated network scores by the paper's protocol (D.5), in the data's units.
type cured struct {
	// VarMSE is each solver's endpoint variance MSE on the test inputs.
	VarMSE []float64
	// Floor is what the protocol's sampling noise would give a perfect model.
	Floor float64
}

type cureSettings struct {
	Chains study.Chains
	Draws  measure.Draws
}

var cure = study.Experiment[cureSettings, cured]{Name: "cure", Version: 2, Measure: measureCure}

func measureCure(ctx context.Context, s cureSettings, run study.Run) (c cured, err error) {
	p := s.Chains.Problem(run, run.Network.Score())
	p.Inputs = run.Data.Test.X
	laws, err := truthOf(run).FinalLaws(ctx, p, s.Draws.Total())
	if err != nil {
		return cured{}, err
	}
	_, variances, err := s.Draws.Repeat(ctx, p, laws, run.Seed)
	if err != nil {
		return cured{}, err
	}
	truth := run.Task.Vars(p.Inputs)
	for _, v := range variances {
		mse, err := metric.VarianceMSE(run.Data.YScale.RestoreVar(v), truth)
		if err != nil {
			return cured{}, err
		}
		c.VarMSE = append(c.VarMSE, mse)
	}
	c.Floor, err = mechanism.MonteCarloFloor(truth, s.Draws.Repetitions, s.Draws.Samples)
	return c, err
}

func drawCalibrated(ctx context.Context, lab *study.Lab) (chart.Table, error) {
	table, err := drawCalibratedSpread(ctx, lab)
	if err != nil {
		return chart.Table{}, err
	}
	table.Header = table.Header[:3]
	for i, row := range table.Rows {
		table.Rows[i] = row[:3]
	}
	return table, nil
}

func drawCalibratedSpread(ctx context.Context, lab *study.Lab) (chart.Table, error) {
	b := lab.Budget
	chains, err := b.CalibratedChains()
	if err != nil {
		return chart.Table{}, err
	}
	table := chart.Table{
		Title:  fmt.Sprintf("The calibrated recipe, with %d × %d samples", b.Repetitions, b.Samples),
		Header: []string{"dataset", "solver", "var_mse", "var_mse_sd", "worst_run", "floor", "paper_best"},
	}
	ctx, eachTask := overall.Each(ctx, overall.Tasks, b.StudyTasks())
	for _, task := range eachTask {
		draws := measure.Draws{Samples: b.Samples, Repetitions: b.Repetitions}
		runs, err := runsOf(ctx, lab, cure, cureSettings{chains, draws}, b.Calibrated, b.Runs, task)
		if err != nil {
			return chart.Table{}, err
		}
		paper := reported.Outcome(task)
		best := min(reported.VarMSE(paper, reported.EM), reported.VarMSE(paper, reported.ExpInt), reported.VarMSE(paper, reported.PFODE))
		floor := collect.Spread(runs, func(c cured) float64 { return c.Floor }).Mean
		for s, method := range chains.Solvers {
			mse := func(c cured) float64 { return c.VarMSE[s] }
			spread := collect.Spread(runs, mse)
			table.Rows = append(table.Rows,
				[]any{task.Name, method.Name, spread.Mean, spread.SD, slices.Max(collect.Each(runs, mse)), floor, collect.Cell(best)})
		}
	}
	return table, nil
}
