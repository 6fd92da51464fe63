package mechanism

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/varpath/varpath/internal/kernel"
	"github.com/varpath/varpath/internal/misuse"
)

// Ledger is the account of one moment at t_0, in standardized units. Its slices are indexed as in [Path].
type Ledger struct {
	Time []float64
	// Learned and Oracle are the moment under each chain.
	Learned, Oracle float64
	// Parts[k] is step k's part of the gap. The parts add up to it.
	Parts []float64
	// Err[k] says how far the sum of the parts from k up may be off, so Err[0] is the gap's. chain.Attribute sets it:
	// to the change under about half the nodes, or to a standard error.
	Err []float64
	// Map[k][j] is the piece of Parts[k] that arises at node j. A sampled account has none.
	Map [][]float64
}

// Gap returns Learned − Oracle.
func (l Ledger) Gap() float64 { return l.Learned - l.Oracle }

// Past returns the sum of the parts of the steps that start after time t: what the true score in those steps removes.
func (l Ledger) Past(t float64) (sum float64) {
	misuse.If(len(l.Parts) != len(l.Time), "the ledger has %d parts for %d times", len(l.Parts), len(l.Time))
	for k, part := range l.Parts {
		if l.Time[k] > t {
			sum += part
		}
	}
	return sum
}

// Cancellation returns the sum of the parts' sizes over the gap's: 1 if all have one sign, and more as they undo each other.
// With no gap it is zero.
func (l Ledger) Cancellation() float64 {
	if l.Gap() == 0 {
		return 0
	}
	return floats.Norm(l.Parts, 1) / math.Abs(l.Gap())
}

// Fold sums a ledger's map by |z|, the distance from the oracle chain's mean in its standard deviations.
// A shift of the law gives lobes of opposite sign above and below the mean, and folding lets them cancel.
// Entry [k][b] is step k's part from edges[b] to edges[b+1]. The first and last bins take in all that lies beyond them.
func (a Attribution) Fold(l Ledger, edges []float64) [][]float64 {
	misuse.If(len(edges) < 2 || !slices.IsSorted(edges), "folding needs at least two edges, in increasing order")
	misuse.If(len(l.Map) == 0 || len(l.Map) != len(a.Y) || len(l.Map) != len(a.Mass), "the ledger has no map: a sampled one never has")
	folded := make([][]float64, len(l.Map))
	for k, y := range a.Y {
		misuse.If(len(l.Map[k]) != len(y) || len(a.Mass[k]) != len(y), "the map of step %d does not fit its nodes", k)
		folded[k] = kernel.Fold(l.Map[k], y, a.Mass[k], edges[1:len(edges)-1])
	}
	return folded
}

func newAttribution(steps []kernel.Step) (a Attribution) {
	for _, step := range steps {
		a.Y = append(a.Y, step.Y)
		a.Mass = append(a.Mass, step.Mass)
		for _, l := range []*Ledger{&a.Mean, &a.Var} {
			l.Time = append(l.Time, step.Time)
			l.Parts = append(l.Parts, 0)
			l.Map = append(l.Map, make([]float64, len(step.Y)))
		}
	}
	return a
}
