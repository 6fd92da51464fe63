// Package seed derives independent random streams from one seed, so that a draw depends on
// what it is for and not on what was drawn before it.
package seed

import "math/rand/v2"

// Purpose separates the streams that share a seed. The values are part of every stored result.
type Purpose uint64

// The purposes.
const (
	Data Purpose = iota + 1
	Weights
	Shuffle
	Example
	Validation
	Chain
	Predict
	Fingerprint
	Run
	Thinning
	FinalLaw
)

// Source returns the stream for a purpose at position (i, j), such as an input and a sample.
func Source(seed uint64, purpose Purpose, i, j int) rand.PCG {
	high := mix(mix(mix(seed)+uint64(purpose)) + uint64(i))
	return *rand.NewPCG(high, mix(high+uint64(j)))
}

// New is Source wrapped as a generator.
func New(seed uint64, purpose Purpose, i, j int) *rand.Rand {
	source := Source(seed, purpose, i, j)
	return rand.New(&source)
}

// mix is the SplitMix64 step: neighbouring arguments give unrelated results.
func mix(z uint64) uint64 {
	z += 0x9e3779b97f4a7c15
	z = (z ^ z>>30) * 0xbf58476d1ce4e5b9
	z = (z ^ z>>27) * 0x94d049bb133111eb
	return z ^ z>>31
}
