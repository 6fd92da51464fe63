package walk

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/varpath/varpath/internal/scoretable"
)

// sheetSampler is the sampler for when only y is wanted. It takes a whole step at one input before it goes to the
// next, so that all but y stays in the cache. It has to guess where the step will need the score, and tries again if
// it was wrong. It reports no fault of the score: it leaves such inputs unresolved, for a method that names the cause.
type sheetSampler struct {
	*sampler
	sheet  *scoretable.Sheet
	broken bool
	// reach is each input's guess at the range of y.
	reach [][2]float64
	// The rest is memory for one input: a band for each of the step's times, and moved for each track.
	times         []float64
	bands         []scoretable.Band
	moved, scores [][]float64
	terms         [][]float64
}

// The guess is the samples' range with a margin, taken anew every few steps.
const reachMargin, reachSteps = 0.1, 3

func (s *sheetSampler) unresolved() []bool {
	if s.broken {
		return slices.Repeat([]bool{true}, len(s.block.inputs))
	}
	return s.sheet.Missed()
}

// move does nothing, because inject takes the whole step.
func (s *sheetSampler) move(context.Context, int, []*track) error { return nil }

func (s *sheetSampler) inject(ctx context.Context, k int, tracks []*track) error {
	if s.reach == nil {
		s.reach, s.moved = make([][2]float64, len(s.block.inputs)), make([][]float64, len(tracks))
		for i := range s.reach {
			s.measure(i, tracks)
		}
	}
	s.times = s.times[:0]
	for _, tr := range tracks {
		for _, stage := range tr.steps[k].Stages {
			if !slices.Contains(s.times, stage.Time) {
				s.times = append(s.times, stage.Time)
			}
		}
	}
	s.bands = append(s.bands, make([]scoretable.Band, max(0, len(s.times)-len(s.bands)))...)
	s.broken = s.stepAll(ctx, k, tracks) != nil
	return ctx.Err()
}

func (s *sheetSampler) stepAll(ctx context.Context, k int, tracks []*track) error {
	waiting := make([]int, len(s.reach))
	for i := range waiting {
		waiting[i] = i
	}
	for len(waiting) > 0 {
		for _, t := range s.times {
			for _, i := range waiting {
				s.sheet.Want(t, i, s.reach[i][0]-reachMargin, s.reach[i][1]+reachMargin)
			}
		}
		if err := s.sheet.Fill(ctx); err != nil {
			return err
		}
		waiting = slices.DeleteFunc(waiting, func(i int) bool { return s.sheet.Failed(i) || s.step(k, i, tracks) })
	}
	if k == 1 {
		return s.sheet.AuditAfter(ctx, math.Inf(-1))
	}
	return s.sheet.AuditAfter(ctx, s.plan.Grid[k-1])
}

// step takes input i from t_k to t_{k−1}. If the sheet falls short, it only widens the guess, and returns false.
func (s *sheetSampler) step(k, i int, tracks []*track) bool {
	for n, t := range s.times {
		s.sheet.Read(&s.bands[n], t, i)
	}
	for n, tr := range tracks {
		c, points := &tr.clouds[i], tr.clouds[i].y
		s.terms = append(s.terms[:0], points)
		for j, stage := range tr.steps[k].Stages {
			if j > 0 {
				s.moved[n] = c.addPast(combine(s.moved[n], stage.Weights, s.terms), stage.Past)
				points = s.moved[n]
			}
			if j == len(s.scores) {
				s.scores = append(s.scores, make([]float64, len(points)))
			}
			if !s.bands[slices.Index(s.times, stage.Time)].At(s.scores[j], points) {
				s.widen(i, points)
				return false
			}
			s.terms = append(s.terms, s.scores[j])
		}
		s.moved[n] = c.addPast(combine(s.moved[n], tr.steps[k].Weights, s.terms), tr.steps[k].Past)
		if tr.memory > 0 {
			c.score = append(c.score[:0], s.scores[0]...)
		}
	}
	s.drawStep(i)
	for n, tr := range tracks {
		tr.clouds[i].remember(tr.memory)
		floats.AddScaledTo(tr.clouds[i].y, s.moved[n], math.Sqrt(tr.steps[k].Noise), s.z)
	}
	if k%reachSteps == 1 {
		s.measure(i, tracks)
	}
	if k == 1 { // The last samples too must not have diverged.
		s.sheet.Bound(i, s.reach[i][0], s.reach[i][1])
	}
	return true
}

func (s *sheetSampler) measure(i int, tracks []*track) {
	s.reach[i] = [2]float64{math.Inf(1), math.Inf(-1)}
	for _, tr := range tracks {
		s.widen(i, tr.clouds[i].y)
	}
}

func (s *sheetSampler) widen(i int, points []float64) {
	low, high := scoretable.Span(points)
	s.reach[i] = [2]float64{min(s.reach[i][0], low), max(s.reach[i][1], high)}
}
