package walk

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/varpath/varpath/internal/device"
	"github.com/varpath/varpath/internal/engine"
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

// Restart noises each input's target to every time, and lets the solvers finish from there. They must have no past.
//
// It walks down the grid to record where each step takes some fixed nodes. One pass back up then gives
// the end's mean and variance as functions of y at every time, and so all restarts at once.
func (p *Plan) Restart(ctx context.Context, targets []float64) ([]Result, error) {
	return p.inGroups(func([]solver.Tableau) bool { return false }, func(p *Plan) ([]Result, error) {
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
	})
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
		tracks, r.moved = append(tracks, tr), append(r.moved, Matrix[[]float32](len(tr.clouds), len(r.plan.Grid)))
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

// end is the mean and variance at t_0, given y at some time, at the nodes. For a linear score they are a line and a constant.
type end struct{ mean, variance []float64 }

// Gauss–Hermite rules for a step's noise, which is small beside the scale of an end, and an even rule for a whole law.
var (
	noRule     = normalRule{[]float64{0}, []float64{1}}
	threePoint = normalRule{[]float64{-math.Sqrt(3), 0, math.Sqrt(3)}, []float64{1.0 / 6, 2.0 / 3, 1.0 / 6}}
	evenRule   = newEvenRule(49)
	coarseRule = newEvenRule(13)
)

type normalRule struct{ z, weight []float64 }

func newEvenRule(n int) normalRule {
	r := normalRule{floats.Span(make([]float64, n), -6, 6), make([]float64, n)}
	for j, z := range r.z {
		r.weight[j] = math.Exp(-z * z / 2)
	}
	floats.Scale(1/floats.Sum(r.weight), r.weight)
	return r
}

func (r *restarter) backwards(input int, steps []solver.Tableau, moved [][]float32) (m Moments) {
	n := len(restartNodes)
	e, next := end{slices.Clone(restartNodes), make([]float64, n)}, end{make([]float64, n), make([]float64, n)}
	add := func(centre, sd float64) {
		mean, variance, _ := e.over(centre, sd, evenRule, n/2)
		m.Mean, m.Var = append(m.Mean, mean), append(m.Var, max(0, variance))
	}
	for k, t := range r.plan.Grid {
		if k > 0 {
			rule, sd, near := threePoint, math.Sqrt(steps[k].Noise), 0
			if sd == 0 {
				rule = noRule
			} else if sd > 0.7 {
				rule = coarseRule
			}
			for j, y := range moved[k] {
				next.mean[j], next.variance[j], near = e.over(float64(y), sd, rule, near)
			}
			e, next = next, e
		}
		add(ou.Decay(t)*r.targets[input], ou.NoiseSD(t))
	}
	add(r.plan.Start(input))
	return m
}

// over returns the end's mean and variance when y is N(centre, sd²), by the law of total variance.
// The search for y's place among the nodes starts at near, and the last result is where it ended.
func (e end) over(centre, sd float64, rule normalRule, near int) (mean, variance float64, _ int) {
	nodes, first, square := restartNodes, 0.0, 0.0
	for n, z := range rule.z {
		y := centre + sd*z
		for near > 0 && y < nodes[near] {
			near--
		}
		for near < len(nodes)-2 && y > nodes[near+1] {
			near++
		}
		m, v := e.at(y, near)
		if n == 0 {
			first = m
		}
		w := rule.weight[n]
		mean, square, variance = mean+w*(m-first), square+w*(m-first)*(m-first), variance+w*v
	}
	return first + mean, variance + max(0, square-mean*mean), near
}

// lagrange holds the denominators of the cubic through the four nodes around each cell, inverted.
var lagrange = func() [][4]float64 {
	all := make([][4]float64, len(restartNodes))
	for j := 1; j < len(all)-2; j++ {
		for a, x := range restartNodes[j-1 : j+3] {
			all[j][a] = 1
			for b, other := range restartNodes[j-1 : j+3] {
				if b != a {
					all[j][a] /= x - other
				}
			}
		}
	}
	return all
}()

// at interpolates in cell j by a cubic, and in and past the outermost cells by a line.
func (e end) at(y float64, j int) (mean, variance float64) {
	nodes := restartNodes
	if j == 0 || j == len(nodes)-2 {
		share := (y - nodes[j]) / (nodes[j+1] - nodes[j])
		return e.mean[j] + share*(e.mean[j+1]-e.mean[j]), e.variance[j]
	}
	x, m, v, l := (*[4]float64)(nodes[j-1:]), (*[4]float64)(e.mean[j-1:]), (*[4]float64)(e.variance[j-1:]), &lagrange[j]
	a, b, c, d := y-x[0], y-x[1], y-x[2], y-x[3]
	w0, w1, w2, w3 := b*c*d*l[0], a*c*d*l[1], a*b*d*l[2], a*b*c*l[3]
	// It is the second moment that is interpolated, so that the variance survives where the end jumps between two modes.
	mean = w0*m[0] + w1*m[1] + w2*m[2] + w3*m[3]
	a, b, c, d = m[0]-mean, m[1]-mean, m[2]-mean, m[3]-mean
	return mean, w0*(v[0]+a*a) + w1*(v[1]+b*b) + w2*(v[2]+c*c) + w3*(v[3]+d*d)
}
