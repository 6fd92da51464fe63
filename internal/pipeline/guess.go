package pipeline

import (
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/varpath/varpath/internal/table"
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
		guesses = append(guesses, rowGuess{plain: guess, inside: guess, size: g.Size.at(rows.unclamped(i))})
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
	// Each subjects' column guesses for its strangers. The last turn is for the rows that are strangers to none.
	guessed := map[int]bool{}
	for turn := range len(g.Subjects) + 1 {
		var rowOf []int
		var points [][]float64
		for _, i := range some {
			if turn < len(g.Subjects) && g.isStranger(g.Subjects[turn], rows, i) || turn == len(g.Subjects) && !guessed[i] {
				filled := g.fillings(rows, i)
				if turn < len(g.Subjects) || len(filled) > 1 {
					points = append(points, filled...)
					rowOf = append(rowOf, slices.Repeat([]int{i}, len(filled))...)
				}
			}
		}
		parts, err := g.guessInTurn(ctx, turn, rows, rowOf, points)
		if err != nil {
			return err
		}
		for _, own := range members(rowOf) {
			i := rowOf[own[0]]
			guess := mixture(pick(parts, own))
			if guessed[i] { // a stranger twice over pays both costs
				cost := guess.scale*guess.scale - guesses[i].plain.scale*guesses[i].plain.scale
				guess = guesses[i].inside.widened(math.Sqrt(max(cost, 0)))
			}
			guesses[i].inside, guessed[i] = guess, true
			if len(own) > 1 {
				guesses[i].size = g.typicalSize(pick(points, own))
			}
		}
	}
	return nil
}

func (g *Marginal) guessInTurn(ctx context.Context, turn int, rows Rows, rowOf []int, points [][]float64) ([]logistic, error) {
	if turn == len(g.Subjects) {
		return g.guessKnown(ctx, rows, rowOf, points)
	}
	s := g.Subjects[turn]
	if !s.Ordered {
		points = blanked(points, rows.columns[s.Column])
	}
	return s.Stranger.guess(ctx, points, nil)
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

// fillings returns a row with each donor's values in place of its unknown ones, or the row alone if it has none.
func (g *Marginal) fillings(rows Rows, i int) [][]float64 {
	var unknown []table.Encoded
	for c, column := range rows.columns {
		if column.Unknown[rows.index[i]] && !g.isLabel(c) {
			unknown = append(unknown, column)
		}
	}
	if unknown == nil || rows.donors == nil {
		return [][]float64{rows.X[i]}
	}
	var filled [][]float64
	for _, donor := range rows.donors {
		row := slices.Clone(rows.X[i])
		for _, column := range unknown {
			copy(row[column.First:column.End], donor[column.First:column.End])
		}
		filled = append(filled, row)
	}
	return filled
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

// typicalSize is the root mean square of the sizes at some points.
func (g *Marginal) typicalSize(points [][]float64) float64 {
	squares := 0.0
	for _, x := range points {
		squares += math.Pow(g.Size.at(x), 2)
	}
	return math.Sqrt(squares / float64(len(points)))
}
