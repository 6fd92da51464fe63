// Package pipeline fits, runs and stores the three stages that package regress describes.
//
// Each special treatment of a table is a hypothesis. Names and counts may propose one, but only held-out rows accept it, and they
// are held out as the prediction will be made: with their copies (twins.go), by whole values of a column (subjects.go), or at the
// end of a series (series.go). A wrong guess may cost some width, and must not leave an outcome without a chance (limits.go).
package pipeline

import (
	"cmp"
	"context"
	"fmt"
	"runtime"

	"golang.org/x/sync/errgroup"

	"github.com/varpath/varpath/internal/learner"
	"github.com/varpath/varpath/internal/table"
	"github.com/varpath/varpath/lib/progress"
	"github.com/varpath/varpath/lib/scorenet"
)

// Limits on a fit.
const (
	MinRows    = 10
	MaxEffort  = 10
	maxTargets = 16
)

// Settings are regress.Settings.
type Settings struct {
	Targets     []string
	Seed        uint64
	Effort      float64
	Checkpoints string
	Weight      string
	Bounds      []float64
	KeepWild    bool
}

// Model is what a model file holds.
type Model struct {
	Schema *table.Schema `json:"schema"`
	// Inputs standardize the schema's features.
	Inputs  []warp     `json:"inputs"`
	Targets []Marginal `json:"targets"`
	// Joint is a score network for all targets together, if there are several. It ties their samples together.
	Joint *scorenet.Network `json:"joint,omitempty"`
	// Ranges holds each standardized input's least and greatest training value. Version 1 lacks it.
	Ranges [][2]float64 `json:"ranges,omitempty"`
	// Donors are typical standardized rows, whose values stand in for unknown ones. Versions 1 and 2 lack them.
	Donors [][]float64 `json:"donors,omitempty"`
	// Repeats says that a row is looked up by its inputs.
	Repeats bool `json:"repeats,omitempty"`
	// Subject is the column by which version 2 looks a row up instead.
	Subject string `json:"subject,omitempty"`
}

// Marginal is the three stages of one target.
type Marginal struct {
	Size *size `json:"size,omitempty"`
	Axis axis  `json:"axis"`
	guesser
	Diffusion *scorenet.Network `json:"diffusion"`
	Shape     *shape            `json:"shape,omitempty"`
	// Trends holds each input's trend below its range, and above it.
	Trends   [][2]trend `json:"trends,omitempty"`
	Subjects []subjects `json:"subjectColumns,omitempty"`
	Copies   *copies    `json:"copies,omitempty"`
	// Known is what version 2 has in place of Subjects and Copies.
	Known map[string]knownRow `json:"subjects,omitempty"`
}

// Fit learns the law of a table's targets.
func Fit(ctx context.Context, t *table.Table, s Settings) (Model, error) {
	s.Effort = cmp.Or(s.Effort, 1)
	switch {
	case !(s.Effort > 0 && s.Effort <= MaxEffort):
		return Model{}, fmt.Errorf("the effort %g must be above 0 and at most %d", s.Effort, MaxEffort)
	case len(s.Targets) < 1 || len(s.Targets) > maxTargets:
		return Model{}, fmt.Errorf("there are %d targets, and a fit takes 1 to %d", len(s.Targets), maxTargets)
	case s.Bounds != nil && (len(s.Bounds) != 2 || !(s.Bounds[0] < s.Bounds[1])):
		return Model{}, fmt.Errorf("the bounds %g must be two numbers, the lower first", s.Bounds)
	}
	m, data, err := prepare(ctx, t, s)
	if err != nil {
		return Model{}, err
	}
	work, err := newWorkspace(data, s)
	if err != nil {
		return Model{}, err
	}
	if err := m.fitTargets(ctx, data, s, work); err != nil {
		return Model{}, err
	}
	if err := m.validate(); err != nil {
		return Model{}, fmt.Errorf("the fit failed: %w", err)
	}
	work.clear()
	return m, nil
}

// job is a part of a fit that can run beside others.
type job func(context.Context) error

