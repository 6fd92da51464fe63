// Package pipeline fits, runs and stores the three stages that package regress describes.
package pipeline

import (
	"context"
	"errors"
	"fmt"
	"runtime"

	"golang.org/x/sync/errgroup"

	"github.com/varpath/varpath/internal/learner"
	"github.com/varpath/varpath/internal/table"
	"github.com/varpath/varpath/lib/dataset"
	"github.com/varpath/varpath/lib/progress"
	"github.com/varpath/varpath/lib/scorenet"
)

// Settings are those of regress.Settings that decide how the stages are trained.
type Settings struct {
	Seed        uint64
	Effort      float64
	Checkpoints string
	Bounds      []float64
}

// Model is what a model file holds.
type Model struct {
	Schema *table.Schema `json:"schema"`
	// Inputs standardize the schema's features.
	Inputs  []warp     `json:"inputs"`
	Targets []Marginal `json:"targets"`
	// Joint is a score network for all targets together, if there are several. It ties their samples together.
	Joint *scorenet.Network `json:"joint,omitempty"`

	// The rest came with version 2, as did every later part that may be left out.

	// Ranges holds each standardized input's least and greatest training value.
	Ranges [][2]float64 `json:"ranges,omitempty"`
	// Subject is the column that names a row's subject. With Repeats, a row's inputs do.
	Subject string `json:"subject,omitempty"`
	Repeats bool   `json:"repeats,omitempty"`
}

// Marginal is the three stages of one target.
type Marginal struct {
	Axis      axis              `json:"axis"`
	Means     means             `json:"means"`
	Blend     *blend            `json:"blend"`
	Diffusion *scorenet.Network `json:"diffusion"`
	Shape     *shape            `json:"shape,omitempty"`
	// Trends holds each input's trend below its range, and above it.
	Trends   [][2]trend         `json:"trends,omitempty"`
	Subjects map[string]subject `json:"subjects,omitempty"`
}

// Training is the rows that a schema encoded, and how they hang together.
type Training struct {
	X, Y [][]float64
	// Group and InOrder are those of [learner.Data].
	Group   []int
	InOrder bool
	// Subjects, if it is set, names each row's subject, which a later row may share. An empty name is nobody's.
	Subjects []string
}

// Fit trains every stage of a model that has its schema.
func Fit(ctx context.Context, m Model, data Training, settings Settings) (Model, error) {
	work, err := newWorkspace(data, settings)
	if err != nil {
		return Model{}, err
	}
	m.learnInputs(data.X)
	if err := m.fitTargets(ctx, data, settings, work); err != nil {
		return Model{}, err
	}
	if err := m.validate(); err != nil {
		return Model{}, fmt.Errorf("the fit failed: %w", err)
	}
	work.clear()
	return m, nil
}

func (m *Model) fitTargets(ctx context.Context, data Training, settings Settings, work *workspace) error {
	names, rows := m.Schema.TargetNames(), m.Rows(data.X, data.Subjects)
	d := learner.Data{X: rows.X, Effort: settings.Effort, Seed: settings.Seed, Group: data.Group, InOrder: data.InOrder}
	m.Targets = make([]Marginal, len(names))
	heldOut := make([]heldOutTarget, len(names))
	err := inParallel(ctx, len(names), func(ctx context.Context, t int) (err error) {
		g := &m.Targets[t]
		if heldOut[t], err = g.fitGuess(ctx, d, dataset.Column(data.Y, t), settings.Bounds, names[t], work); err != nil {
			return err
		}
		return errors.Join(g.fitTrends(ctx, rows.X, m.Ranges), g.fitSubjects(ctx, rows, heldOut[t], m.Repeats))
	})
	if err != nil {
		return err
	}
	d.Y = dataset.Column(data.Y, 0)
	return inParallel(ctx, len(names)+1, func(ctx context.Context, t int) (err error) {
		if t < len(names) {
			m.Targets[t].Diffusion, err = fitDiffusion(ctx, d, heldOut[t:t+1], "the diffusion of "+names[t], work)
		} else if len(names) > 1 {
			m.Joint, err = fitDiffusion(ctx, d, heldOut, "the joint diffusion", work)
		}
		return err
	})
}

// fitGuess fits the axis and the first two stages.
func (g *Marginal) fitGuess(ctx context.Context, d learner.Data, y, bounds []float64, name string, work *workspace) (heldOutTarget, error) {
	g.Axis = newAxis(y)
	g.Axis.bound(name, y, bounds)
	for _, notice := range g.Axis.notices(name, y) {
		progress.Notify(ctx, notice)
	}
	heldOut := heldOutTarget{places: make([]atom, len(y))}
	d.Y = make([]float64, len(y))
	for i := range y {
		heldOut.places[i] = g.Axis.place(y[i])
		d.Y[i] = heldOut.places[i].Middle
	}
	var bases []basePrediction
	var err error
	if g.Means, bases, err = fitMeans(ctx, d, name, work); err == nil {
		g.Blend, heldOut.guesses, err = fitBlend(ctx, d, heldOut.places, bases)
	}
	if err != nil {
		return heldOut, err
	}
	if heldOut = g.fitShape(d, heldOut, bases); d.InOrder {
		g.Blend.widenForLatest(d, heldOut.guesses)
	}
	return heldOut, nil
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
