package inspect

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/gomlx/gomlx/pkg/core/graph"

	"github.com/varpath/varpath/internal/device"
	"github.com/varpath/varpath/internal/sampler"
	"github.com/varpath/varpath/internal/verdict"
	"github.com/varpath/varpath/lib/chain"
	"github.com/varpath/varpath/lib/dataset"
	"github.com/varpath/varpath/lib/ou"
	"github.com/varpath/varpath/lib/solver"
)

// Repair replaces a score s by A(t)·s + B(t)·y + C(t). The curves are linear in log t between their times, and level beyond them.
//
// Related ideas are in Pang and others, "On Calibrating Diffusion Probabilistic Models" (2023),
// and Ning and others, "Elucidating the Exposure Bias in Diffusion Models" (2024).
type Repair struct {
	Time []float64
	// A, B and C are indexed by the coordinate of the response, and then by time.
	A, B, C [][]float64
}

// Fit is [FitSampler] for a score at the times of a grid. The validation rows are in the data's units.
func Fit(ctx context.Context, score ou.Score, grid ou.Grid, validation dataset.Set, scale dataset.Scale) (Repair, error) {
	// Heun's step asks for the score at both its ends.
	s, err := Chain{Problem: chain.Problem{Score: score, Solvers: []solver.Solver{solver.PFODE}, Grid: grid}}.Sampler()
	if err != nil {
		return Repair{}, err
	}
	return FitSampler(ctx, s, HeldOut{Set: validation, Scale: scale})
}

// FitSampler returns the repair that best predicts the denoising target −Z/ϑ, by least squares at each time at which the
// sampler calls its model. It changes the score only where the rows prove it wrong. Judge the result on other rows.
func FitSampler(ctx context.Context, s Sampler, rows HeldOut) (Repair, error) {
	targets, err := rows.targets(s, 1)
	if err != nil {
		return Repair{}, err
	}
	fitted, err := sampler.Regress(ctx, s, rows.X, targets, verdict.Units(rows.Groups, rows.Len()))
	if err != nil {
		return Repair{}, err
	}
	return Repair(fitted), Repair(fitted).Validate()
}

// Changed says that the repair does anything.
func (r Repair) Changed() bool {
	differs := func(curves [][]float64, from float64) bool {
		return slices.ContainsFunc(slices.Concat(curves...), func(v float64) bool { return v != from })
	}
	return differs(r.A, 1) || differs(r.B, 0) || differs(r.C, 0)
}

// Validate reports curves that do not fit their times.
func (r Repair) Validate() error {
	if ou.Grid(r.Time).Validate() != nil || len(r.A) == 0 || len(r.B) != len(r.A) || len(r.C) != len(r.A) {
		return errors.New("a repair needs positive times that increase, and curves A, B and C for each coordinate")
	}
	for _, curve := range slices.Concat(r.A, r.B, r.C) {
		if err := dataset.CheckRow(curve, len(r.Time)); err != nil {
			return fmt.Errorf("a curve of the repair: %w", err)
		}
	}
	return nil
}

// Apply returns the mended score.
func (r Repair) Apply(score ou.Score) (ou.Score, error) {
	if err := cmp.Or(r.Validate(), score.Validate()); err != nil {
		return ou.Score{}, err
	} else if len(r.A) != score.Dim {
		return ou.Score{}, fmt.Errorf("the repair is for %d coordinates, and the score has %d", len(r.A), score.Dim)
	}
	mended, dim := score, score.Dim
	mended.Label.Name = cmp.Or(score.Label.Name, "score") + ", repaired"
	mended.Clock = func(t float64) ([]float64, error) {
		time, err := device.Time(score, t)
		return slices.Concat(r.at(r.A, t), r.at(r.B, t), r.at(r.C, t), time[1:]), err
	}
	mended.Graph = func(q ou.Query) *graph.Node {
		clock := q.Clock
		curve := func(n int) *graph.Node { return graph.Reshape(graph.Stack(clock[n*dim:(n+1)*dim], 0), 1, dim) }
		q.Clock = clock[3*dim:]
		return graph.Add(graph.Add(graph.Mul(curve(0), score.Graph(q)), graph.Mul(curve(1), q.Y)), curve(2))
	}
	if score.Plain != nil {
		mended.Plain = func(t float64, clock, y []float64, x [][]float64) ([]float64, error) {
			return score.Plain(t, clock[3*dim:], y, x)
		}
	}
	return mended, nil
}

// At returns the repair in a model's own head and coordinates: replace its output by a·output + b·y + c.
func (r Repair) At(level sampler.Level) (a, b, c []float64, err error) {
	if err := r.Validate(); err != nil {
		return nil, nil, nil, err
	}
	// The score is own.OfOutput·output + own.OfY·y, and the OU process's y is y/own.Scale.
	own := level.OU()
	a, b, c = r.at(r.A, own.T), r.at(r.B, own.T), r.at(r.C, own.T)
	for j := range a {
		b[j] = ((a[j]-1)*own.OfY + b[j]/own.Scale) / own.OfOutput
		c[j] /= own.OfOutput
	}
	if dataset.CheckRow(slices.Concat(a, b, c), 3*len(a)) != nil {
		return nil, nil, nil, fmt.Errorf("the level %+v has no score to repair", level)
	}
	return a, b, c, nil
}

// at returns each coordinate's curve at one time.
func (r Repair) at(curves [][]float64, t float64) (values []float64) {
	above, _ := slices.BinarySearch(r.Time, t)
	n := max(1, min(above, len(r.Time)-1))
	share := max(0, min(math.Log(t/r.Time[n-1])/math.Log(r.Time[n]/r.Time[n-1]), 1))
	for _, curve := range curves {
		values = append(values, curve[n-1]+share*(curve[n]-curve[n-1]))
	}
	return values
}
