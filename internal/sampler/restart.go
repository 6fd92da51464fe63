package sampler

import (
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/varpath/varpath/internal/walk"
	"github.com/varpath/varpath/lib/dataset"
	"github.com/varpath/varpath/lib/progress"
)

// Restarts says where a sampler ends when it starts from each row's noised target.
type Restarts struct {
	// Steps counts the steps that are left at each restart, from 0 up, and Times has their times.
	Steps []int
	Times []float64
	// Moments[j][i] holds the mean and the variance of coordinate j at row i, after each restart.
	// Quadrature adds one more entry, for the chain from its real start.
	Moments [][]walk.Moments
	Sampled bool
}

// restartSamples is shared among the rows and the levels, so that the cost grows with the steps and not with their square.
const restartSamples = 200_000

// Restart restarts a sampler from each of its levels. If it has to sample, it takes at most mostLevels, evenly spread.
func Restart(ctx context.Context, s Sampler, inputs, targets [][]float64, mostLevels int, seed uint64) (Restarts, error) {
	about := s.About()
	c, isChain := s.(*chainSampler)
	r := Restarts{Sampled: !isChain || !c.integrable(targets)}
	last, levels := len(about.Levels)-1, len(about.Levels)
	if r.Sampled {
		levels = min(levels, mostLevels)
	}
	for n := range levels {
		step := n * last / (levels - 1)
		r.Steps = append(r.Steps, step)
		r.Times = append(r.Times, about.Levels[step].Time)
	}
	if !r.Sampled {
		moments, err := c.integrate(ctx, inputs, targets)
		r.Moments = [][]walk.Moments{moments}
		return r, err
	}
	r.Moments = walk.Matrix[walk.Moments](about.Dim, len(inputs))
	samples := max(1, min(restartSamples/(len(inputs)*levels), 200))
	for n, step := range r.Steps {
		ends, err := s.Restart(progress.With(ctx, nil), step, inputs, targets, samples, seed)
		if err != nil {
			return Restarts{}, err
		}
		for i, values := range ends {
			r.add(i, values)
		}
		progress.Report(ctx, progress.Event{Task: "restarting " + about.Name, Done: (n + 1) * (n + 1), Total: levels * levels})
	}
	return r, nil
}

// add appends the moments of some samples to a row's.
func (r Restarts) add(row int, samples []float64) {
	for j, rows := range r.Moments {
		mean, variance := stat.PopMeanVariance(Coordinate(samples, j, len(r.Moments)), nil)
		rows[row].Mean = append(rows[row].Mean, mean)
		rows[row].Var = append(rows[row].Var, variance)
	}
}

// Coordinate returns one coordinate of some samples that lie end to end. For a single number, that is the samples themselves.
func Coordinate(samples []float64, j, dim int) []float64 {
	if dim == 1 {
		return samples
	}
	values := make([]float64, len(samples)/dim)
	for n := range values {
		values[n] = samples[n*dim+j]
	}
	return values
}

// integrable says that one backward pass of quadrature gives all restarts.
func (s *chainSampler) integrable(targets [][]float64) bool {
	far := slices.ContainsFunc(targets, func(y []float64) bool { return floats.Norm(y, math.Inf(1)) > walk.MaxTarget })
	return s.about.Dim == 1 && s.Problem.Solvers[0].Multistep == nil && !far
}

func (s *chainSampler) integrate(ctx context.Context, inputs, targets [][]float64) ([]walk.Moments, error) {
	p := s.at(inputs)
	plan, err := walk.NewPlan(p.Score, inputs, p.Solvers, p.Grid)
	if err != nil {
		return nil, err
	}
	plan.Start = func(int) (mean, sd float64) { return p.Start[0].Mean, math.Sqrt(p.Start[0].Var) }
	results, err := plan.Restart(ctx, dataset.Column(targets, 0))
	if err != nil {
		return nil, err
	}
	return results[0].Restarts, nil
}

// Given summarizes restarts that were made elsewhere, at some of the rows. restarts[i][k] holds the samples of row i from times[k].
// The targets themselves stand first, for the restart with no step left.
func Given(targets [][]float64, rows []int, times []float64, restarts [][][]float64) (Restarts, error) {
	dim := len(targets[0])
	r := Restarts{Times: append(times[:1:1], times...), Moments: walk.Matrix[walk.Moments](dim, len(rows)), Sampled: true}
	for k := range r.Times {
		r.Steps = append(r.Steps, k)
	}
	for n, i := range rows {
		broken := func(samples []float64) bool { return len(samples) == 0 || len(samples)%dim != 0 }
		if len(restarts[i]) != len(times) || slices.ContainsFunc(restarts[i], broken) {
			return Restarts{}, fmt.Errorf("row %d needs whole samples from each of the %d times", i+1, len(times))
		}
		r.add(n, targets[i])
		for _, samples := range restarts[i] {
			r.add(n, samples)
		}
	}
	return r, nil
}
