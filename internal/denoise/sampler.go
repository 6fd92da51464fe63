// Package denoise runs a user's network under any sampler, in plain Go and in the network's own coordinates.
//
// Package chain works in OU time, on steps that are weighted sums. Other people's samplers start at pure noise, end at σ = 0
// and clip, so here a step is any function of a [Chain]. Responses are standardized, and a vector's numbers lie end to end.
package denoise

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/varpath/varpath/internal/sampler"
)

// Level is an amount of noise, with the time and the head that the network has there.
type Level = sampler.Level

// Ratio returns a level's σ/α, which is infinite at pure noise.
func Ratio(l Level) float64 { return l.Sigma / l.Alpha }

// Plan is a sampler laid out for a number of steps.
type Plan struct {
	// Name and Setting are as in [sampler.About].
	Name, Setting string
	// Levels[0] is where sampling ends, and the last is where it starts.
	Levels []Level
	// StartSD is the standard deviation of the noise that it starts from.
	StartSD float64
	// Step takes a chain from Levels[k] to Levels[k−1].
	Step func(c *Chain, k int)
}

// Method is a way of sampling.
type Method interface {
	Plan(steps int) (Plan, error)
	// Variants returns the other methods that are worth trying, the smallest change first.
	Variants() []Method
}

// Sampler is a network with a method. It is a [sampler.Sampler].
type Sampler struct {
	network   Network
	timeScale float64
	method    Method
	plan      Plan
	// asked are the levels at which the plan calls the network, and noisy says that it adds noise.
	asked []Level
	noisy bool
	// corrections change the output, one after the other.
	corrections []sampler.Correction
}

// New returns a sampler. The network is given each level's time multiplied by timeScale.
func New(network Network, timeScale float64, method Method, steps int) (*Sampler, error) {
	s := Sampler{network: network, timeScale: cmp.Or(timeScale, 1), method: method}
	return s.planned(steps)
}

// planned lays out the method. It learns what the steps do by running them on no points.
func (s Sampler) planned(steps int) (*Sampler, error) {
	plan, err := s.method.Plan(steps)
	if err != nil {
		return nil, err
	}
	s.plan, s.noisy = plan, false
	asked := map[Level]bool{}
	rehearsal := Chain{
		Dim:     s.network.Dim(),
		denoise: func(at Level, _ []float64) []float64 { asked[at] = true; return nil },
		perturb: func(float64) { s.noisy = true },
	}
	for k := len(plan.Levels) - 1; k >= 1; k-- {
		plan.Step(&rehearsal, k)
	}
	s.asked = slices.SortedFunc(maps.Keys(asked), func(a, b Level) int {
		return cmp.Or(cmp.Compare(Ratio(a), Ratio(b)), cmp.Compare(a.Time, b.Time))
	})
	return &s, nil
}

// About describes the sampler.
func (s *Sampler) About() sampler.About {
	return sampler.About{Name: s.plan.Name, Setting: s.plan.Setting, Dim: s.network.Dim(), Steps: len(s.plan.Levels) - 1,
		Levels: slices.Clone(s.plan.Levels), Asked: slices.Clone(s.asked), TimeScale: s.timeScale}
}

// WithSteps returns the sampler with another number of steps.
func (s *Sampler) WithSteps(steps int) (sampler.Sampler, error) {
	other, err := s.planned(steps)
	if err != nil {
		return nil, err
	}
	other.plan.Setting = fmt.Sprint("--steps ", steps)
	return other, nil
}

// Variants leaves out a method that cannot take this number of steps.
func (s *Sampler) Variants() (variants []sampler.Sampler) {
	for _, method := range s.method.Variants() {
		other := *s
		other.method = method
		if variant, err := other.planned(len(s.plan.Levels) - 1); err == nil {
			variants = append(variants, variant)
		}
	}
	return variants
}

// Corrected returns the sampler with a correction to its network's output.
func (s *Sampler) Corrected(correction sampler.Correction) (sampler.Sampler, error) {
	return s.Repaired(correction)
}

// Repaired is Corrected, with the result's own type.
func (s *Sampler) Repaired(correction sampler.Correction) (*Sampler, error) {
	for _, level := range s.asked {
		a, _, _, err := correction.At(level)
		if err != nil {
			return nil, err
		}
		if len(a) != s.network.Dim() {
			return nil, fmt.Errorf("the repair is for %d coordinates, and the response has %d", len(a), s.network.Dim())
		}
	}
	corrected := *s
	corrected.corrections = append(slices.Clip(s.corrections), correction)
	return &corrected, nil
}

// Model returns the network alone, with the corrections, at some inputs.
func (s *Sampler) Model(inputs [][]float64) (sampler.Model, error) {
	m, err := s.at(inputs)
	if err != nil {
		return nil, err
	}
	return m, nil
}

// model is a sampler's network at a list of inputs.
type model struct {
	*Sampler
	bound Bound
}

func (s *Sampler) at(inputs [][]float64) (model, error) {
	bound, err := s.network.At(inputs)
	return model{s, bound}, err
}

func (m model) Close() { m.bound.Close() }

func (m model) Output(ctx context.Context, asked int, y [][]float64) ([][]float64, error) {
	var owners []int32
	for i, row := range y {
		for range len(row) / m.network.Dim() {
			owners = append(owners, int32(i))
		}
	}
	flat, err := m.output(ctx, m.asked[asked], slices.Concat(y...), owners)
	if err != nil {
		return nil, err
	}
	outputs := make([][]float64, len(y))
	for i, row := range y {
		outputs[i] = flat[:len(row):len(row)]
		flat = flat[len(row):]
	}
	return outputs, nil
}

func (m model) output(ctx context.Context, at Level, y []float64, owners []int32) ([]float64, error) {
	output, err := m.bound.Output(ctx, m.timeScale*at.Time, y, owners)
	if err != nil {
		return nil, err
	}
	for _, correction := range m.corrections {
		a, b, c, err := correction.At(at)
		if err != nil {
			return nil, err
		}
		for i := range output {
			j := i % len(a)
			output[i] = a[j]*output[i] + b[j]*y[i] + c[j]
		}
	}
	return output, nil
}

// denoised returns the network's ŷ₀.
func (m model) denoised(ctx context.Context, at Level, y []float64, owners []int32) ([]float64, error) {
	output, err := m.output(ctx, at, y, owners)
	if err != nil {
		return nil, err
	}
	return Denoised(at, y, output), nil
}

// Denoised solves y = α·ŷ₀ + σ·ẑ and output = Clean·ŷ₀ + Noise·ẑ for ŷ₀.
func Denoised(at Level, y, output []float64) []float64 {
	determinant := at.Alpha*at.Noise - at.Sigma*at.Clean
	return Sum(at.Noise/determinant, y, -at.Sigma/determinant, output)
}
