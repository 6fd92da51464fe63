package main

import (
	"context"
	"encoding/json"
	"math"
	"os"
	"time"

	"github.com/varpath/varpath/lib/chain"
	"github.com/varpath/varpath/lib/oracle"
	"github.com/varpath/varpath/lib/ou"
	"github.com/varpath/varpath/lib/progress"
	"github.com/varpath/varpath/lib/scorenet"
	"github.com/varpath/varpath/lib/study"
)

// The work of the study: its test inputs, the samples for each, and K.
const studyInputs, studySamples, studySteps = 2500, 200, 64

// job is either some training updates, or sampling with the three solvers.
type job struct {
	Updates                int
	Inputs, Samples, Steps int
	Direct                 bool
	// Columns, if it is set, asks for a network with that many input columns.
	Columns int
}

type timing struct {
	// Seconds is the time of one update, or of all the sampling.
	Seconds float64
	// Means and Vars are the samples' moments, by solver and input.
	Means, Vars [][]float64
	peak        float64
}

func (j job) run(ctx context.Context) (t timing, err error) {
	self, err := os.Executable()
	if err != nil {
		return t, err
	}
	spec, _ := json.Marshal(j) // numbers always encode
	t.peak, err = spawn(ctx, &t, self, "-job", string(spec))
	return t, err
}

func doJob(ctx context.Context, spec string) error {
	var j job
	if err := json.Unmarshal([]byte(spec), &j); err != nil {
		return err
	}
	work := j.sample
	if j.Updates > 0 {
		work = j.train
	}
	t, err := work(ctx)
	if err != nil {
		return err
	}
	return json.NewEncoder(os.Stdout).Encode(t)
}

// train times the paper's update. Like the peer it leaves out compilation, which ends with the first report.
func (j job) train(ctx context.Context) (t timing, err error) {
	data, err := oracle.CubicStep.Draw(oracle.Sizes{Validation: 2, Test: 2}, 1)
	if err != nil {
		return t, err
	}
	var start time.Time
	var first int
	_, err = scorenet.Train(progress.With(ctx, func(e progress.Event) {
		if e.HasLoss && first == 0 {
			start, first = time.Now(), e.Done
		} else if e.HasLoss {
			t.Seconds = time.Since(start).Seconds() / float64(e.Done-first)
		}
	}), data, scorenet.Paper().WithSteps(j.Updates))
	return t, err
}

// problem is the shipped Cubic-Step-Hetero network on its test inputs.
func (j job) problem(ctx context.Context) (p chain.Problem, err error) {
	if j.Columns > 0 {
		return wideProblem(ctx, j.Columns, j.Inputs)
	}
	lab, err := study.Options{Budget: "standard", Reading: study.Dropout.Name}.Open()
	if err != nil {
		return p, err
	}
	run, err := lab.Run(ctx, oracle.CubicStep, 1)
	if err != nil {
		return p, err
	}
	return lab.Problem(run, run.Data.Test.X[:j.Inputs])
}

// sample times the three solvers. Unlike the peer's, its time includes compilation.
func (j job) sample(ctx context.Context) (t timing, err error) {
	p, err := j.problem(ctx)
	if err != nil {
		return t, err
	}
	if p.Grid, err = (ou.Schedule{}).Grid(j.Steps); err != nil {
		return t, err
	}
	start := time.Now()
	results, err := chain.Sample(ctx, p, chain.Sampling{Samples: j.Samples, Seed: 1, Direct: j.Direct})
	t.Seconds = time.Since(start).Seconds()
	for _, result := range results {
		t.Means, t.Vars = append(t.Means, result.Means()), append(t.Vars, result.Vars())
	}
	return t, err
}

// worstErrors returns the largest error of a mean, in standard deviations, and of a variance, relative to it.
func worstErrors(fast, direct timing) (mean, variance float64) {
	for s, variances := range direct.Vars {
		for i, v := range variances {
			mean = max(mean, math.Abs(fast.Means[s][i]-direct.Means[s][i])/math.Sqrt(v))
			variance = max(variance, math.Abs(fast.Vars[s][i]/v-1))
		}
	}
	return mean, variance
}
