package sampler

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/varpath/varpath/internal/device"
	"github.com/varpath/varpath/internal/walk"
	"github.com/varpath/varpath/lib/chain"
	"github.com/varpath/varpath/lib/ou"
	"github.com/varpath/varpath/lib/process"
	"github.com/varpath/varpath/lib/solver"
)

// Chain describes the sampler of a chain.Problem.
type Chain struct {
	// Problem gives the score, the grid, and the first of its Start laws. Its first solver is the sampler's, and the others
	// are its variants. Its Inputs are not used.
	Problem chain.Problem
	// Regrid, if it is set, returns the Grid and the Start for another number of steps.
	Regrid func(steps int) (chain.Problem, error)
	// Process, Head and TimeScale are the model's own, in which times and repairs are given. They default to OU, the score and 1.
	Process   process.Process
	Head      process.Head
	TimeScale float64
}

// Sampler checks the description, and returns its sampler.
func (c Chain) Sampler() (Sampler, error) {
	s, err := c.sampler()
	if err != nil {
		return nil, err
	}
	return s, nil
}

type chainSampler struct {
	Chain
	about About
	// askedTimes are the OU times of about.Asked.
	askedTimes []float64
}

func (c Chain) sampler() (*chainSampler, error) {
	p := c.Problem
	if err := cmp.Or(p.Score.Validate(), p.Grid.Validate()); err != nil {
		return nil, err
	}
	if len(p.Solvers) == 0 {
		return nil, errors.New("the problem has no Solvers")
	}
	if c.Process.Alpha == nil {
		c.Process = process.OU
	}
	c.Head = cmp.Or(c.Head, process.Score)
	method := p.Solvers[0]
	steps, err := method.Tableaux(p.Grid)
	if err != nil {
		return nil, err
	}
	s := &chainSampler{Chain: c}
	s.about = About{Name: method.Name, Setting: "--solver " + method.Name, Dim: p.Score.Dim, Steps: p.Grid.Steps(), TimeScale: c.TimeScale}
	for _, step := range steps {
		for _, stage := range step.Stages {
			s.askedTimes = append(s.askedTimes, stage.Time)
		}
	}
	slices.Sort(s.askedTimes)
	// A solver that steps in a process's own time gives the grid's times back with rounding errors.
	s.askedTimes = slices.CompactFunc(s.askedTimes, func(a, b float64) bool { return math.Abs(a-b) < 1e-9*b })
	if s.about.Levels, err = c.levels(p.Grid); err != nil {
		return nil, err
	}
	s.about.Asked, err = c.levels(s.askedTimes)
	return s, err
}

func (c Chain) levels(times []float64) ([]Level, error) {
	levels := make([]Level, len(times))
	for k, t := range times {
		own, _, err := c.Process.FromOU(t)
		if err != nil {
			return nil, err
		}
		level := Level{Time: own, Alpha: c.Process.Alpha(own), Sigma: c.Process.Sigma(own)}
		if level.Clean, level.Noise, err = c.Head.Target(level.Alpha, level.Sigma); err != nil {
			return nil, err
		}
		if c.Process.Reversed {
			level.Time = c.Process.End - own
		}
		if c.Process.Reversed && c.Head == process.Velocity {
			level.Clean, level.Noise = -level.Clean, -level.Noise
		}
		levels[k] = level
	}
	return levels, nil
}

func (s *chainSampler) About() About { return s.about }

// at returns the sampler's own problem at some inputs.
func (s *chainSampler) at(inputs [][]float64) chain.Problem {
	p := s.Problem
	p.Solvers, p.Inputs = p.Solvers[:1], inputs
	start := chain.Normal{Var: 1}
	if len(p.Start) > 0 {
		start = p.Start[0]
	}
	p.Start = slices.Repeat([]chain.Normal{start}, len(inputs))
	return p
}

func (s *chainSampler) Sample(ctx context.Context, inputs [][]float64, samples int, seed uint64) ([][]float64, error) {
	results, err := chain.Sample(ctx, s.at(inputs), chain.Sampling{Samples: samples, Seed: seed})
	if err != nil {
		return nil, err
	}
	return results[0].Samples, nil
}

func (s *chainSampler) Restart(ctx context.Context, level int, inputs, targets [][]float64, samples int, seed uint64) ([][]float64, error) {
	p := s.at(inputs)
	plan, err := walk.NewPlan(p.Score, inputs, p.Solvers, p.Grid)
	if err != nil {
		return nil, err
	}
	plan.Grid, plan.Steps[0] = p.Grid[:level+1], plan.Steps[0][:level+1]
	if method := p.Solvers[0]; method.Multistep != nil && level > 0 {
		withoutPast, err := method.Tableaux(plan.Grid)
		if err != nil {
			return nil, err
		}
		copy(plan.Steps[0][1:], withoutPast[1:])
	}
	t := p.Grid[level]
	plan.Start = func(int) (mean, sd float64) { return 0, ou.NoiseSD(t) }
	plan.Offset = func(input, j int) float64 { return ou.Decay(t) * targets[input][j] }
	// A table of the score costs more than a restart's few samples.
	results, err := plan.Sample(ctx, walk.Sampling{Samples: samples, Seed: seed, Direct: true})
	if err != nil {
		return nil, err
	}
	return results[0].Samples, nil
}

func (s *chainSampler) Corrected(correction Correction) (Sampler, error) {
	score, err := correction.Apply(s.Problem.Score)
	if err != nil {
		return nil, err
	}
	corrected := *s
	corrected.Problem.Score = score
	return &corrected, nil
}

func (s *chainSampler) WithSteps(steps int) (Sampler, error) {
	if s.Regrid == nil {
		return nil, errors.New("the sampler has only one grid")
	}
	other, err := s.Regrid(steps)
	if err != nil {
		return nil, err
	}
	c := s.Chain
	c.Problem.Grid, c.Problem.Start = other.Grid, other.Start
	regridded, err := c.sampler()
	if err != nil {
		return nil, err
	}
	regridded.about.Setting = fmt.Sprint("--steps ", steps)
	return regridded, nil
}

// Variants leaves out a solver that cannot step on the grid.
func (s *chainSampler) Variants() (variants []Sampler) {
	for _, method := range s.Problem.Solvers[1:] {
		c := s.Chain
		c.Problem.Solvers = []solver.Solver{method}
		if variant, err := c.Sampler(); err == nil {
			variants = append(variants, variant)
		}
	}
	return variants
}

func (s *chainSampler) Model(inputs [][]float64) (Model, error) {
	conditions, err := device.Condition(s.Problem.Score, inputs)
	if err != nil {
		return nil, err
	}
	d, err := device.New(s.Problem.Score, conditions)
	if err != nil {
		return nil, err
	}
	return chainModel{d, s}, nil
}

// chainModel turns the OU score back into the model's own output.
type chainModel struct {
	*device.Device
	sampler *chainSampler
}

func (m chainModel) Output(ctx context.Context, asked int, y [][]float64) ([][]float64, error) {
	level := m.sampler.about.Asked[asked].OU()
	var at device.Points
	for i, row := range y {
		at.Add(i, m.Dim(), row...)
	}
	floats.Scale(1/level.Scale, at.Y)
	values, err := m.Values(ctx, m.sampler.askedTimes[asked], at)
	if err != nil {
		return nil, err
	}
	outputs := make([][]float64, len(y))
	for i, row := range y {
		outputs[i], values = values[:len(row)], values[len(row):]
		floats.AddScaled(outputs[i], -level.OfY, row)
		floats.Scale(1/level.OfOutput, outputs[i])
	}
	return outputs, nil
}
