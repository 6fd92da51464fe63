package chain

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/varpath/varpath/lib/internal/seed"
	"github.com/varpath/varpath/lib/solver"
)

// MaxSamples is the most samples for one input.
const MaxSamples = 1 << 22

// Sampling holds the settings of Sample and MonteCarlo.
//
// A sample's noise depends on Seed, its input's index and its own index, and on nothing else. So two
// scores that are run with the same settings have common noise; see Independent for the opposite.
type Sampling struct {
	// Samples is M, the number of samples for each input.
	Samples int
	Seed    uint64
	// FirstInput is added to each input's index, so that a long list can be run in parts.
	FirstInput int
	// Direct runs every step as a GoMLX graph that evaluates the score at every sample. By default a scalar
	// response's score is tabulated in y and interpolated, which is many times faster.
	Direct bool
	// Trajectories keeps the samples at every time.
	Trajectories bool
}

// Independent returns the same settings with unrelated noise.
func (s Sampling) Independent() Sampling {
	s.Seed = seed.New(s.Seed, seed.Chain, -1, 0).Uint64()
	return s
}

// sampleTolerance keeps the table's effect on a mean or variance far below that of 200 samples' noise.
const sampleTolerance = 1e-2

// Sample is Algorithm 1. It returns each solver's samples at t_0.
func Sample(ctx context.Context, p Problem, settings Sampling) ([]Result, error) {
	return simulate(ctx, p, settings, false)
}

// MonteCarlo returns each solver's moment paths, estimated from samples as in the paper, with their
// standard errors. Variances divide by M − 1.
func MonteCarlo(ctx context.Context, p Problem, settings Sampling) ([]Result, error) {
	return simulate(ctx, p, settings, true)
}

func simulate(ctx context.Context, problem Problem, settings Sampling, paths bool) ([]Result, error) {
	dim, fewest, perChain := problem.Score.Dim, 1, settings.Samples*problem.Score.Dim
	if paths {
		fewest, perChain = dim+1, 12*dim*dim*len(problem.Grid)
	}
	if settings.Samples < fewest || settings.Samples > MaxSamples {
		return nil, fmt.Errorf("the setting Samples = %d must be from %d to %d", settings.Samples, fewest, MaxSamples)
	}
	if settings.Trajectories {
		perChain += settings.Samples * dim * len(problem.Grid)
	}
	p, err := newPlan(problem, perChain)
	if err != nil {
		return nil, err
	}
	results := p.results()
	for s := range results {
		if paths {
			p.allocatePaths(&results[s])
		} else {
			results[s].Samples = make([][]float64, len(p.Inputs))
		}
		if settings.Trajectories {
			results[s].Trajectories = table2D[[]float64](len(p.Inputs), len(p.Grid))
		}
	}
	if err := p.sample(ctx, settings, false, results); err != nil {
		return nil, err
	}
	return results, nil
}

// sample fills in whatever the results have room for.
func (p *plan) sample(ctx context.Context, settings Sampling, paired bool, results []Result) error {
	dim := p.Score.Dim
	return p.walk(ctx, "sampling", settings.Samples*dim, func(d *device, b block) (method, []*track) {
		s := &sampler{plan: p, settings: settings, device: d, block: b, results: results, paired: paired}
		if settings.Direct || dim > 1 {
			s.mover = &directMover{device: d, block: b}
		} else {
			s.mover = &tableMover{table: newTable(d, b, sampleTolerance)}
		}
		return s, s.begin()
	})
}

func table2D[T any](rows, columns int) [][]T {
	table := make([][]T, rows)
	for i := range table {
		table[i] = make([]T, columns)
	}
	return table
}

// sampler is the sampling method for one block.
type sampler struct {
	mover
	plan     *plan
	settings Sampling
	device   *device
	block    block
	results  []Result
	// streams[i][j] is the noise of the block's input i, sample j.
	streams [][]rand.PCG
	noisy   bool
	z       []float64
	// paired merges two draws into each step's noise. The chain then follows the same Brownian path
	// as an unpaired one on a grid with every step halved.
	paired bool
}

func (s *sampler) begin() []*track {
	tracks := make([]*track, len(s.plan.Solvers))
	for n := range tracks {
		tracks[n] = s.plan.newTrack(n, s.block)
		s.noisy = s.noisy || slices.ContainsFunc(tracks[n].steps, func(step solver.Tableau) bool { return step.Noise > 0 })
	}
	s.streams, s.z = table2D[rand.PCG](s.block.size, s.settings.Samples), make([]float64, s.settings.Samples*s.plan.Score.Dim)
	start := equallyWeighted(s.z, s.plan.Score.Dim)
	for i, streams := range s.streams {
		for j := range streams {
			streams[j] = seed.Source(s.settings.Seed, seed.Chain, s.settings.FirstInput+s.block.first+i, j)
		}
		s.draw(i)
		mean, sd := s.plan.start(s.block.first + i)
		floats.Scale(sd, s.z)
		floats.AddConst(mean, s.z)
		for _, tr := range tracks {
			tr.clouds[i] = start
			tr.clouds[i].y = slices.Clone(s.z)
		}
	}
	return tracks
}

// draw fills z with the next standard normal draws of an input's samples.
func (s *sampler) draw(i int) {
	dim := s.plan.Score.Dim
	for j := range s.streams[i] {
		random := rand.New(&s.streams[i][j])
		for d := range dim {
			s.z[j*dim+d] = random.NormFloat64()
		}
	}
}

func (s *sampler) inject(k int, tracks []*track) error {
	for i := range s.block.size {
		if s.noisy {
			s.draw(i)
		}
		if s.noisy && s.paired {
			first := slices.Clone(s.z)
			s.draw(i)
			floats.Add(s.z, first)
			floats.Scale(1/math.Sqrt2, s.z)
		}
		for _, tr := range tracks {
			c := &tr.clouds[i]
			floats.AddScaledTo(c.y, c.moved, math.Sqrt(tr.steps[k].Noise), s.z)
		}
	}
	return nil
}

func (s *sampler) record(ctx context.Context, k int, tracks []*track) error {
	for n, tr := range tracks {
		result := &s.results[n]
		if result.Samples == nil {
			if err := s.plan.account(ctx, s.device, s.block, tr, k, result); err != nil {
				return err
			}
		}
		for i := range tr.clouds {
			c, input := &tr.clouds[i], s.block.first+i
			if result.Trajectories != nil {
				result.Trajectories[input][k] = slices.Clone(c.y)
			}
			if result.Samples != nil && k == 0 {
				result.Samples[input] = c.y
			}
			if result.Paths != nil {
				path := &result.Paths[input]
				path.MeanErr[k], path.VarErr[k] = standardErrors(c.y, path.Mean[k], path.Var[k])
			}
		}
	}
	return nil
}

// standardErrors returns those of a sample's mean and variance, without assuming that it is Gaussian.
func standardErrors(y []float64, mean, variance float64) (ofMean, ofVariance float64) {
	n, fourth := float64(len(y)), 0.0
	for _, v := range y {
		square := (v - mean) * (v - mean)
		fourth += square * square / n
	}
	return math.Sqrt(variance / n), math.Sqrt(max(0, fourth-variance*variance*(n-3)/(n-1)) / n)
}
