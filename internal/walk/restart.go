package walk

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/varpath/varpath/internal/device"
	"github.com/varpath/varpath/internal/engine"
	"github.com/varpath/varpath/internal/kernel"
	"github.com/varpath/varpath/internal/scoretable"
	"github.com/varpath/varpath/lib/ou"
	"github.com/varpath/varpath/lib/solver"
)

// Moments are the mean and variance at t_0 of one input's chains. Entry k is for a restart at t_k,
// and the last entry, after those, is for the chain from its real start.
type Moments struct{ Mean, Var []float64 }

// MaxTarget is the largest |y| from which a chain can restart.
const MaxTarget = 15

// restartNodes are close where laws are narrow, and reach far enough for the samples that a poor score throws out.
var restartNodes = func() []float64 {
	nodes := floats.Span(make([]float64, 133), -3.2, 3.2)
	for j, u := range nodes {
		nodes[j] = 1.5 * math.Sinh(u)
	}
	return nodes
}()

var restartAxis = kernel.Nodes{Axis: kernel.NewAxis(restartNodes), Scale: 1}

// Restart noises each input's target to every time, and lets the solvers finish from there. They must have no past.
//
// It walks down the grid to record where each step takes some fixed nodes. One pass back up then gives
// the end's mean and variance as functions of y at every time, and so all restarts at once.
func (p *Plan) Restart(ctx context.Context, targets []float64) ([]Result, error) {
	return p.inGroups(never, unfolded(func(p *Plan) ([]Result, error) {
		results := make([]Result, len(p.Steps))
		for s := range results {
			results[s].Restarts = make([]Moments, len(targets))
		}
		var lattice scoretable.Lattice
		if p.Score.Plain == nil {
			lattice = scoretable.NewLattice(p.Conditions)
		}
		sheets, table := min(len(lattice.Nodes), 1), scoretable.Settings{Tolerance: sampleTolerance, Cells: 1, Checks: p.checks(), Far: 8}
		points := len(restartNodes) * len(p.Grid) / 8
		return results, p.walk(ctx, "restarting", points, lattice, func(d *device.Device, b block) (method, []*track) {
			r := &restarter{mover: &directMover{device: d, block: b}, plan: p, block: b, targets: targets, results: results}
			if b.level < sheets {
				r.mover = &sheetMover{sheet: scoretable.NewSheet(d, b.inputs, lattice, table), grid: p.Grid}
			} else if b.level == sheets {
				r.mover = &tableMover{table: scoretable.New(d, b.inputs, table)}
			}
			return r, r.begin()
		})
	}))
}

type restarter struct {
	mover
	plan    *Plan
	block   block
	targets []float64
	results []Result
	// moved[solver][input][k] is Φ_k at the nodes.
	moved [][][][]float32
}

func (r *restarter) begin() (tracks []*track) {
	// The weights only tell a table where it must be fine.
	weights := make([]float64, len(restartNodes))
	for j, y := range restartNodes {
		weights[j] = distuv.Normal{Sigma: 1.2}.Prob(y) / 12
	}
	for s := range r.plan.Steps {
		tr := r.plan.newTrack(s, r.block)
		for i := range tr.clouds {
			tr.clouds[i] = cloud{y: restartNodes, weight: weights, unbias: 1}
		}
		tracks = append(tracks, tr)
		r.moved = append(r.moved, Matrix[[]float32](len(tr.clouds), len(r.plan.Grid)))
	}
	return tracks
}

func (r *restarter) unresolved() []bool                          { return r.missed() }
func (r *restarter) inject(context.Context, int, []*track) error { return nil }

func (r *restarter) record(ctx context.Context, k int, tracks []*track) error {
	missed := r.missed()
	for s, tr := range tracks {
		for i, input := range r.block.inputs {
			if k > 0 {
				r.moved[s][i][k] = engine.AppendFloats(make([]float32, 0, len(restartNodes)), tr.clouds[i].moved)
			} else if !missed[i] && ctx.Err() == nil {
				r.results[s].Restarts[input] = r.backwards(input, tr.steps, r.moved[s][i])
			}
		}
	}
	return ctx.Err()
}

// Rules for a long step's noise, and for a whole law. A short step's noise is small beside the scale of an outlook.
var longStepRule, lawRule = kernel.Trapezoid(13), kernel.Trapezoid(49)

func stepRule(sd float64) kernel.Rule {
	switch {
	case sd == 0:
		return kernel.Hermite(1)
	case sd <= 0.7:
		return kernel.Hermite(3)
	default:
		return longStepRule
	}
}

// backwards is the attribution's backward pass. Where that averages each outlook over the oracle chain's law,
// this averages it over the law of a held-out target, noised to the same time.
func (r *restarter) backwards(input int, steps []solver.Tableau, moved [][]float32) (m Moments) {
	outlook := kernel.End(slices.Clone(restartNodes))
	var spent, end kernel.Outlook
	restart := func(centre, sd float64) {
		law := kernel.Kernel{To: restartAxis, Moved: []float64{centre}, SD: sd, Noise: lawRule}
		end = law.BackInto(end, outlook)
		m.Mean = append(m.Mean, end.Mean[0])
		m.Var = append(m.Var, max(0, end.Var[0]))
	}
	step := kernel.Kernel{To: restartAxis, Moved: make([]float64, len(restartNodes))}
	for k, t := range r.plan.Grid {
		if k > 0 {
			for j, y := range moved[k] {
				step.Moved[j] = float64(y)
			}
			step.SD = math.Sqrt(steps[k].Noise)
			step.Noise = stepRule(step.SD)
			outlook, spent = step.BackInto(spent, outlook), outlook
		}
		restart(ou.Decay(t)*r.targets[input], ou.NoiseSD(t))
	}
	restart(r.plan.Start(input))
	return m
}
