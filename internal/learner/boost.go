package learner

import (
	"context"
	"math"
	"math/bits"
	"slices"

	"github.com/varpath/varpath/lib/progress"
)

// Boost is a sum of shallow trees, each fitted to the errors of those before it. It is good at steps,
// thresholds and categories.
type Boost struct {
	// Trees holds those of all folds.
	Trees []tree `json:"trees"`
}

const (
	boostRounds, boostPatience = 800, 40
	boostRate                  = 0.1
	maxBoostRows               = 8_000
)

// FitBoost boosts every fold side by side, until their held-out error stops falling.
func FitBoost(ctx context.Context, d Data, name string) (Boost, []float64, error) {
	// Trees gain a level each time that the rows double, from 2,000 to 16,000.
	depth := 5 + bits.Len(uint(max(1, min(len(d.Y), 2*maxBoostRows)/1000)))
	g := grower{columns: columnsOf(d.X), maxDepth: depth, minLeaf: 2, shrink: 2, random: d.random(boostStream, 0)}
	clip := 3.0
	if len(d.Y) >= manyRows && len(d.X[0]) <= 8 { // on a wide table the further cuts would cost too much time
		g.cuts, clip = 3, 1.5
	}
	foldOf, rounds := d.foldOf(), d.scaled(boostRounds)
	var rows [folds][]int
	var errs [folds][]float64
	for f := range folds {
		errs[f] = slices.Clone(d.Y)
		for i := range d.Y {
			if foldOf[i] != f {
				rows[f] = append(rows[f], i)
			}
		}
	}
	var trees []tree
	heldOut, target := make([]float64, len(d.Y)), make([]float64, len(d.Y))
	bestRound, bestLoss := 0, math.Inf(1)
	for round := 1; round <= rounds && round <= bestRound+boostPatience; round++ {
		if err := ctx.Err(); err != nil {
			return Boost{}, nil, err
		}
		for f := range folds {
			some := subsample(rows[f], min(maxBoostRows, len(rows[f])*3/4), g.random)
			clipOutliers(target, errs[f], some, clip)
			t := g.grow(some, target)
			for i, x := range d.X {
				errs[f][i] -= boostRate * t.predict(x)
			}
			trees = append(trees, t)
		}
		loss := 0.0
		for i, f := range foldOf {
			loss += errs[f][i] * errs[f][i]
		}
		if loss < bestLoss*(1-1e-4) {
			bestRound, bestLoss = round, loss
			for i, f := range foldOf {
				heldOut[i] = d.Y[i] - errs[f][i]
			}
		}
		progress.Report(ctx, progress.Event{Task: name, Done: round - 1, Total: rounds})
	}
	progress.Report(ctx, progress.Event{Task: name, Done: rounds, Total: rounds})
	return Boost{Trees: trees[:bestRound*folds]}, heldOut, nil
}

// clipOutliers copies the errors at some rows, cut off at some multiple of their root mean square.
func clipOutliers(clipped, errs []float64, rows []int, multiple float64) {
	squares := 0.0
	for _, i := range rows {
		squares += errs[i] * errs[i]
	}
	limit := multiple * math.Sqrt(squares/float64(len(rows)))
	for _, i := range rows {
		clipped[i] = max(-limit, min(errs[i], limit))
	}
}

// Predict returns the mean of the folds' sums.
func (b Boost) Predict(x []float64) float64 {
	sum := 0.0
	for _, t := range b.Trees {
		sum += t.predict(x)
	}
	return sum * boostRate / folds
}

// Validate reports trees that cannot predict from so many inputs.
func (b Boost) Validate(inputs int) error { return validateTrees(b.Trees, inputs) }
