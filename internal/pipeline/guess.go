package pipeline

import (
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/varpath/varpath/lib/dataset"
)

// guesser is the first two stages.
type guesser struct {
	Means means  `json:"means"`
	Blend *blend `json:"blend"`
}

// guess runs them at standardized rows. Unless it is nil, shift may first move what the learners say about each.
func (g guesser) guess(ctx context.Context, x [][]float64, shift func(i int, base *basePrediction)) (guesses []logistic, _ error) {
	if len(x) == 0 {
		return nil, nil
	}
	bases, err := g.Means.predict(ctx, x)
	if err != nil {
		return nil, err
	}
	for i := range bases {
		if shift != nil {
			shift(i, &bases[i])
		}
		guess := g.Blend.guessAt(x[i], bases[i])
		if err := dataset.CheckRow([]float64{guess.centre, guess.scale}, 2); err != nil {
			return nil, fmt.Errorf("the model's first guess is unusable: %w", err)
		}
		guesses = append(guesses, guess)
	}
	return guesses, nil
}

// rowGuess is a row's first guess, as what is new about the row changes it.
type rowGuess struct {
	// plain takes the row for one like the training rows. The diffusions are told that one.
	plain logistic
	// inside allows for its new and unknown values, and final also for its distance from the training range.
	inside, final logistic
	size          float64
}

// knownRow is how far version 2 moves a known row's centre, and what share of the scale it leaves.
type knownRow struct {
	Offset float64 `json:"offset"`
	Share  float64 `json:"share"`
}

// guesses also returns the conditions for the third stage.
func (g *Marginal) guesses(ctx context.Context, rows Rows) (guesses []rowGuess, conditions [][]float64, _ error) {
	rows.X = g.holdCycles(rows)
	all := upTo(len(rows.X))
	plain, err := g.guessKnown(ctx, rows, all, rows.X)
	if err != nil {
		return nil, nil, err
	}
	for i, guess := range plain {
		guesses = append(guesses, rowGuess{plain: guess, inside: guess, size: g.Size.at(rows, i)})
		conditions = append(conditions, condition(rows.X[i], guess))
	}
	// A few rows at a time, since each may stand for many.
	for some := range slices.Chunk(all, 128) {
		if err := g.guessNew(ctx, rows, some, guesses); err != nil {
			return nil, nil, err
		}
	}
	for i := range guesses {
		guess := guesses[i].inside
		if known, is := g.Known[rows.names[i]]; is {
			guess.centre += known.Offset
			guess.scale *= known.Share
		}
		guesses[i].final = g.carried(guess, rows, i)
	}
	return guesses, conditions, nil
}

// guessKnown guesses at points, each with the offsets of the subjects of its row.
func (g *Marginal) guessKnown(ctx context.Context, rows Rows, rowOf []int, points [][]float64) ([]logistic, error) {
	return g.guess(ctx, points, func(n int, base *basePrediction) {
		for _, s := range g.Subjects {
			for k, offset := range s.Offsets[rows.key(s.Column, rowOf[n])] {
				base.means[k] += float64(offset)
			}
		}
	})
}

// guessNew sets the inside guess of those of some rows that have a new subject or an unknown value.
func (g *Marginal) guessNew(ctx context.Context, rows Rows, some []int, guesses []rowGuess) error {
	isStranger := map[int]bool{}
	for _, s := range g.Subjects {
		strangers := slices.DeleteFunc(slices.Clone(some), func(i int) bool { return !g.isStranger(s, rows, i) })
		rowOf, points := g.fill(rows, strangers)
		parts, err := g.guessStrangers(ctx, s, rows, rowOf, points)
		if err != nil {
			return err
		}
		for n, own := range members(rowOf) {
			i, guess := strangers[n], mixture(pick(parts, own))
			// The usual learners had more effort and more rows, so their centre counts for as much as a new value costs little.
			plain := guesses[i].plain
			guess.centre += plain.shareOf(guess) * (plain.centre - guess.centre)
			if isStranger[i] { // A stranger in two columns pays both costs.
				cost := guess.scale*guess.scale - plain.scale*plain.scale
				guess = guesses[i].inside.widened(math.Sqrt(max(cost, 0)))
			}
			guesses[i].inside = guess
			isStranger[i] = true
		}
	}
	others := slices.DeleteFunc(slices.Clone(some), func(i int) bool { return isStranger[i] || len(rows.fillings(i, g.isLabel)) == 1 })
	rowOf, points := g.fill(rows, others)
	parts, err := g.guessKnown(ctx, rows, rowOf, points)
	if err != nil {
		return err
	}
	for n, own := range members(rowOf) {
		guesses[others[n]].inside = mixture(pick(parts, own))
	}
	return nil
}

func (g *Marginal) guessStrangers(ctx context.Context, s subjects, rows Rows, rowOf []int, points [][]float64) ([]logistic, error) {
	if s.Stranger == nil {
		guesses, err := g.guessKnown(ctx, rows, rowOf, points)
		for n := range guesses {
			guesses[n].scale *= s.Widening
		}
		return guesses, err
	}
	if !s.Ordered {
		points = blanked(points, rows.columns[s.Column])
	}
	return s.Stranger.guess(ctx, points, nil)
}

// fill returns the fillings of some rows end to end, and the row of each.
func (g *Marginal) fill(rows Rows, some []int) (rowOf []int, points [][]float64) {
	for _, i := range some {
		for _, point := range rows.fillings(i, g.isLabel) {
			rowOf = append(rowOf, i)
			points = append(points, point)
		}
	}
	return rowOf, points
}

// isStranger is false past the end of a series, whose wander includes the cost of a new value.
func (g *Marginal) isStranger(s subjects, rows Rows, i int) bool {
	if j := rows.columns[s.Column].First; rows.beyond[i] != nil && rows.beyond[i][j] != 0 && g.Trends[j][1].Wander > 0 {
		return false
	}
	_, known := s.Offsets[rows.key(s.Column, i)]
	return !known
}

// isLabel says that a column's values only name subjects.
func (g *Marginal) isLabel(c int) bool {
	return slices.ContainsFunc(g.Subjects, func(s subjects) bool { return s.Column == c && !s.Ordered })
}

// mixture returns the guess with the mean and the variance of an even mixture of guesses.
func mixture(parts []logistic) logistic {
	var centres []float64
	squares := 0.0
	for _, part := range parts {
		centres = append(centres, part.centre)
		squares += part.scale * part.scale
	}
	centre, sd := stat.PopMeanStdDev(centres, nil)
	return logistic{centre, math.Sqrt(squares / float64(len(parts))), parts[0].tail}.widened(sd / logisticSD)
}
