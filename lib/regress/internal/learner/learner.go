// Package learner holds four ways to predict the mean of a standardized target: a ridge regression, a forest,
// boosted trees and small networks.
//
// Each also returns a held-out prediction for every training row, made without that row. Its errors are those
// that new rows will show, so later stages can be fitted to them.
package learner

import (
	"math"
	"math/rand/v2"

	"github.com/varpath/varpath/lib/internal/seed"
)

// Data is a training set. Inputs and targets should be of about unit size.
type Data struct {
	X [][]float64
	Y []float64
	// Effort multiplies the numbers of trees and of training steps.
	Effort float64
	Seed   uint64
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

// foldOf deals the rows into folds at random.
func (d Data) foldOf() []int {
	fold := d.random(foldStream, 0).Perm(len(d.Y))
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
