package walk

import (
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/varpath/varpath/internal/device"
	"github.com/varpath/varpath/internal/kernel"
	"github.com/varpath/varpath/internal/scoretable"
	"github.com/varpath/varpath/lib/mechanism"
	"github.com/varpath/varpath/lib/solver"
)

// Swapping is chain.Swapping, with its defaults filled in.
type Swapping struct {
	Resolution float64
	Samples    int
	Seed       uint64
}

// SwapNodes is a typical number of an attribution's nodes at one time, for planning memory.
const SwapNodes = 600

const (
	// swapTolerance is the score table's. It is tighter than quadrature's, because a gap is smaller than a variance.
	swapTolerance = 2e-3
	// A gap below this share of the variance needs only an error that is small beside that share.
	smallGap = 0.05
)

// Attribute splits the gap between the plan's chains and those of truth, which differs from it in the score alone.
func (p *Plan) Attribute(ctx context.Context, truth *Plan, settings Swapping) ([]Result, error) {
	trueDevice, err := device.New(truth.Score, truth.Conditions)
	if err != nil {
		return nil, err
	}
	defer trueDevice.Close()
	// Nodes can stand for a state that is one number.
	needsPoints := func(steps []solver.Tableau) bool { return p.Score.Dim > 1 || memory(steps) > 0 }
	return p.inGroups(needsPoints, func(p *Plan) ([]Result, error) {
		results := make([]Result, len(p.Steps))
		for s := range results {
			results[s].Attributions = Matrix[mechanism.Attribution](p.Score.Dim, len(p.Conditions))
		}
		if needsPoints(p.Steps[0]) {
			return results, p.runHybrids(ctx, trueDevice, settings, &results[0])
		}
		// The nodes of every time are kept. That makes blocks small, which also shares the hard inputs among the cores.
		points := int(settings.Resolution*SwapNodes) * len(p.Grid)
		return results, p.walk(ctx, "attributing", points, scoretable.Lattice{}, func(d *device.Device, b block) (method, []*track) {
			resolution, table := p.refinement(b.level, settings.Resolution, swapTolerance)
			a := &attributor{plan: p, block: b, results: results, doubtful: make([]bool, len(b.inputs))}
			a.learned = &tableMover{table: scoretable.New(d, b.inputs, table)}
			a.truth = &tableMover{table: scoretable.New(trueDevice, b.inputs, table)}
			return a, a.begin(resolution)
		})
	})
}

// twoScores moves some tracks by the learned score, and others by the true one.
type twoScores struct{ learned, truth mover }

func (s twoScores) moveBoth(ctx context.Context, k int, byLearned, byTruth []*track) error {
	if err := s.learned.move(ctx, k, byLearned); err != nil {
		return err
	}
	if err := s.truth.move(ctx, k, byTruth); err != nil {
		return fmt.Errorf("with the true score: %w", err)
	}
	return nil
}

func (s twoScores) missed() []bool { return either(s.learned.missed(), s.truth.missed()) }

func either(a, b []bool) []bool {
	marks := make([]bool, len(a))
	for i := range marks {
		marks[i] = a[i] || b[i]
	}
	return marks
}

// attributor is the method of [mechanism.Attribute] for one block. Its tracks come in pairs: fine, then coarse.
type attributor struct {
	twoScores
	plan    *Plan
	block   block
	results []Result
	// twins are the tracks again, for the true score. descents[track][input] lays the nodes of both.
	twins    []*track
	descents [][]*kernel.Descent
	// doubtful marks the inputs at which the fine and the coarse run disagree.
	doubtful []bool
}

func (a *attributor) begin(resolution float64) (tracks []*track) {
	for s, steps := range a.plan.Steps {
		smoothed := noisy(steps) || raises(steps)
		finest := resolution
		if !smoothed {
			// An ODE tears its law between two modes, and its nodes cost little beside the table.
			finest = min(2*resolution, 16)
		}
		for _, share := range []float64{1, coarseShare} {
			tr, twin := a.plan.newTrack(s, a.block), a.plan.newTrack(s, a.block)
			tr.coarse = share < 1
			twin.coarse = share < 1
			var descents []*kernel.Descent
			for _, input := range a.block.inputs {
				mean, sd := a.plan.Start(input)
				descents = append(descents, kernel.NewDescent(mean, sd, smoothed, share*finest))
			}
			tracks = append(tracks, tr)
			a.twins = append(a.twins, twin)
			a.descents = append(a.descents, descents)
		}
	}
	return tracks
}

