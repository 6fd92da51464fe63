package chain

import (
	"fmt"

	"gonum.org/v1/gonum/stat"

	"github.com/varpath/varpath/internal/misuse"
	"github.com/varpath/varpath/internal/walk"
	"github.com/varpath/varpath/lib/dataset"
	"github.com/varpath/varpath/lib/mechanism"
	"github.com/varpath/varpath/lib/ou"
)

// Result is what one solver gave. The first index of each field is the input.
// Fields that were not asked for are nil.
type Result struct {
	// Solver, Grid and Score say what made the result. Take legends and footers from them: see [Describe].
	Solver string
	Grid   ou.Grid
	Score  ou.Label

	// Samples come from Sample. A vector response's samples lie end to end.
	Samples [][]float64
	// Paths come from MonteCarlo and Exact, and MatrixPaths from MonteCarlo for a vector response.
	Paths       []mechanism.Path
	MatrixPaths []mechanism.MatrixPath
	// Trajectories[i][k] holds the samples at t_k.
	Trajectories [][][]float64
	// Final holds the laws at t_0, and Laws[i][k] the law at t_k.
	Final []Law
	Laws  [][]Law
	// Dim is the length of the response.
	Dim int
	// Sampled says that Exact had to sample, because the solver has both noise and a past. The paths' errors are then standard errors.
	Sampled bool
}

// Means returns each input's mean at t_0, from the paths or else the samples.
// It panics for a vector response: take a [Result.Coordinate] first.
func (r Result) Means() []float64 {
	means, _ := r.endpoint()
	return means
}

// Vars is [Result.Means] for the variances. A single sample gives 0.
func (r Result) Vars() []float64 {
	_, variances := r.endpoint()
	return variances
}

func (r Result) endpoint() (means, variances []float64) {
	misuse.If(r.Dim > 1 || r.MatrixPaths != nil,
		"the result's response is a vector, which has no single mean or variance: use Coordinate(j) first")
	for i, path := range r.Paths {
		misuse.If(len(path.Mean) == 0 || len(path.Var) == 0, "the result's path %d has no Mean or no Var", i)
		means = append(means, path.Mean[0])
		variances = append(variances, path.Var[0])
	}
	for i, samples := range r.Samples {
		misuse.If(len(samples) == 0, "the result has no samples at input %d", i)
		mean, variance := stat.MeanVariance(samples, nil)
		if len(samples) == 1 {
			variance = 0
		}
		means = append(means, mean)
		variances = append(variances, variance)
	}
	return means, variances
}

// Coordinate returns the samples, or the paths' means and variances, of one coordinate of the response.
// They count from 0, and it panics if there is no such coordinate.
func (r Result) Coordinate(j int) Result {
	misuse.If(j < 0 || j >= max(r.Dim, 1),
		"the response has %d coordinates, counted from 0, so there is no coordinate %d", max(r.Dim, 1), j)
	if r.Dim <= 1 {
		return r
	}
	one := Result{Solver: r.Solver, Grid: r.Grid, Score: r.Score, Dim: 1}
	for _, samples := range r.Samples {
		var values []float64
		for m := j; m < len(samples); m += r.Dim {
			values = append(values, samples[m])
		}
		one.Samples = append(one.Samples, values)
	}
	for _, matrices := range r.MatrixPaths {
		path := mechanism.Path{Time: matrices.Time, Mean: dataset.Column(matrices.Mean, j)}
		for _, cov := range matrices.Cov {
			path.Var = append(path.Var, dataset.Column(cov, j)[j])
		}
		one.Paths = append(one.Paths, path)
	}
	return one
}

// results names what an engine gave.
func (p Problem) results(walked []walk.Result, err error) ([]Result, error) {
	if err != nil {
		return nil, err
	}
	results := make([]Result, len(walked))
	for s, w := range walked {
		results[s] = Result{Solver: p.Solvers[s].Name, Grid: p.Grid, Score: p.Score.Label, Dim: p.Score.Dim, Sampled: w.Sampled,
			Samples: w.Samples, Paths: w.Paths, MatrixPaths: w.MatrixPaths, Trajectories: w.Trajectories, Final: lawsOf(w.Final)}
		for _, nodes := range w.Laws {
			results[s].Laws = append(results[s].Laws, lawsOf(nodes))
		}
	}
	return results, nil
}

func finite(lists ...[]float64) error {
	for _, values := range lists {
		if err := dataset.CheckRow(values, len(values)); err != nil {
			return fmt.Errorf("the chain diverged: %w", err)
		}
	}
	return nil
}
