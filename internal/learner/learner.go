// Package learner holds four ways to predict the mean of a standardized target: a ridge regression, a forest,
// boosted trees and small networks.
//
// Each also returns a held-out prediction for every training row, made without that row or its group. Its errors are those
// that new rows will show, so later stages can be fitted to them.
package learner

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/varpath/varpath/internal/seed"
)

// Data is a training set. Inputs and targets should be of about unit size.
type Data struct {
	X [][]float64
	Y []float64
	// Effort multiplies the numbers of trees and of training steps.
	Effort float64
	Seed   uint64
	// Group, if it is set, numbers from 0 the groups of rows that are held out together.
	Group []int
}

// Groups returns the number of units that can be held out.
func (d Data) Groups() int {
	if d.Group == nil {
		return len(d.Y)
	}
	return slices.Max(d.Group) + 1
}

// Places returns each row's place when the groups are shuffled.
func (d Data) Places(random *rand.Rand) []int {
	order := random.Perm(d.Groups())
	if d.Group == nil {
		return order
	}
	places := make([]int, len(d.Y))
	for i, group := range d.Group {
		places[i] = order[group]
	}
	return places
}

// folds is the number of copies of a cross-fitted learner. Each holds out one fold, and new rows get their mean.
const folds = 5

// The random streams of one seed.
const (
	foldStream = iota
	forestStream
	boostStream
)

func (d Data) random(stream, index int) *rand.Rand { return seed.New(d.Seed, seed.Data, stream, index) }

// foldOf deals the groups into folds.
func (d Data) foldOf() []int {
	fold := d.Places(d.random(foldStream, 0))
	for i := range fold {
		fold[i] %= folds
	}
	return fold
}

// scaled returns a count under the effort.
func (d Data) scaled(count float64) int { return int(math.Ceil(count * d.Effort)) }

// Growth is the factor by which a network's run grows with the rows: the fourth root of their thousands.
func Growth(rows int) float64 { return math.Pow(max(1, float64(rows)/1000), 0.25) }

// EveryFew returns at most count rows, evenly spread over all of them.
func EveryFew(all, count int) []int {
	rows := make([]int, min(all, count))
	for k := range rows {
		rows[k] = k * all / len(rows)
	}
	return rows
}
