// Package sampler says what inspection needs of a model and its way of sampling: the verdict, the restart curve, the remedies and
// the report take any [Sampler]. [Chain] is the one for package chain.
//
// Inputs are in the data's units, and responses are standardized. Every [][]float64 has a row for each input, and a row's
// responses lie end to end in it.
package sampler

import (
	"context"

	"github.com/varpath/varpath/lib/ou"
)

// Sampler is a model together with one way of sampling it. Its methods leave it unchanged.
type Sampler interface {
	// About describes it.
	About() About
	// Sample draws some samples at each input. The same seed gives the same samples. A chain that diverges is an error.
	Sample(ctx context.Context, inputs [][]float64, samples int, seed uint64) ([][]float64, error)
	// Restart noises each input's target to About().Levels[level], anew for each sample, and takes the remaining steps,
	// without any past. The same seed should give the same noise at every level.
	Restart(ctx context.Context, level int, inputs, targets [][]float64, samples int, seed uint64) ([][]float64, error)
	// Model returns the network alone, at some inputs.
	Model(inputs [][]float64) (Model, error)
	// Corrected returns the sampler with a correction to its model.
	Corrected(Correction) (Sampler, error)
	// WithSteps returns the sampler with another number of steps. Its Setting selects that number.
	WithSteps(steps int) (Sampler, error)
	// Variants returns the other ways of sampling the model that are worth trying, the smallest change first.
	Variants() []Sampler
}

// About describes a sampler.
type About struct {
	// Name labels it in tables and pictures, such as "heun" or "DDIM, clip_sample: false".
	Name string
	// Setting is what a user changes to get a variant: flags such as "--solver heun", or a line of the scheduler's file.
	Setting string
	// Dim is the length of the response.
	Dim, Steps int
	// Levels are where the steps begin and end. Entry 0 is where sampling ends, and the last is where it starts.
	// A sampler that cannot restart has none.
	Levels []Level
	// Asked are the levels at which the model is called, each once, from the least noisy. They have Sigma > 0.
	Asked []Level
	// TimeScale turns a level's Time into what the model is given. Zero stands for 1.
	TimeScale float64
}

// Level is an amount of noise. The y that the model is given there is Alpha·Y₀ + Sigma·Z. Either factor may be zero.
type Level struct {
	// Time is in the process's or the scheduler's own count, which may run either way.
	Time         float64
	Alpha, Sigma float64
	// Clean and Noise are the head: the model's output estimates Clean·Y₀ + Noise·Z. Only the levels in Asked need them.
	Clean, Noise float64
}

// Model is a network at a list of inputs.
type Model interface {
	// Output returns what the network gives, before any clipping, for some values of y at each input, at About().Asked[asked].
	Output(ctx context.Context, asked int, y [][]float64) ([][]float64, error)
	// Close frees it.
	Close()
}

// Correction changes a model. It comes in two forms, and a sampler uses whichever suits it.
type Correction interface {
	// At says to replace coordinate j of the output by a[j]·output + b[j]·y + c[j], where y is what the model was given.
	At(Level) (a, b, c []float64, err error)
	// Apply returns the corrected OU score.
	Apply(ou.Score) (ou.Score, error)
}
