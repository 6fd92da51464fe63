package walk

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/varpath/varpath/internal/device"
	"github.com/varpath/varpath/internal/scoretable"
	"github.com/varpath/varpath/internal/seed"
	"github.com/varpath/varpath/lib/mechanism"
)

// MaxSamples is the most samples for one input.
const MaxSamples = 1 << 22

// Sampling is chain.Sampling, and what to do with the samples.
type Sampling struct {
	Samples              int
	Seed                 uint64
	FirstInput           int
	Direct, Trajectories bool
	// Paths returns moment paths in place of the samples.
	Paths bool
	// Paired merges two draws into each step's noise. The chain then follows the same Brownian path
	// as an unpaired one on a grid with every step halved.
	Paired bool
	// matched, if it is set, is the quadrature that the samples stand in for. Their noise is then decorrelated.
	matched *Quadrature
}

// sampleTolerance keeps the table's effect on a mean or variance far below that of 200 samples' noise.
const sampleTolerance = 1e-2

// Sample runs the plan on samples. An input whose score a table misses is sampled again, in the end directly.
func (p *Plan) Sample(ctx context.Context, settings Sampling) ([]Result, error) {
	return p.inGroups(never, unfolded(func(p *Plan) ([]Result, error) { return p.sample(ctx, settings) }))
}

func (p *Plan) sample(ctx context.Context, settings Sampling) ([]Result, error) {
	dim, results := p.Score.Dim, make([]Result, len(p.Steps))
	for s := range results {
		if settings.Paths {
			p.allocatePaths(&results[s])
		} else {
			results[s].Samples = make([][]float64, len(p.Conditions))
		}
		if settings.matched != nil {
			p.allocateLaws(&results[s], *settings.matched)
			results[s].Sampled = true
		}
		if settings.Trajectories {
			results[s].Trajectories = Matrix[[]float64](len(p.Conditions), len(p.Grid))
		}
	}
	// An input that is unresolved goes on to the next way that applies: a sheet, a table, and the score itself.
	tabulated := !settings.Direct && dim == 1
	var lattice scoretable.Lattice
	if tabulated && !settings.Paths && p.Score.Plain == nil { // a user's function is asked only at the real inputs
		lattice = scoretable.NewLattice(p.Conditions)
	}
	sheets := min(len(lattice.Nodes), 1)
	table := scoretable.Settings{Tolerance: sampleTolerance, Cells: 1, Checks: p.checks()}
	return results, p.walk(ctx, "sampling", settings.Samples*dim, lattice, func(d *device.Device, b block) (method, []*track) {
		s := &sampler{mover: &directMover{device: d, block: b}, plan: p, settings: settings, device: d, block: b, results: results}
		switch {
		case b.level < sheets:
			return &sheetSampler{sampler: s, sheet: scoretable.NewSheet(d, b.inputs, lattice, table)}, s.begin()
		case b.level == sheets && tabulated:
			s.mover = &tableMover{table: scoretable.New(d, b.inputs, table)}
		}
		return s, s.begin()
	})
}

// sampler is the sampling method for one block.
type sampler struct {
	mover
	plan     *Plan
	settings Sampling
	device   *device.Device
	block    block
	results  []Result
	// streams[i][j] is the noise of the block's input i, sample j.
	streams [][]rand.PCG
	noisy   bool
	z       []float64
}

func (s *sampler) unresolved() []bool { return s.missed() }

func (s *sampler) begin() []*track {
	tracks := make([]*track, len(s.plan.Steps))
	for n := range tracks {
		tracks[n] = s.plan.newTrack(n, s.block)
		s.noisy = s.noisy || noisy(tracks[n].steps)
	}
	s.streams = Matrix[rand.PCG](len(s.block.inputs), s.settings.Samples)
	s.z = make([]float64, s.settings.Samples*s.plan.Score.Dim)
	start := equallyWeighted(s.z, s.plan.Score.Dim)
	for i, streams := range s.streams {
		for j := range streams {
			streams[j] = seed.Source(s.settings.Seed, seed.Chain, s.settings.FirstInput+s.block.inputs[i], j)
		}
		s.draw(i)
		if s.settings.matched != nil {
			decorrelate(s.z)
		}
		mean, sd := s.plan.Start(s.block.inputs[i])
		floats.Scale(sd, s.z)
		floats.AddConst(mean, s.z)
		for m := 0; m < len(s.z) && s.plan.Offset != nil; m++ {
			s.z[m] += s.plan.Offset(s.block.inputs[i], m%s.plan.Score.Dim)
		}
		for _, tr := range tracks {
			tr.clouds[i] = start
			tr.clouds[i].y = slices.Clone(s.z)
		}
	}
	return tracks
}

// draw fills z with the next standard normal draws of an input's samples.
func (s *sampler) draw(i int) {
	streams, z, dim := s.streams[i], s.z, s.plan.Score.Dim
	for d := range dim {
		for j := range streams {
			z[j*dim+d] = rand.New(&streams[j]).NormFloat64()
		}
	}
}

// drawStep is draw for one step's noise.
func (s *sampler) drawStep(i int) {
	if s.noisy {
		s.draw(i)
	}
	if s.noisy && s.settings.Paired {
		first := slices.Clone(s.z)
		s.draw(i)
		floats.Add(s.z, first)
		floats.Scale(1/math.Sqrt2, s.z)
	}
}

func (s *sampler) inject(_ context.Context, k int, tracks []*track) error {
	for i := range s.block.inputs {
		s.drawStep(i)
		for _, tr := range tracks {
			c := &tr.clouds[i]
			c.remember(tr.memory)
			if s.settings.matched != nil {
				decorrelate(s.z, append([][]float64{c.moved}, c.past...)...)
			}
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
			c, input := &tr.clouds[i], s.block.inputs[i]
			if result.Trajectories != nil {
				result.Trajectories[input][k] = slices.Clone(c.y)
			}
			if result.Samples != nil && k == 0 {
				result.Samples[input] = c.y
			}
			if result.Paths != nil {
				path := &result.Paths[input]
				path.MeanErr[k], path.VarErr[k] = standardErrors(c.y, path.Mean[k], path.Var[k])
				if s.settings.matched != nil && linearAbove(path, k) {
					path.MeanErr[k], path.VarErr[k] = 0, 0
				}
			}
			result.keepLaw(input, k, func() Nodes { return grouped(c.y) })
		}
	}
	return nil
}

// linearAbove says that the score has been linear in y at every time past t_k.
func linearAbove(path *mechanism.Path, k int) bool {
	for k++; k < len(path.Time); k++ {
		if !(path.ScoreCov[k]*path.ScoreCov[k] >= (1-1e-12)*path.ScoreVar[k]*path.Var[k]) {
			return false
		}
	}
	return true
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