func (m *Model) fitTargets(ctx context.Context, data training, s Settings, work *workspace) error {
	names := m.Schema.TargetNames()
	heldOut := make([]heldOutTarget, len(names))
	var first []job
	for t, name := range names {
		first = append(first, func(ctx context.Context) (err error) {
			heldOut[t], err = m.fitGuess(ctx, t, data, s, name, work)
			return err
		})
	}
	if err := inParallel(ctx, first); err != nil {
		return err
	}

	var notices table.Notices
	var second []job
	for t, name := range names {
		g := &m.Targets[t]
		g.describe(&notices, name, data.rows.columns)
		d := data.forLearners(heldOut[t].middles(), s)
		second = append(second, func(ctx context.Context) (err error) {
			g.Diffusion, err = fitDiffusion(ctx, d, heldOut[t:t+1], "the diffusion of "+name, work)
			return err
		})
		for k := range g.Subjects {
			second = append(second, func(ctx context.Context) error {
				return g.fitStranger(ctx, &g.Subjects[k], data.rows, d, heldOut[t].places, name, work)
			})
		}
		for _, s := range g.Subjects {
			field := data.rows.columns[s.Column].Field
			field.Optional = field.Optional || !s.Ordered
		}
		m.Repeats = m.Repeats || g.Copies != nil
	}
	if len(names) > 1 {
		second = append(second, func(ctx context.Context) (err error) {
			m.Joint, err = fitDiffusion(ctx, data.forLearners(heldOut[0].middles(), s), heldOut, "the joint diffusion", work)
			return err
		})
	}
	notify(ctx, notices.Lines())
	return inParallel(ctx, second)
}

// fitGuess fits one target's axis and first two stages, and all that their held-out errors decide.
func (m *Model) fitGuess(ctx context.Context, t int, data training, s Settings, name string, work *workspace) (heldOutTarget, error) {
	g, y := &m.Targets[t], data.scaled[t]
	g.Axis = newAxis(y)
	var heldOut heldOutTarget
	for _, value := range y {
		heldOut.places = append(heldOut.places, g.Axis.place(value))
	}
	d := data.forLearners(heldOut.middles(), s)
	quick, err := newProbe(data.rows, d)
	if err != nil {
		return heldOut, err
	}
	if g.Subjects, err = quick.findSubjects(ctx); err != nil {
		return heldOut, err
	}
	var bases []basePrediction
	if g.Means, bases, err = fitMeans(ctx, d, name, work); err != nil {
		return heldOut, err
	}
	for k := range g.Subjects {
		g.Subjects[k].fitOffsets(data.rows, d, bases)
	}
	if g.Blend, heldOut.guesses, err = fitBlend(ctx, d, heldOut.places, bases); err != nil {
		return heldOut, err
	}
	heldOut = g.fitShape(d, heldOut, bases)
	for k := range g.Subjects {
		g.Subjects[k].fitWidening(data.rows, d, heldOut.guesses)
	}
	g.Axis.learnLimits(y, heldOut, s.Bounds)
	if data.twinsTogether {
		g.Copies = fitCopies(data, data.y[t], heldOut)
	}
	if err := g.fitTrends(ctx, data.rows.X, m.Ranges); err != nil {
		return heldOut, err
	}
	return heldOut, g.fitSeries(ctx, quick)
}

// describe says which treatments a target got.
func (g *Marginal) describe(notices *table.Notices, name string, columns []table.Encoded) {
	say := func(ofMany, format string, args ...any) {
		notices.Add("Among the targets, %s "+ofMany, name, "The target %q "+format, append([]any{name}, args...)...)
	}
	if g.Size != nil {
		say("are fitted in proportion to their size.", "spans decades on both sides of zero, so it is fitted in proportion to its size.")
	}
	g.Axis.describe(say)
	for _, s := range g.Subjects {
		say("are harder to predict at a new value of some column, and get a wider interval there.",
			"is harder to predict at a new value of %q than at a known one, so such a row gets a wider interval.",
			columns[s.Column].Field.Name)
	}
	for _, column := range columns {
		if g.Trends[column.First][1].Wander > 0 {
			say("are harder to predict past the last value of some column, so their intervals widen with the distance.",
				"is harder to predict past the last value of %q, so its intervals widen with the distance.", column.Field.Name)
		}
	}
	if g.Copies != nil {
		say("tend to repeat where the inputs do.",
			"tends to repeat where the inputs do, so a training row's twin gets that row's value with a chance of %.3g.", g.Copies.Chance)
	}
}

func notify(ctx context.Context, notices []string) {
	for _, notice := range notices {
		progress.Notify(ctx, notice)
	}
}

// inParallel runs the jobs, and stops them all at the first error.
func inParallel(ctx context.Context, jobs []job) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0) + 1)
	for _, run := range jobs {
		group.Go(func() error { return run(ctx) })
	}
	return group.Wait()
}

func (t training) forLearners(y []float64, s Settings) learner.Data {
	return learner.Data{X: t.rows.X, Y: y, Group: t.group, Effort: s.Effort, Seed: s.Seed}
}
