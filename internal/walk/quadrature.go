package walk

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/varpath/varpath/internal/device"
	"github.com/varpath/varpath/internal/scoretable"
	"github.com/varpath/varpath/lib/mechanism"
)

// Quadrature is chain.Quadrature, with its defaults filled in.
type Quadrature struct {
	Resolution  float64
	Final, Laws bool
	MomentsOnly bool
}

// LawNodes is a typical number of nodes, for planning memory.
const LawNodes = 1000

const (
	// exactTolerance is the score table's. It leaves about 0.1% of error in a ReLU network's variances.
	exactTolerance = 6e-3
	// An input is walked again while its estimated error, as a share of the variance, is above goodError.
	// Each level has four times the nodes, and the last returns errors up to worstError.
	goodError, worstError = 0.01, 0.05
	lastLevel             = 2
	// coarseShare is the second run's share of the nodes. Were it a half, a wave could alias alike on both.
	coarseShare = 0.53
)

// matchedSamples stand in for the nodes where a solver has both noise and a past.
const matchedSamples = 8192

// Integrate runs the plan on quadrature nodes.
func (p *Plan) Integrate(ctx context.Context, settings Quadrature) ([]Result, error) {
	results, err := p.inGroups(noisyPast, unfolded(func(p *Plan) ([]Result, error) {
		if noisyPast(p.Steps[0]) {
			return p.sample(ctx, Sampling{Samples: int(matchedSamples * settings.Resolution), Paths: true, matched: &settings})
		}
		return p.integrate(ctx, settings)
	}))
	if settings.MomentsOnly {
		for _, result := range results {
			result.dropTerms()
		}
	}
	return results, err
}

// dropTerms removes the terms of the recursion from the paths, so that none that was not computed is read as zero.
func (r Result) dropTerms() {
	for i, p := range r.Paths {
		r.Paths[i] = mechanism.Path{Time: p.Time, Mean: p.Mean, Var: p.Var, MeanErr: p.MeanErr, VarErr: p.VarErr}
	}
}

func (p *Plan) allocateLaws(result *Result, settings Quadrature) {
	if settings.Final || settings.Laws {
		result.Final = make([]Nodes, len(p.Conditions))
	}
	if settings.Laws {
		result.Laws = Matrix[Nodes](len(p.Conditions), len(p.Grid))
	}
}

// keepLaw stores an input's law at t_k, if it was asked for.
func (r *Result) keepLaw(input, k int, law func() Nodes) {
	if r.Laws != nil {
		r.Laws[input][k] = law()
	}
	if r.Final != nil && k == 0 {
		r.Final[input] = law()
	}
}

func (p *Plan) integrate(ctx context.Context, settings Quadrature) ([]Result, error) {
	results := make([]Result, len(p.Steps))
	for s := range results {
		p.allocatePaths(&results[s])
		p.allocateLaws(&results[s], settings)
	}
	nodes := int(settings.Resolution * LawNodes)
	return results, p.walk(ctx, "quadrature", nodes, scoretable.Lattice{}, func(d *device.Device, b block) (method, []*track) {
		q := &integrator{plan: p, settings: settings, device: d, block: b, results: results, doubtful: make([]bool, len(b.inputs))}
		resolution, table := p.refinement(b.level, settings.Resolution, exactTolerance)
		q.resolution = resolution
		q.mover = &tableMover{table: scoretable.New(d, b.inputs, table)}
		return q, q.begin()
	})
}

// refinement returns the resolution and the table of a walk at some level, from those of the first walk at resolution 1.
func (p *Plan) refinement(level int, resolution, tolerance float64) (float64, scoretable.Settings) {
	finer := 1 << (2 * level)
	// A parabola's misfit falls with the cube of its width.
	tolerance /= max(resolution*resolution*resolution, float64(finer))
	table := scoretable.Settings{Tolerance: tolerance, Cells: finer * finer, Checks: max(p.checks(), scoretable.EnoughChecks*finer)}
	return max(resolution, min(resolution*float64(finer), 16)), table
}

