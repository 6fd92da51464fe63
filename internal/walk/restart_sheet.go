package walk

import (
	"context"
	"slices"

	"github.com/varpath/varpath/internal/scoretable"
	"github.com/varpath/varpath/lib/ou"
)

// sheetMover is tableMover on a sheet. It leaves any fault of the score to the next way, which names the cause.
type sheetMover struct {
	sheet  *scoretable.Sheet
	grid   ou.Grid
	broken bool
	band   scoretable.Band
	// terms[input] holds y, s_0, s_1, ….
	terms [][][]float64
}

func (m *sheetMover) missed() []bool {
	missed := m.sheet.Missed()
	if m.broken {
		return slices.Repeat([]bool{true}, len(missed))
	}
	return missed
}

func (m *sheetMover) move(ctx context.Context, k int, tracks []*track) error {
	if k == 0 {
		m.broken = m.sheet.AuditAfter(ctx, 0) != nil
		return ctx.Err()
	}
	for _, tr := range tracks {
		m.broken = m.broken || m.step(ctx, k, tr) != nil
	}
	m.broken = m.broken || m.sheet.AuditAfter(ctx, m.grid[k-1]) != nil
	return ctx.Err()
}

func (m *sheetMover) step(ctx context.Context, k int, tr *track) error {
	if m.terms == nil {
		m.terms = make([][][]float64, len(tr.clouds))
	}
	for j, stage := range tr.steps[k].Stages {
		for i := range tr.clouds {
			c := &tr.clouds[i]
			for len(m.terms[i]) < j+2 {
				m.terms[i] = append(m.terms[i], slices.Clone(c.y))
			}
			c.moved = combine(c.moved, stage.Weights, m.terms[i])
			low, high := scoretable.Span(c.moved)
			m.sheet.Want(stage.Time, i, low, high)
		}
		if err := m.sheet.Fill(ctx); err != nil {
			return err
		}
		for i := range tr.clouds {
			if !m.sheet.Failed(i) {
				m.sheet.Read(&m.band, stage.Time, i)
				m.broken = m.broken || !m.band.At(m.terms[i][j+1], tr.clouds[i].moved)
			}
		}
	}
	for i := range tr.clouds {
		tr.clouds[i].moved = combine(tr.clouds[i].moved, tr.steps[k].Weights, m.terms[i])
	}
	return nil
}
