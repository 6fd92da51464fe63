package learner

import (
	"context"
	"errors"
	"math"
)

// Forest is an average of deep trees. It acts like a search for similar training rows, so the spread of its
// trees says how much such rows differ.
type Forest struct {
	Trees []tree `json:"trees"`
}

// Vote is the mean and standard deviation of some trees' predictions.
type Vote struct{ Mean, SD float64 }

const (
	// Trees are grown in groups, and each tree of a group holds out a different share of the rows.
	forestGroups, groupSize = 40, 4
	// These bound a tree's cost and its size in a model file.
	maxForestRows, maxLeaves = 20_000, 10_000
)

// FitForest grows a forest with at least minLeaf rows in a leaf. It also returns each row's held-out vote.
func FitForest(ctx context.Context, d Data, minLeaf int) (Forest, []Vote, error) {
	g := grower{columns: columnsOf(d.X), maxDepth: 40, random: d.random(forestStream, minLeaf)}
	g.minLeaf = max(minLeaf, min(len(d.Y), maxForestRows)/maxLeaves)
	if len(d.Y) >= manyRows {
		g.columnShare = 0.5
	}
	var forest Forest
	tallies := make([]tally, len(d.Y))
	for range max(2, d.scaled(forestGroups)) {
		share := d.Places(g.random)
		for out := range groupSize {
			if err := ctx.Err(); err != nil {
				return Forest{}, nil, err
			}
			var rows, heldOut []int
			for i := range share {
				if share[i]%groupSize == out {
					heldOut = append(heldOut, i)
				} else {
					rows = append(rows, i)
				}
			}
			t := g.grow(subsample(rows, maxForestRows, g.random), d.Y)
			forest.Trees = append(forest.Trees, t)
			for _, i := range heldOut {
				tallies[i].add(t.predict(d.X[i]))
			}
		}
	}
	votes := make([]Vote, len(tallies))
	for i, t := range tallies {
		votes[i] = t.vote()
	}
	return forest, votes, nil
}

// Predict returns the vote of all the trees.
func (f Forest) Predict(x []float64) Vote {
	var all tally
	for _, t := range f.Trees {
		all.add(t.predict(x))
	}
	return all.vote()
}

// Validate reports a forest that cannot predict from so many inputs.
func (f Forest) Validate(inputs int) error {
	if len(f.Trees) < 2 {
		return errors.New("a forest has fewer than two trees")
	}
	return validateTrees(f.Trees, inputs)
}

type tally struct{ count, sum, squares float64 }

func (t *tally) add(v float64) { t.count, t.sum, t.squares = t.count+1, t.sum+v, t.squares+v*v }

func (t tally) vote() Vote {
	mean := t.sum / t.count
	return Vote{Mean: mean, SD: math.Sqrt(max(0, t.squares-mean*t.sum) / (t.count - 1))}
}