// integrator is the quadrature method for one block. Its tracks come in pairs: fine, then coarse.
type integrator struct {
	mover
	plan       *Plan
	settings   Quadrature
	device     *device.Device
	block      block
	resolution float64
	results    []Result
	// doubtful marks the inputs at which the two runs disagree.
	doubtful []bool
}

func (q *integrator) rule(tr *track) rule {
	if tr.coarse {
		return rule(q.resolution * coarseShare)
	}
	return rule(q.resolution)
}

func (q *integrator) begin() (tracks []*track) {
	for s := range q.plan.Steps {
		for _, coarse := range []bool{false, true} {
			tr := q.plan.newTrack(s, q.block)
			tr.coarse = coarse
			for i := range tr.clouds {
				tr.clouds[i] = q.rule(tr).normal(q.plan.Start(q.block.inputs[i]))
			}
			tracks = append(tracks, tr)
		}
	}
	return tracks
}

func (q *integrator) unresolved() []bool {
	again := q.missed()
	for i := range again {
		again[i] = q.block.level < lastLevel && (again[i] || q.doubtful[i])
	}
	return again
}

func (q *integrator) inject(_ context.Context, k int, tracks []*track) error {
	for _, tr := range tracks {
		for i := range tr.clouds {
			tr.clouds[i].remember(tr.memory)
			if err := q.rule(tr).spread(&tr.clouds[i], tr.steps[k].Noise, tr.steps[k-1].Noise); err != nil {
				return fmt.Errorf("the %s chain at input %d, t = %.4g: %w", tr.name, q.block.inputs[i], q.plan.Grid[k], err)
			}
		}
	}
	return nil
}

func (q *integrator) record(ctx context.Context, k int, tracks []*track) error {
	if i := slices.Index(q.missed(), true); i >= 0 && q.block.level == lastLevel {
		return fmt.Errorf("quadrature cannot resolve the Score at input %d, t = %.4g: it has features in y that are too narrow "+
			"for the finest table; use MonteCarlo", q.block.inputs[i], q.plan.Grid[k])
	}
	for s := range q.results {
		fine, coarse, result := tracks[2*s], tracks[2*s+1], &q.results[s]
		if !q.settings.MomentsOnly {
			if err := q.plan.account(ctx, q.device, q.block, fine, k, result); err != nil {
				return err
			}
		}
		for i := range fine.clouds {
			input := q.block.inputs[i]
			if err := q.compare(k, i, fine, coarse, result); err != nil {
				return err
			}
			result.keepLaw(input, k, fine.clouds[i].nodes)
		}
	}
	return nil
}

// compare sets an input's moments at t_k, and their errors from the coarse run.
func (q *integrator) compare(k, i int, fine, coarse *track, result *Result) error {
	path := &result.Paths[q.block.inputs[i]]
	path.Mean[k], path.Var[k] = fine.clouds[i].moments()
	mean, variance := coarse.clouds[i].moments()
	path.MeanErr[k], path.VarErr[k] = math.Abs(mean-path.Mean[k]), math.Abs(variance-path.Var[k])
	// A step without noise forgets no error, so two runs that come closer in it do so by chance.
	if k < q.plan.Grid.Steps() && fine.steps[k+1].Noise == 0 && path.Var[k+1] > 0 {
		growth := path.Var[k] / path.Var[k+1]
		path.MeanErr[k] = max(path.MeanErr[k], path.MeanErr[k+1]*math.Sqrt(growth))
		path.VarErr[k] = max(path.VarErr[k], path.VarErr[k+1]*growth)
	}
	if q.block.level < lastLevel {
		q.doubtful[i] = q.doubtful[i] || !(path.VarErr[k] <= goodError*path.Var[k])
	} else if !(path.VarErr[k] <= worstError*path.Var[k]) {
		return fmt.Errorf("quadrature cannot resolve the %s chain at input %d, t = %.4g: its two finest rules give the variances "+
			"%.4g and %.4g; use MonteCarlo", fine.name, q.block.inputs[i], q.plan.Grid[k], path.Var[k], variance)
	}
	return nil
}

func (c *cloud) nodes() Nodes { return Nodes{slices.Clone(c.y), slices.Clone(c.weight)} }
