package figure

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/varpath/varpath/lib/chain"
	"github.com/varpath/varpath/lib/chart"
	"github.com/varpath/varpath/lib/dataset"
	"github.com/varpath/varpath/lib/mechanism"
	"github.com/varpath/varpath/lib/oracle"
	"github.com/varpath/varpath/lib/scorenet"
	"github.com/varpath/varpath/lib/study"
)

// Responses that are vectors.
var (
	Ellipses = Figure{Name: "ellipses", Draw: drawEllipses,
		Caption: "95% covariance ellipses on a task with two responses, whose correlation changes with x. Each panel has its own scale."}
	CovarianceErrors = Table{Name: "covariance-errors", Draw: drawCovarianceErrors,
		Caption: "Covariance errors on that task, as Frobenius norms relative to the true covariance's. oracle_error is what the " +
			"grid and the samples leave with the true score. The gap between the two chains is followed by its contributions."}
)

// vectorFit is how well one solver reproduces a vector response's covariance, at five evenly spaced inputs.
type vectorFit struct {
	Solver string
	X      []float64
	// Mean and Cov are the moments at t_0, in the data's units.
	Mean [][]float64
	Cov  [][][]float64
	// Error is the mean of ‖V − Σ‖/‖Σ‖, with standardized covariances and the Frobenius norm. OracleError is
	// the same for the true score under the same noise: what the grid and the samples alone would leave.
	Error, OracleError float64
	// Gap is the mean of ‖V − V*‖/‖Σ‖, and the rest are the like means of its contributions at t_0.
	Gap, Transport, Injection, Remainder, Residual float64
}

// covariancesOf samples run 1 of a vector task with the budget's solvers, and decomposes the covariance gap.
// It draws ten times the budget's Samples, with common noise for the two scores. J is the regression slope.
func covariancesOf(ctx context.Context, lab *study.Lab, task oracle.Task, recipe scorenet.Recipe) ([]vectorFit, error) {
	chains, err := lab.Budget.ChainsFor(recipe)
	if err != nil {
		return nil, err
	}
	chains.Inputs = 5
	return covariances.On(ctx, lab, study.Subject{Task: task, Number: 1, Recipe: recipe}, vectorSettings{chains, 10 * lab.Budget.Samples})
}

type vectorSettings struct {
	Chains  study.Chains
	Samples int
}

var covariances = study.Experiment[vectorSettings, []vectorFit]{Name: "covariances", Version: 1, Measure: measureCovariances}

func measureCovariances(ctx context.Context, s vectorSettings, run study.Run) ([]vectorFit, error) {
	if len(run.Data.YScale.SD) < 2 {
		return nil, errors.New("covariances need a vector response")
	}
	p := s.Chains.Problem(run, run.Network.Score())
	p.Regression = true
	ideal := p.With(run.Task.Score(run.Data.YScale))
	noise := chain.Sampling{Samples: s.Samples, Seed: run.Seed}
	learned, err := chain.MonteCarlo(ctx, p, noise)
	if err != nil {
		return nil, err
	}
	exact, err := chain.MonteCarlo(ctx, ideal, noise)
	fits := make([]vectorFit, len(learned))
	for n := 0; n < len(fits) && err == nil; n++ {
		fits[n], err = fitCovariances(run, dataset.Column(p.Inputs, 0), learned[n], exact[n])
	}
	return fits, err
}

func fitCovariances(run study.Run, xs []float64, learned, exact chain.Result) (vectorFit, error) {
	scale, fit := run.Data.YScale, vectorFit{Solver: learned.Solver, X: xs}
	for i, path := range learned.MatrixPaths {
		d, err := mechanism.DecomposeMatrix(path, exact.MatrixPaths[i])
		if err != nil {
			return vectorFit{}, err
		}
		truth := slices.Concat(run.Task.Law(xs[i]).Standardize(scale).Cov()...)
		weight := 1 / (math.Sqrt(floats.Dot(truth, truth)) * float64(len(xs)))
		size := func(m [][]float64) float64 { return weight * floats.Norm(slices.Concat(m...), 2) }
		fit.Error += weight * floats.Distance(slices.Concat(path.Cov[0]...), truth, 2)
		fit.OracleError += weight * floats.Distance(slices.Concat(exact.MatrixPaths[i].Cov[0]...), truth, 2)
		fit.Gap += size(d.Gap[0])
		fit.Transport += size(d.Contribution.Transport[0])
		fit.Injection += size(d.Contribution.Injection[0])
		fit.Remainder += size(d.Contribution.Remainder[0])
		fit.Residual += size(d.Contribution.Residual[0])

		cov := make([][]float64, len(scale.SD))
		for row, sd := range scale.SD {
			cov[row] = floats.MulTo(make([]float64, len(cov)), path.Cov[0][row], scale.SD)
			floats.Scale(sd, cov[row])
		}
		fit.Mean, fit.Cov = append(fit.Mean, scale.Restore(path.Mean[0])), append(fit.Cov, cov)
	}
	return fit, nil
}

func drawEllipses(ctx context.Context, lab *study.Lab) (*chart.Figure, error) {
	var panels []*chart.Figure
	for _, variant := range contrast(lab.Budget) {
		fits, err := covariancesOf(ctx, lab, oracle.Rotating, variant.Recipe)
		if err != nil {
			return nil, err
		}
		for i := 0; i < len(fits[0].X); i += 2 {
			x := fits[0].X[i]
			panel, truth := chart.New(fmt.Sprintf("%s, x = %.2g", variant.Name, x), "response y₁", "response y₂"), oracle.Rotating.Law(x)
			for _, fit := range fits {
				panel.Ellipse(fit.Solver, fit.Mean[i], fit.Cov[i])
			}
			panels = append(panels, panel.Ellipse("truth", truth.Mean(), truth.Cov()))
		}
	}
	return chart.Grid(len(panels)/2, panels...).Note("Run 1 of the small network with dropout, and of the calibrated recipe."), nil
}

func drawCovarianceErrors(ctx context.Context, lab *study.Lab) (chart.Table, error) {
	table := chart.Table{
		Title:  fmt.Sprintf("Covariance errors on %s, run 1", oracle.Rotating.Name),
		Header: []string{"recipe", "solver", "error", "oracle_error", "gap", "transport", "injection", "remainder", "residual"},
	}
	for _, variant := range contrast(lab.Budget) {
		fits, err := covariancesOf(ctx, lab, oracle.Rotating, variant.Recipe)
		if err != nil {
			return chart.Table{}, err
		}
		for _, f := range fits {
			table.Rows = append(table.Rows,
				[]any{variant.Name, f.Solver, f.Error, f.OracleError, f.Gap, f.Transport, f.Injection, f.Remainder, f.Residual})
		}
	}
	return table, nil
}
