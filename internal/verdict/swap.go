package verdict

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/varpath/varpath/internal/seed"
)

// swaps is the number of times that every response is swapped for a random member of its pool. With the real responses that
// makes 200 equal chances, so for independent rows it is a test at exactly 2.5% to ask that they be among the five largest.
// The rest of the 5% level is for far samples, and a margin for groups, whose dependence these swaps do not have.
const swaps, largestFew = 199, 5

// statistic is a sum of scores in its own standard deviations. Those are the greater of what the pools imply and what the
// scores show, so that neither one wild row nor a few groups can make it large.
func statistic(sum, squares, chance float64) float64 {
	if sum == 0 {
		return 0
	}
	return math.Abs(sum) / math.Sqrt(max(squares, chance, 1e-9))
}

// tally sums some rows' scores and their squares, under every swap. It is flat, so that adding a row is one vector operation.
type tally []float64

func newTally() tally { return make(tally, scores*(2*swaps+1)) }

func (t tally) of(score int) (sums, squares []float64, chance *float64) {
	own := t[score*(2*swaps+1):]
	return own[:swaps], own[swaps : 2*swaps], &own[2*swaps]
}

// swap scores a view, and finds its largest statistic under each swap.
func (t *trial) swap(v *view) {
	tallies := make([][bins]tally, len(v.cuts))
	one := newTally()
	var picked [swaps]*[scores]float64
	t.score(v, func(i int, members [][scores]float64) {
		// All views swap in the same samples, which keeps the dependence between their statistics.
		random := seed.New(0, seed.Shuffle, 1, i)
		for b := range picked {
			picked[b] = &members[random.IntN(len(members))]
		}
		for score := range scores {
			sums, squares, chance := one.of(score)
			for b, member := range &picked {
				sums[b], squares[b] = member[score], member[score]*member[score]
			}
			*chance = float64(v.rows[i].chance[score])
		}
		for n, c := range v.cuts {
			if tallies[n][c.bin[i]] == nil {
				tallies[n][c.bin[i]] = newTally()
			}
			floats.Add(tallies[n][c.bin[i]], one)
		}
	})
	v.swapped = make([]float64, swaps)
	for n, c := range v.cuts {
		for _, p := range c.parts {
			v.keepLargest(p, sumOf(one, tallies[n][p.first:p.end]))
		}
	}
}

func sumOf(dst tally, tallies []tally) tally {
	clear(dst)
	for _, t := range tallies {
		if t != nil {
			floats.Add(dst, t)
		}
	}
	return dst
}

func (v *view) keepLargest(p *part, total tally) {
	for score := range scores {
		if !v.asks(score, p) {
			continue
		}
		sums, squares, chance := total.of(score)
		for b := range swaps {
			v.swapped[b] = max(v.swapped[b], statistic(sums[b], squares[b], *chance))
		}
	}
}

// null is the largest statistic of all views under each swap, in increasing order.
type null []float64

func nullOf(views []*view) null {
	largest := make(null, swaps)
	for _, v := range views {
		for b, value := range v.swapped {
			largest[b] = max(largest[b], value)
		}
	}
	slices.Sort(largest)
	return largest
}

// threshold is what a statistic must pass.
func (n null) threshold() float64 { return n[swaps-largestFew] }

// pValue is the share of the swaps, the real responses among them, whose largest statistic is at least some value.
func (n null) pValue(value float64) float64 {
	less, _ := slices.BinarySearch(n, value)
	return float64(swaps+1-less) / (swaps + 1)
}