func (a *attributor) unresolved() []bool {
	if a.block.level == lastLevel {
		return make([]bool, len(a.block.inputs))
	}
	return either(a.missed(), a.doubtful)
}

func (a *attributor) move(ctx context.Context, k int, tracks []*track) error {
	if k == 0 {
		return nil
	}
	for n, tr := range tracks {
		for i, descent := range a.descents[n] {
			if tr.steps[k].Raised > 0 {
				if err := descent.Raise(raise(tr.steps[k], a.plan.Grid[k])); err != nil {
					return a.failure(tr, i, err)
				}
			}
			// The clouds are new, because the descent keeps the last ones' moved points.
			tr.clouds[i] = cloud{y: descent.Y, weight: descent.Visits, unbias: 1}
			a.twins[n].clouds[i] = tr.clouds[i]
		}
	}
	return a.moveBoth(ctx, k, tracks, a.twins)
}

func (a *attributor) inject(_ context.Context, k int, tracks []*track) error {
	for n, tr := range tracks {
		for i, descent := range a.descents[n] {
			if err := descent.Step(a.plan.Grid[k], tr.clouds[i].moved, a.twins[n].clouds[i].moved, tr.steps[k].Noise); err != nil {
				return a.failure(tr, i, err)
			}
		}
	}
	return nil
}

func (a *attributor) failure(tr *track, i int, cause error) error {
	return fmt.Errorf("the %s chain at input %d: %w", tr.name, a.block.inputs[i], cause)
}

func (a *attributor) record(ctx context.Context, k int, tracks []*track) error {
	if i := slices.Index(a.missed(), true); i >= 0 && a.block.level == lastLevel {
		return fmt.Errorf("the attribution cannot resolve a score at input %d, t = %.4g: it has features in y that are too narrow "+
			"for the finest table", a.block.inputs[i], a.plan.Grid[k])
	}
	if k > 0 {
		return nil
	}
	for s := range a.results {
		for i := range a.block.inputs {
			if err := ctx.Err(); err != nil {
				return err
			}
			if err := a.finish(s, i); err != nil {
				return a.failure(tracks[2*s], i, err)
			}
		}
	}
	return nil
}

// finish runs the backward pass for one solver and input, and judges it by the coarse run.
func (a *attributor) finish(s, i int) error {
	fine, err := mechanism.Attribute(a.descents[2*s][i].Finish(a.plan.Grid[0]))
	if err != nil {
		return err
	}
	coarse, err := mechanism.Attribute(a.descents[2*s+1][i].Finish(a.plan.Grid[0]))
	if err != nil {
		return err
	}
	fine.Mean.Err = disagreement(fine.Mean.Parts, coarse.Mean.Parts)
	fine.Var.Err = disagreement(fine.Var.Parts, coarse.Var.Parts)
	a.results[s].Attributions[0][a.block.inputs[i]] = fine

	doubt := max(relativeError(fine.Var, fine.Var.Oracle), relativeError(fine.Mean, math.Sqrt(fine.Var.Oracle)))
	if a.block.level == lastLevel && !(doubt <= worstError) {
		return fmt.Errorf("the attribution cannot resolve it: its two finest rules give the gaps %.4g and %.4g, and parts that differ "+
			"by %.0f%%; a score that is smoother in y, or a Grid with more steps, may help", fine.Var.Gap(), coarse.Var.Gap(), 100*doubt)
	}
	a.doubtful[i] = a.doubtful[i] || !(doubt <= goodError)
	return nil
}

// relativeError returns a ledger's largest Err over the size of its parts. The scale is the oracle chain's, in the ledger's units.
func relativeError(l mechanism.Ledger, scale float64) float64 {
	return slices.Max(l.Err) / max(floats.Norm(l.Parts, 1), smallGap*scale)
}

// disagreement returns, for each k, the distance between the sums of two lists' entries from k up.
func disagreement(a, b []float64) []float64 {
	distances, difference := make([]float64, len(a)), 0.0
	for k := len(a) - 1; k >= 0; k-- {
		difference += a[k] - b[k]
		distances[k] = math.Abs(difference)
	}
	return distances
}
