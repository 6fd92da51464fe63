package walk

import (
	"context"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/varpath/varpath/internal/device"
	"github.com/varpath/varpath/internal/scoretable"
	"github.com/varpath/varpath/lib/solver"
)

// mover applies step k's noise-free map: it fills in moved and score for every cloud of the tracks.
type mover interface {
	move(ctx context.Context, k int, tracks []*track) error
	// missed marks the inputs at which the mover has found itself wrong about the score.
	missed() []bool
}

// directMover runs each step as a graph, with the score evaluated at every point.
type directMover struct {
	device  *device.Device
	block   block
	at      device.Points
	results []float64
}

func (m *directMover) move(ctx context.Context, k int, tracks []*track) error {
	for _, tr := range tracks {
		step := m.atOnce
		if tr.memory > 0 || m.device.Plain() {
			step = m.byStages
		}
		if err := step(ctx, tr.steps[k], tr.clouds); err != nil {
			return err
		}
		for i := range tr.clouds {
			// Past this size a variance would overflow.
			if low, high := scoretable.Span(tr.clouds[i].moved); !(math.Max(-low, high) < 1e30) {
				return fmt.Errorf("the %s chain diverged at input %d, t = %.4g: check the Score, or use a Grid with more steps",
					tr.name, m.block.inputs[i], tr.steps[k].Stages[0].Time)
			}
		}
	}
	return nil
}

// atOnce takes the whole step in one graph.
func (m *directMover) atOnce(ctx context.Context, step solver.Tableau, clouds []cloud) (err error) {
	dim := m.device.Dim()
	m.at = device.Points{Y: m.at.Y[:0], Owners: m.at.Owners[:0]}
	for i := range clouds {
		m.at.Add(m.block.inputs[i], dim, clouds[i].y...)
	}
	if m.results, err = m.device.Step(ctx, step, m.at, m.results); err != nil {
		return err
	}
	rest := m.results
	for i := range clouds {
		c := &clouds[i]
		c.moved, c.score = resized(c.moved, len(c.y)), resized(c.score, len(c.y))
		for j := 0; j < len(c.y); j, rest = j+dim, rest[2*dim:] {
			copy(c.moved[j:j+dim], rest)
			copy(c.score[j:j+dim], rest[dim:])
		}
	}
	return nil
}

// byStages asks the graph only for the score, because the step has a past, or plain Go must see each stage's points.
func (m *directMover) byStages(ctx context.Context, step solver.Tableau, clouds []cloud) error {
	terms := make([][][]float64, len(clouds))
	for i := range clouds {
		terms[i] = [][]float64{clouds[i].y}
	}
	for _, stage := range step.Stages {
		m.at = device.Points{Y: m.at.Y[:0], Owners: m.at.Owners[:0]}
		for i := range clouds {
			c := &clouds[i]
			c.moved = c.addPast(combine(c.moved, stage.Weights, terms[i]), stage.Past)
			m.at.Add(m.block.inputs[i], m.device.Dim(), c.moved...)
		}
		scores, err := m.device.Values(ctx, stage.Time, m.at)
		if err != nil {
			return err
		}
		for i := range clouds {
			terms[i], scores = append(terms[i], scores[:len(clouds[i].y)]), scores[len(clouds[i].y):]
		}
	}
	for i := range clouds {
		c := &clouds[i]
		c.moved, c.score = c.addPast(combine(c.moved, step.Weights, terms[i]), step.Past), terms[i][1]
	}
	return nil
}

func (m *directMover) missed() []bool { return make([]bool, len(m.block.inputs)) }

// tableMover runs each step on the score's table.
type tableMover struct {
	table *scoretable.Table
	// at[track][input] holds the current stage's points, and terms[track][input] holds y, s_0, s_1, ….
	at    [][]scoretable.Request
	terms [][][][]float64
}

func (m *tableMover) missed() []bool { return m.table.Missed() }

func (m *tableMover) move(ctx context.Context, k int, tracks []*track) error {
	m.table.ForgetAfter(tracks[0].steps[k].Stages[0].Time)
	stages := 0
	for n, tr := range tracks {
		if n == len(m.terms) {
			m.at = append(m.at, make([]scoretable.Request, len(tr.clouds)))
			m.terms = append(m.terms, make([][][]float64, len(tr.clouds)))
		}
		stages = max(stages, len(tr.steps[k].Stages))
		for i := range tr.clouds {
			for len(m.terms[n][i]) < len(tr.steps[k].Weights) {
				m.terms[n][i] = append(m.terms[n][i], nil)
			}
			m.terms[n][i][0] = tr.clouds[i].y
		}
	}
	for stage := range stages {
		if err := m.stage(ctx, k, stage, tracks); err != nil {
			return err
		}
	}
	for n, tr := range tracks {
		for i := range tr.clouds {
			c := &tr.clouds[i]
			c.moved, c.score = c.addPast(combine(c.moved, tr.steps[k].Weights, m.terms[n][i]), tr.steps[k].Past), m.terms[n][i][1]
		}
	}
	return nil
}

// stage looks up one stage's scores for all tracks. Those that need the same time extend the table together.
func (m *tableMover) stage(ctx context.Context, k, stage int, tracks []*track) error {
	byTime := map[float64][]int{}
	for n, tr := range tracks {
		if stages := tr.steps[k].Stages; stage < len(stages) {
			byTime[stages[stage].Time] = append(byTime[stages[stage].Time], n)
			for i := range tr.clouds {
				// The first stage is at y itself. Later ones borrow the memory of moved, which is set last.
				c, points := &tr.clouds[i], tr.clouds[i].y
				if stage > 0 {
					c.moved = c.addPast(combine(c.moved, stages[stage].Weights, m.terms[n][i]), stages[stage].Past)
					points = c.moved
				}
				m.at[n][i] = c.request(points)
			}
		}
	}
	for _, t := range slices.Sorted(maps.Keys(byTime)) {
		var lists [][]scoretable.Request
		for _, n := range byTime[t] {
			lists = append(lists, m.at[n])
		}
		curves, err := m.table.Cover(ctx, t, lists...)
		if err != nil {
			return err
		}
		for _, n := range byTime[t] {
			for i, terms := range m.terms[n] {
				terms[stage+1] = curves[i].At(terms[stage+1], m.at[n][i].Points, tracks[n].coarse)
			}
		}
	}
	return nil
}
