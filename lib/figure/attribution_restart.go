package figure

import (
	"context"

	"gonum.org/v1/gonum/floats"

	"github.com/varpath/varpath/lib/chain"
	"github.com/varpath/varpath/lib/chart"
	"github.com/varpath/varpath/lib/inspect"
	"github.com/varpath/varpath/lib/study"
)

// AttributionRestart shows that the restart curve is the attribution, with held-out rows in place of the oracle.
var AttributionRestart = Figure{"attribution-restart", "The attribution, which needs the true score, and the restart curve, which " +
	"needs only held-out rows. Both run the learned chain from a time t, and both come from one backward pass.", drawBothCurves}

// bothCurves holds, for each time, what the steps up to it add to the final spread: the mean square about the learned chain's mean.
type bothCurves struct {
	Attributed []float64
	Restarted  chart.Spread
}

var compared = study.Experiment[study.Chains, bothCurves]{Name: "attribution and restarts", Version: 1, Measure: measureBothCurves}

func measureBothCurves(ctx context.Context, chains study.Chains, run study.Run) (c bothCurves, _ error) {
	p := chains.Problem(run, run.Network.Score())
	found, err := chain.Attribute(ctx, p, run.Task.Score(run.Data.YScale), chain.Swapping{Seed: run.Seed})
	if err != nil {
		return c, err
	}
	c.Attributed = make([]float64, len(p.Grid))
	for _, a := range found[0].Inputs {
		// Held-out rows do not know H_k's own mean, so a restart is measured about the learned chain's. So is this.
		spread := func(t float64) float64 { return a.Mean.Past(t)*a.Mean.Past(t) - a.Var.Past(t) }
		for k, t := range p.Grid {
			c.Attributed[k] += spread(t) - spread(p.Grid[0])
		}
	}
	floats.Scale(1/float64(len(p.Inputs)), c.Attributed)

	curves, err := inspect.Restart(ctx, p, run.Data.Validation, run.Data.YScale, run.Seed)
	if err != nil {
		return c, err
	}
	c.Restarted.X = p.Grid
	for _, e := range curves[0].Variance() {
		c.Restarted.Mean = append(c.Restarted.Mean, e.Value)
		c.Restarted.Lo = append(c.Restarted.Lo, e.Value-2*e.Err)
		c.Restarted.Hi = append(c.Restarted.Hi, e.Value+2*e.Err)
	}
	return c, nil
}

func drawBothCurves(ctx context.Context, lab *study.Lab) (*chart.Figure, error) {
	chains, err := lab.Budget.Chains()
	if err != nil {
		return nil, err
	}
	_, ode := sdeAndODE(chains.Solvers)
	chains.Solvers = chains.Solvers[ode : ode+1]
	var panels []*chart.Figure
	for _, task := range lab.Budget.StudyTasks() {
		runs, err := runsOf(ctx, lab, compared, chains, lab.Budget.Recipe(task, 1), 1, task)
		if err != nil {
			return nil, err
		}
		panels = append(panels, chart.New(task.Name, "the learned score is used from time t", "added spread (standardized)").
			Spread(chains.Solvers[0].Name, runs[0].Restarted).Reference("attribution", chains.Grid, runs[0].Attributed).ReverseX())
	}
	return chart.Grid(min(2, len(panels)), panels...).Note("The solver's line is its restart curve. " +
		"The spread is the mean square about the learned chain's mean, averaged " +
		"over x. So each curve ends at the gap in the variance less the squared gap in the mean. " +
		"Bands are ± 2 standard errors over the validation rows."), nil
}
