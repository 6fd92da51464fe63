package remedy

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/varpath/varpath/internal/sampler"
)

// Rescaling stretches each row's samples about their mean. It has an entry for each coordinate of the response.
type Rescaling []Stretch

// Stretch is a factor on the standard deviation, which each of its steps multiplies further.
type Stretch struct {
	Factor float64 `json:"factor"`
	Steps  []Step  `json:"steps"`
}

// Step applies its Factor where an input is Above a value. The Input counts from 0, or is [BySpread].
type Step struct {
	Input  int     `json:"input"`
	Above  float64 `json:"above"`
	Factor float64 `json:"factor"`
}

// BySpread is the input that stands for the samples' own standard deviation.
const BySpread = -1

func (s Step) applies(x []float64, sd float64) bool {
	if s.Input == BySpread {
		return sd > s.Above
	}
	return x[s.Input] > s.Above
}

// At returns the factor at an input whose samples have some standard deviation.
func (s Stretch) At(x []float64, sd float64) float64 {
	factor := s.Factor
	for _, step := range s.Steps {
		if step.applies(x, sd) {
			factor *= step.Factor
		}
	}
	return factor
}

func unchanged(dim int) Rescaling { return slices.Repeat(Rescaling{{Factor: 1, Steps: []Step{}}}, dim) }

func (r Rescaling) hasSteps() bool {
	return slices.ContainsFunc(r, func(s Stretch) bool { return len(s.Steps) > 0 })
}

func (r Rescaling) validate() error {
	positive := func(factor float64) bool { return factor > 0 && !math.IsInf(factor, 0) }
	broken := func(s Step) bool { return !positive(s.Factor) || s.Input < BySpread }
	if len(r) == 0 || slices.ContainsFunc(r, func(s Stretch) bool { return !positive(s.Factor) || slices.ContainsFunc(s.Steps, broken) }) {
		return errors.New("a rescaling needs a positive factor for each coordinate and each step, and inputs that count from 0")
	}
	return nil
}

// Fits reports a rescaling that was made for another number of coordinates, or for more inputs.
func (r Rescaling) Fits(dim, inputs int) error {
	if len(r) != dim {
		return fmt.Errorf("the rescaling is for a response of %d numbers, and this one has %d", len(r), dim)
	}
	for _, stretch := range r {
		for _, step := range stretch.Steps {
			if step.Input >= inputs {
				return fmt.Errorf("the rescaling follows input %d (counting from 1), and there are %d inputs", step.Input+1, inputs)
			}
		}
	}
	return nil
}

// Apply rescales the samples at some inputs, in place. The inputs may be nil if no step needs them.
func (r Rescaling) Apply(samples, inputs [][]float64) error {
	if inputs == nil {
		inputs = make([][]float64, len(samples))
	}
	if err := r.Fits(len(r), len(inputs[0])); err != nil {
		return err
	}
	for i, row := range samples {
		r.applyAt(row, inputs[i])
	}
	return nil
}

func (r Rescaling) applyAt(samples, x []float64) {
	dim := len(r)
	for j, stretch := range r {
		mean, sd := stat.MeanStdDev(sampler.Coordinate(samples, j, dim), nil)
		factor := stretch.At(x, sd)
		for m := j; m < len(samples); m += dim {
			samples[m] = mean + factor*(samples[m]-mean)
		}
	}
}

// rescaled is a sampler whose samples are rescaled at the end. That is no step, so it cannot restart.
type rescaled struct {
	sampler.Sampler
	rescaling Rescaling
}

func (s rescaled) About() sampler.About {
	about := s.Sampler.About()
	about.Levels = nil
	return about
}

func (s rescaled) Sample(ctx context.Context, inputs [][]float64, count int, seed uint64) ([][]float64, error) {
	samples, err := s.Sampler.Sample(ctx, inputs, count, seed)
	if err != nil {
		return nil, err
	}
	return samples, s.rescaling.Apply(samples, inputs)
}
