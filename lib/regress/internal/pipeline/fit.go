// Package pipeline fits, runs and stores the three stages that package regress describes.
package pipeline

import (
	"context"
	"fmt"
	"runtime"

	"golang.org/x/sync/errgroup"

	"github.com/varpath/varpath/lib/dataset"
	"github.com/varpath/varpath/lib/internal/table"
	"github.com/varpath/varpath/lib/progress"
	"github.com/varpath/varpath/lib/regress/internal/learner"
	"github.com/varpath/varpath/lib/scorenet"
)

// Settings are those of regress.Settings that decide how the stages are trained.
type Settings struct {
	Seed        uint64
	Effort      float64
	Checkpoints string
}

// Model is what a model file holds.
type Model struct {
	Schema *table.Schema `json:"schema"`
	// Inputs standardize the schema's features.
	Inputs  []warp     `json:"inputs"`
	Targets []Marginal `json:"targets"`
	// Joint is a score network for all targets together, if there are several. It ties their samples together.
	Joint *scorenet.Network `json:"joint,omitempty"`
}

// Marginal is the three stages of one target.
type Marginal struct {
	Axis      axis              `json:"axis"`
	Means     means             `json:"means"`
	Blend     *blend            `json:"blend"`
	Diffusion *scorenet.Network `json:"diffusion"`
}

// Fit trains every stage on the rows that the schema encoded. It standardizes their inputs in place.
func Fit(ctx context.Context, schema *table.Schema, data *table.Data, settings Settings) (Model, error) {
	work, err := newWorkspace(data, settings)
	if err != nil {
		return Model{}, err
	}
	m := Model{Schema: schema}
	m.learnInputs(data.X)
	if err := m.fitTargets(ctx, m.Standardize(data.X), data.Y, settings, work); err != nil {
		return Model{}, err
	}
	if err := m.validate(); err != nil {
		return Model{}, fmt.Errorf("the fit failed: %w", err)
	}
	work.clear()
	return m, nil
}

func (m *Model) learnInputs(x [][]float64) {
	for j, feature := range m.Schema.Features() {
		w := newWarp(dataset.Column(x, j))
		if feature.Indicator {
			w.SD = 0.5 / w.Width // A rare category must not become a huge number.
		}
		m.Inputs = append(m.Inputs, w)
	}
}

// maxInput cuts off a standardized input, so that a wild one cannot make a wild prediction.
const maxInput = 12

// Standardize rewrites encoded rows in place, and returns them.
func (m *Model) Standardize(x [][]float64) [][]float64 {
	for _, row := range x {
		for j, w := range m.Inputs {
			row[j] = clamp(w.apply(row[j]), -maxInput, maxInput)
		}
	}
	return x
}

func (m *Model) fitTargets(ctx context.Context, x, y [][]float64, settings Settings, work *workspace) error {
	names := m.Schema.TargetNames()
	m.Targets = make([]Marginal, len(names))
	heldOut := make([]heldOutTarget, len(names))
	err := inParallel(ctx, len(names), func(ctx context.Context, t int) (err error) {
		heldOut[t], err = m.Targets[t].fitGuess(ctx, x, dataset.Column(y, t), settings, names[t], work)
		return err
	})
	if err != nil {
		return err
	}
	return inParallel(ctx, len(names)+1, func(ctx context.Context, t int) (err error) {
		if t < len(names) {
			m.Targets[t].Diffusion, err = fitDiffusion(ctx, x, heldOut[t:t+1], settings, "the diffusion of "+names[t], work)
		} else if len(names) > 1 {
			m.Joint, err = fitDiffusion(ctx, x, heldOut, settings, "the joint diffusion", work)
		}
		return err
	})
}

// fitGuess fits the axis and the first two stages.
func (g *Marginal) fitGuess(
	ctx context.Context, x [][]float64, y []float64, settings Settings, name string, work *workspace,
) (heldOutTarget, error) {
	g.Axis = newAxis(y)
	for _, notice := range g.Axis.notices(name, y) {
		progress.Notify(ctx, notice)
	}
	heldOut := heldOutTarget{places: make([]atom, len(y))}
	d := learner.Data{X: x, Y: make([]float64, len(y)), Effort: settings.Effort, Seed: settings.Seed}
	for i := range y {
		heldOut.places[i] = g.Axis.place(y[i])
		d.Y[i] = heldOut.places[i].Middle
	}
	var bases []basePrediction
	var err error
	if g.Means, bases, err = fitMeans(ctx, d, name, work); err == nil {
		g.Blend, heldOut.guesses, err = fitBlend(ctx, d, heldOut.places, bases)
	}
	return heldOut, err
}

// inParallel runs jobs 0 to count − 1, and stops them all at the first error.
func inParallel(ctx context.Context, count int, job func(context.Context, int) error) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0) + 1)
	for k := range count {
		group.Go(func() error { return job(ctx, k) })
	}
	return group.Wait()
}
