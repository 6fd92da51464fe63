package regress

import (
	"cmp"
	"context"
	"fmt"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/varpath/varpath/lib/dataset"
	"github.com/varpath/varpath/lib/internal/table"
	"github.com/varpath/varpath/lib/progress"
	"github.com/varpath/varpath/lib/regress/internal/learner"
	"github.com/varpath/varpath/lib/scorenet"
)

// Limits on a fit.
const (
	MinRows    = 10
	MaxTargets = 16
	MaxEffort  = 10
)

// Settings are those of Fit. Only Targets is required.
type Settings struct {
	// Targets are the columns to predict, by name in any letter case or by number from 1.
	Targets []string
	// Seed decides everything that is random. The same table and settings give the same model.
	Seed uint64
	// Effort multiplies the numbers of trees and of training steps. The default is 1.
	Effort float64
	// Checkpoints, if set, is a folder from which an interrupted fit resumes. A finished fit removes its entries.
	Checkpoints string
}

// Model is a fitted table. It comes from Fit or Load and never changes, so goroutines may share it.
type Model struct{ parts parts }

// parts is what a model file holds.
type parts struct {
	Schema *table.Schema `json:"schema"`
	// Inputs standardize the schema's features.
	Inputs  []warp     `json:"inputs"`
	Targets []marginal `json:"targets"`
	// Joint is a score network for all targets together, if there are several. It ties their samples together.
	Joint *scorenet.Network `json:"joint,omitempty"`
}

// marginal is the three stages of one target.
type marginal struct {
	Axis      axis              `json:"axis"`
	Means     means             `json:"means"`
	Blend     *blend            `json:"blend"`
	Diffusion *scorenet.Network `json:"diffusion"`
}

// Targets returns the names of the columns that the model predicts.
func (m *Model) Targets() []string {
	if m.parts.Schema == nil {
		return nil
	}
	return m.parts.Schema.TargetNames()
}

// Fit learns the law of the targets given the table's other columns.
func Fit(ctx context.Context, t *Table, settings Settings) (*Model, error) {
	settings.Effort = cmp.Or(settings.Effort, 1)
	if !(settings.Effort > 0 && settings.Effort <= MaxEffort) {
		return nil, fmt.Errorf("the effort %g must be above 0 and at most %d", settings.Effort, MaxEffort)
	}
	if len(settings.Targets) < 1 || len(settings.Targets) > MaxTargets {
		return nil, fmt.Errorf("there are %d targets, and a fit takes 1 to %d", len(settings.Targets), MaxTargets)
	}
	m := &Model{}
	data, err := t.encode(ctx, func(cells *table.Table) (data *table.Data, err error) {
		m.parts.Schema, data, err = table.Learn(cells, settings.Targets)
		return data, err
	})
	if err != nil {
		return nil, err
	}
	if err := m.checkTargets(data.Y); err != nil {
		return nil, err
	}
	work, err := newWorkspace(data, settings)
	if err != nil {
		return nil, err
	}
	m.learnInputs(data.X)
	if err := m.fitTargets(ctx, m.standardize(data.X), data.Y, settings, work); err != nil {
		return nil, err
	}
	if err := m.parts.validate(); err != nil {
		return nil, fmt.Errorf("the fit failed: %w", err)
	}
	work.clear()
	return m, nil
}

func (m *Model) checkTargets(y [][]float64) error {
	if len(y) < MinRows {
		return fmt.Errorf("only %d rows have a target, and a fit needs at least %d", len(y), MinRows)
	}
	for t, name := range m.Targets() {
		if column := dataset.Column(y, t); slices.Min(column) == slices.Max(column) {
			return fmt.Errorf("the target %q is %g on every row, so there is nothing to learn", name, column[0])
		}
	}
	return nil
}

func (m *Model) learnInputs(x [][]float64) {
	for j, feature := range m.parts.Schema.Features() {
		w := newWarp(dataset.Column(x, j))
		if feature.Indicator {
			w.SD = 0.5 / w.Width // A rare category must not become a huge number.
		}
		m.parts.Inputs = append(m.parts.Inputs, w)
	}
}

// mostInput cuts off a standardized input, so that a wild one cannot make a wild prediction.
const mostInput = 12

// standardize rewrites encoded rows in place, and returns them.
func (m *Model) standardize(x [][]float64) [][]float64 {
	for _, row := range x {
		for j, w := range m.parts.Inputs {
			row[j] = clamp(w.apply(row[j]), -mostInput, mostInput)
		}
	}
	return x
}

func (m *Model) fitTargets(ctx context.Context, x, y [][]float64, settings Settings, work *workspace) error {
	names := m.Targets()
	m.parts.Targets = make([]marginal, len(names))
	heldOut := make([]heldOutTarget, len(names))
	err := inParallel(ctx, len(names), func(ctx context.Context, t int) (err error) {
		heldOut[t], err = m.parts.Targets[t].fitGuess(ctx, x, dataset.Column(y, t), settings, names[t], work)
		return err
	})
	if err != nil {
		return err
	}
	return inParallel(ctx, len(names)+1, func(ctx context.Context, t int) (err error) {
		if t < len(names) {
			m.parts.Targets[t].Diffusion, err = fitDiffusion(ctx, x, heldOut[t:t+1], settings, "the diffusion of "+names[t], work)
		} else if len(names) > 1 {
			m.parts.Joint, err = fitDiffusion(ctx, x, heldOut, settings, "the joint diffusion", work)
		}
		return err
	})
}

// fitGuess fits the axis and the first two stages.
func (g *marginal) fitGuess(ctx context.Context, x [][]float64, y []float64, settings Settings, name string, work *workspace) (heldOutTarget, error) {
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
	var opinions []opinion
	var err error
	if g.Means, opinions, err = fitMeans(ctx, d, name, work); err == nil {
		g.Blend, heldOut.guesses, err = fitBlend(ctx, d, heldOut.places, opinions)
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
