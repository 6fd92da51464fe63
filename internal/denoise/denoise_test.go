package denoise_test

import (
	"context"
	"errors"
	"math"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/varpath/varpath/internal/denoise"
	"github.com/varpath/varpath/lib/chain"
	"github.com/varpath/varpath/lib/dataset"
	"github.com/varpath/varpath/lib/oracle"
	"github.com/varpath/varpath/lib/process"
	"github.com/varpath/varpath/lib/solver"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

var (
	gaussian = oracle.Normal(0.8, 0.5)
	twoModes = oracle.Mix([]float64{0.3, 0.7}, oracle.Normal(-1.2, 0.15), oracle.Normal(0.6, 0.3))
	anInput  = dataset.Rows(0)
)

// exact is the denoiser of a law in each coordinate, on a process. It counts its rows if it is given a counter.
func exact(law oracle.Law, p process.Process, dim int, rows *int) denoise.Network {
	run := func(s float64, ys []float64, _ [][]float64) ([]float64, error) {
		alpha, sigma := p.Alpha(s), p.Sigma(s)
		denoised := make([]float64, len(ys))
		logs, means := make([]float64, len(law)), make([]float64, len(law))
		for i, y := range ys {
			for n, c := range law {
				spread := alpha*alpha*c.Cov[0][0] + sigma*sigma
				offset := y - alpha*c.Mean[0]
				logs[n] = math.Log(c.Weight/math.Sqrt(spread)) - offset*offset/spread/2
				means[n] = c.Mean[0] + alpha*c.Cov[0][0]*offset/spread
			}
			total := floats.LogSumExp(logs)
			for n := range law {
				denoised[i] += math.Exp(logs[n]-total) * means[n]
			}
		}
		if rows != nil {
			*rows += len(ys)
		}
		return denoised, nil
	}
	return denoise.Plain{Length: dim, Condition: func(x []float64) ([]float64, error) { return x, nil }, Run: run}
}

func solving(p process.Process, s solver.Solver) denoise.Solving {
	return denoise.Solving{Process: p, Head: process.Denoiser, Solvers: []solver.Solver{s.On(p)}}
}

// Package chain is an independent engine: it has other coordinates, tables and quadrature.
func TestEverySolverAgreesWithPackageChain(t *testing.T) {
	score := oracle.Task{Max: 1, Law: func(float64) oracle.Law { return twoModes }}.Score(dataset.Identity(1))
	methods := append(solver.All(), solver.Churning{Amount: 5, Min: 0.1, Max: 3, Noise: 1.1}.On(process.VE))
	schedule := process.Schedule{Spacing: process.LogSNR}
	for _, p := range []process.Process{process.VE, process.SubVP, process.Flow} {
		problem := must(chain.Problem{Score: score, Inputs: anInput}.On(p, schedule, 24))
		for _, s := range methods {
			problem.Solvers = append(problem.Solvers, s.On(p))
		}
		_, c, _ := p.FromOU(problem.Grid[0])
		for i, want := range must(chain.Exact(t.Context(), problem, chain.Quadrature{Resolution: 2})) {
			method := solving(p, methods[i])
			method.Schedule = schedule
			got := must(must(denoise.New(exact(twoModes, p, 1, nil), 1, method, 24)).Moments(t.Context(), anInput, 0))[0]
			mean, variance := c*want.Means()[0], c*c*want.Vars()[0]
			tolerance := 0.002 + 4*math.Hypot(got.Error, want.Paths[0].VarErr[0]/want.Vars()[0])
			if !(math.Abs(got.Var[0]/variance-1) < tolerance && math.Abs(got.Mean[0]-mean) < tolerance && got.Error < 0.004) {
				t.Errorf("%s on %s: got %+v, want %g and %g", want.Solver, p.Name, got, mean, variance)
			}
		}
	}
}

// On a Gaussian, each step of these loops multiplies the standard deviation by a number.
func TestAChainRunsFromPureNoiseToNoNoise(t *testing.T) {
	const steps, v = 6, 0.25
	flowRate := func(s float64) float64 { return (s - (1-s)*v) / ((1-s)*(1-s)*v + s*s) }
	veRate := func(sigma float64) float64 { return sigma / (v + sigma*sigma) }
	euler := func(rate func(float64) float64, s, next float64) float64 { return 1 + (next-s)*rate(s) }
	midpoint := func(rate func(float64) float64, s, next float64) float64 {
		return 1 + (next-s)*rate((s+next)/2)*euler(rate, s, (s+next)/2)
	}
	heun := func(rate func(float64) float64, s, next float64) float64 {
		if next == 0 { // as in EDM's Algorithm 1
			return euler(rate, s, next)
		}
		return 1 + (next-s)*(rate(s)+rate(next)*euler(rate, s, next))/2
	}
	karras := floats.Span(make([]float64, steps), math.Pow(80, 1.0/7), math.Pow(0.002, 1.0/7))
	for i := range karras {
		karras[i] = math.Pow(karras[i], 7)
	}
	uniform := floats.Span(make([]float64, steps+1), 1, 0)
	for _, c := range []struct {
		p      process.Process
		method solver.Solver
		ending denoise.Ending
		times  []float64
		rate   func(float64) float64
		factor func(rate func(float64) float64, s, next float64) float64
	}{
		{process.Flow, solver.Euler(process.Flow), denoise.AtZero, uniform, flowRate, euler},
		{process.Flow, solver.DDIM, denoise.AtZero, uniform, flowRate, euler},
		{process.Flow, solver.Midpoint(process.Flow), denoise.AtZero, uniform, flowRate, midpoint},
		{process.Flow, solver.Heun(process.Flow), denoise.AtZero, uniform, flowRate, heun},
		{process.VE, solver.Heun(process.VE), denoise.AtZero, append(karras, 0), veRate, heun},
		{process.VE, solver.Euler(process.VE), denoise.ByDenoising, append(karras, 0), veRate, euler},
	} {
		method := solving(c.p, c.method)
		method.Schedule.From, method.Ending = c.times[0], c.ending
		s := must(denoise.New(exact(gaussian, c.p, 1, nil), 1, method, steps))
		sd := c.times[0]
		for k := range steps {
			sd *= c.factor(c.rate, c.times[k], c.times[k+1])
		}
		got := must(s.Moments(t.Context(), anInput, 0))[0]
		if !(math.Abs(got.Var[0]/(sd*sd)-1) < 1e-4) || s.About().Steps != steps || s.About().Levels[0].Sigma != 0 {
			t.Errorf("%s on %s: got %g in %d steps, want %g", c.method.Name, c.p.Name, got.Var[0], s.About().Steps, sd*sd)
		}
	}
}

func TestEverySolverCanEndAtNoNoiseOnEveryProcess(t *testing.T) {
	for _, p := range append(process.All()[1:], process.ExponentialVE(0.01, 50)) {
		for _, s := range solver.All() {
			if p.Name == "VE-exp" && strings.HasPrefix(s.Name, "Euler") {
				continue // Euler's error in that time is large, and Euler-a steps below the least σ
			}
			method := solving(p, s)
			method.Ending, method.Schedule.Spacing = denoise.AtZero, process.LogSNR
			sampler, err := denoise.New(exact(gaussian, p, 1, nil), 1, method, 100)
			if err != nil {
				t.Errorf("%s on %s: %v", s.Name, p.Name, err)
				continue
			}
			// First-order steps on this grid are off by up to a fifth.
			mean, variance := stat.MeanVariance(must(sampler.Balanced(t.Context(), anInput, 233, 0))[0], nil)
			if !(math.Abs(mean-0.8) < 0.03 && math.Abs(variance/0.25-1) < 0.25) {
				t.Errorf("%s on %s ends at N(%g, %g)", s.Name, p.Name, mean, variance)
			}
		}
	}
}

func TestTheTableGivesTheNetworksOwnSamplesForLess(t *testing.T) {
	const samples = 4000
	var tabulated, direct int
	method := solving(process.VP, solver.DPMPP2MSDE)
	scalars := must(must(denoise.New(exact(twoModes, process.VP, 1, &tabulated), 1, method, 20)).Sample(t.Context(), anInput, samples, 3))
	// A vector of independent coordinates draws the same noise, and has no table.
	pairs := must(must(denoise.New(exact(twoModes, process.VP, 2, &direct), 1, method, 20)).Sample(t.Context(), anInput, samples/2, 3))
	if miss := floats.Distance(scalars[0], pairs[0], 1) / samples; !(miss < 1e-3) || 20*tabulated > direct {
		t.Errorf("the samples differ by %g, with %d rows of the network against %d", miss, tabulated, direct)
	}
}

func TestASampledErrorIsAStandardError(t *testing.T) {
	for _, dim := range []int{1, 2} {
		s := must(denoise.New(exact(twoModes, process.VP, dim, nil), 1, solving(process.VP, solver.DDPM), 6))
		var variances, stated []float64
		for _, m := range must(s.Moments(t.Context(), slices.Repeat(anInput, 48), 0)) {
			variances = append(variances, m.Var[0])
			stated = append(stated, m.Error)
		}
		mean, sd := stat.MeanStdDev(variances, nil)
		// The stated error is the largest of several, so it may be the larger.
		if ratio := stat.Mean(stated, nil) / (sd / mean); !(0.6 < ratio && ratio < 2.5) {
			t.Errorf("with %d coordinates the stated error is %g times the spread, which is %g", dim, ratio, sd/mean)
		}
	}
}

func TestARestartIsTheSamplerOnTheRestOfTheGrid(t *testing.T) {
	p := process.Flow
	for _, method := range []solver.Solver{solver.UniPC, solver.LMS(p), solver.DPMPP2MSDE} {
		whole := must(denoise.New(exact(twoModes, p, 1, nil), 1, solving(p, method), 10))
		from := whole.About().Levels[6]
		rest := solving(p, method)
		rest.Schedule.From = from.Time
		want := must(must(denoise.New(exact(twoModes, p, 1, nil), 1, rest, 6)).Restart(t.Context(), 6, anInput, dataset.Rows(0.5), 9, 1))
		if got := must(whole.Restart(t.Context(), 6, anInput, dataset.Rows(0.5), 9, 1)); !floats.EqualApprox(got[0], want[0], 1e-9) {
			t.Errorf("%s: got %g, want %g", method.Name, got, want)
		}
	}
}

func TestDivergenceAndInterruptionAreErrors(t *testing.T) {
	broken := exact(gaussian, process.VP, 1, nil).(denoise.Plain)
	broken.Run = func(_ float64, y []float64, _ [][]float64) ([]float64, error) {
		return slices.Repeat([]float64{math.NaN()}, len(y)), nil
	}
	for _, method := range []solver.Solver{solver.Heun(process.VP), solver.Churn(process.VP, 4)} {
		s := must(denoise.New(broken, 1, solving(process.VP, method), 8))
		if _, err := s.Moments(t.Context(), anInput, 0); !errors.Is(err, denoise.ErrDiverged) {
			t.Errorf("%s: got %v", method.Name, err)
		}
		ctx, cancel := context.WithCancel(t.Context())
		cancel()
		if _, err := s.Sample(ctx, anInput, 10, 0); !errors.Is(err, context.Canceled) {
			t.Errorf("%s: got %v", method.Name, err)
		}
	}
}
