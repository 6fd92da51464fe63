package study

import (
	"context"
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/varpath/varpath/lib/chain"
	"github.com/varpath/varpath/lib/dataset"
	"github.com/varpath/varpath/lib/mechanism"
	"github.com/varpath/varpath/lib/oracle"
	"github.com/varpath/varpath/lib/scorenet"
)

// VectorFit is how well one solver reproduces a vector response's covariance, at five evenly spaced inputs.
type VectorFit struct {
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

// Covariances samples one run of a vector task with the budget's solvers, and decomposes the covariance gap.
// It draws ten times the budget's Samples, with common noise for the two scores. J is the regression slope.
func (lab *Lab) Covariances(ctx context.Context, task oracle.Task, number int, recipe scorenet.Recipe) ([]VectorFit, error) {
	chains, err := lab.sideChains(recipe)
	if err != nil {
		return nil, err
	}
	chains.Inputs = 5
	return covariances.On(ctx, lab, Subject{task, number, recipe}, vectorSettings{chains, 10 * lab.Budget.Samples})
}

type vectorSettings struct {
	Chains  Chains
	Samples int
}

var covariances = Experiment[vectorSettings, []VectorFit]{"covariances", 1, measureCovariances}

func measureCovariances(ctx context.Context, s vectorSettings, run Run) ([]VectorFit, error) {
	if len(run.Data.YScale.SD) < 2 {
		return nil, errors.New("covariances need a vector response: use Trial for a scalar")
	}
	p, ideal := s.Chains.problems(run)
	p.Regression, ideal.Regression = true, true
	noise := chain.Sampling{Samples: s.Samples, Seed: run.Seed}
	learned, err := chain.MonteCarlo(ctx, p, noise)
	if err != nil {
		return nil, err
	}
	exact, err := shared(ctx).MonteCarlo(ctx, ideal, noise)
	fits := make([]VectorFit, len(learned))
	for n := 0; n < len(fits) && err == nil; n++ {
		fits[n], err = fitCovariances(run, dataset.Column(p.Inputs, 0), learned[n], exact[n])
	}
	return fits, err
}

func fitCovariances(run Run, xs []float64, learned, exact chain.Result) (VectorFit, error) {
	scale, fit := run.Data.YScale, VectorFit{Solver: learned.Solver, X: xs}
	for i, path := range learned.MatrixPaths {
		d, err := mechanism.DecomposeMatrix(path, exact.MatrixPaths[i])
		if err != nil {
			return VectorFit{}, err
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
