package walk

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/varpath/varpath/internal/device"
	"github.com/varpath/varpath/internal/expect"
	"github.com/varpath/varpath/internal/scoretable"
	"github.com/varpath/varpath/lib/dataset"
	"github.com/varpath/varpath/lib/oracle"
	"github.com/varpath/varpath/lib/ou"
	"github.com/varpath/varpath/lib/progress"
	"github.com/varpath/varpath/lib/solver"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// planOf runs solvers for 24 steps on the true score of Curve-Hetero, which is a line in y.
func planOf(inputs [][]float64, solvers ...solver.Solver) *Plan {
	p := must(NewPlan(oracle.Curve.Score(dataset.Identity(1)), inputs, solvers, must(ou.Schedule{}.Grid(24))))
	p.Start = func(int) (mean, sd float64) { return 0, 1 }
	return p
}

// closedForm carries N(mean, variance) from t_from to t_0 on that score.
func closedForm(method solver.Solver, grid ou.Grid, x float64, from int, mean, variance float64) (float64, float64) {
	score := oracle.Curve.Law(x).Field()
	for k := from; k >= 1; k-- {
		offset := method.Step(score, grid[k], grid[k-1], 0)
		slope := method.Step(score, grid[k], grid[k-1], 1) - offset
		mean = offset + slope*mean
		variance *= slope * slope
		if method.Noise != nil {
			variance += method.Noise(grid[k], grid[k-1])
		}
	}
	return mean, variance
}

func TestEveryEngineEndsAtTheClosedForm(t *testing.T) {
	const x, target, samples = 2.0, 0.7, 20_000
	solvers := []solver.Solver{solver.EM, solver.PFODE}
	p := planOf(dataset.Rows(x), solvers...)
	integrated := must(p.Integrate(t.Context(), Quadrature{Resolution: 1}))
	sampled := must(p.Sample(t.Context(), Sampling{Samples: samples, Seed: 1}))
	restarted := must(p.Restart(t.Context(), []float64{target}))
	for s, method := range solvers {
		mean, variance := closedForm(method, p.Grid, x, p.Grid.Steps(), 0, 1)
		expect.Near(t, method.Name+"'s mean by quadrature", integrated[s].Paths[0].Mean[0], mean, 1e-8)
		expect.Near(t, method.Name+"'s variance by quadrature", integrated[s].Paths[0].Var[0], variance, 1e-8)
		expect.Near(t, method.Name+"'s sampled variance",
			stat.Variance(sampled[s].Samples[0], nil), variance, 4*variance*math.Sqrt(2.0/samples))
		for k, time := range p.Grid {
			mean, variance = closedForm(method, p.Grid, x, k, ou.Decay(time)*target, ou.NoiseVar(time))
			expect.Near(t, method.Name+"'s mean after a restart", restarted[s].Restarts[0].Mean[k], mean, 1e-5)
			expect.Near(t, method.Name+"'s variance after a restart", restarted[s].Restarts[0].Var[k], variance, 1e-5)
		}
	}
}

// script is a method that computes nothing. Input i is resolved from the level i%3 on, and it notes where each one ends.
type script struct {
	block block
	fail  error
	ended func(input, level int)
}

func (s script) move(context.Context, int, []*track) error   { return s.fail }
func (s script) inject(context.Context, int, []*track) error { return nil }
func (s script) missed() []bool                              { return s.unresolved() }

func (s script) unresolved() (marks []bool) {
	for _, input := range s.block.inputs {
		marks = append(marks, s.block.level < input%3)
	}
	return marks
}

func (s script) record(_ context.Context, k int, _ []*track) error {
	for i, input := range s.block.inputs {
		if k == 0 && !s.unresolved()[i] {
			s.ended(input, s.block.level)
		}
	}
	return nil
}

func TestAnInputIsWalkedAgainUntilItIsResolved(t *testing.T) {
	var mutex sync.Mutex
	levels, events := make([][]int, 50), []progress.Event{}
	ended := func(input, level int) {
		mutex.Lock()
		defer mutex.Unlock()
		levels[input] = append(levels[input], level)
	}
	ctx := progress.With(t.Context(), func(e progress.Event) { events = append(events, e) })
	p := planOf(oracle.Curve.Inputs(len(levels)), solver.EM)
	must(0, p.walk(ctx, "script", maxBlockPoints/7, scoretable.Lattice{}, func(_ *device.Device, b block) (method, []*track) {
		return script{block: b, ended: ended}, nil
	}))
	for input, found := range levels {
		if !slices.Equal(found, []int{input % 3}) {
			t.Errorf("input %d ended at the levels %v", input, found)
		}
	}
	last := events[len(events)-1]
	if !slices.IsSortedFunc(events, func(a, b progress.Event) int { return a.Done - b.Done }) || last.Done != last.Total {
		t.Errorf("progress goes backwards or stops short: %v", events)
	}
}

func TestAFailureOrAnInterruptEndsTheWalk(t *testing.T) {
	failure := errors.New("planted")
	stopped, stop := context.WithCancel(t.Context())
	stop()
	for want, ctx := range map[error]context.Context{failure: t.Context(), context.Canceled: stopped} {
		p := planOf(oracle.Curve.Inputs(5), solver.EM)
		err := p.walk(ctx, "script", 1, scoretable.Lattice{}, func(_ *device.Device, b block) (method, []*track) {
			return script{block: b, fail: failure}, nil
		})
		if !errors.Is(err, want) {
			t.Errorf("got %v, want %v", err, want)
		}
	}
}

func TestBlurIsAMixtureOfGaussians(t *testing.T) {
	const sd = 0.3
	centres, weights := []float64{-0.93, 0.11, 1.27}, []float64{0.2, 0.5, 0.3}
	for _, spacing := range []float64{0.2, sd / wideNoise, 0.07, 0.004} {
		origin, density := blur(centres, weights, sd, spacing)
		total := floats.Sum(density) * spacing
		for j, got := range density {
			want := 0.0
			for i, centre := range centres {
				want += weights[i] * distuv.Normal{Mu: centre, Sigma: sd}.Prob(origin+spacing*float64(j))
			}
			expect.Near(t, "the density", got/total, want, 1e-9)
		}
	}
}

func TestGapsAreFilledAndTheMomentsKept(t *testing.T) {
	c := rule(1).normal(0, 1)
	for i, z := range c.start {
		c.y[i] = math.Tanh(20*z) + z/10 // two modes
	}
	before := len(c.y)
	mean, variance := c.moments()
	rule(1).fillGaps(&c, math.Sqrt(variance))
	newMean, newVariance := c.moments()
	expect.Near(t, "the mean", newMean, mean, 1e-12)
	expect.Near(t, "the variance", newVariance, variance, 1e-12)
	if len(c.y) <= before || !slices.IsSorted(c.y) {
		t.Errorf("%d nodes became %d; in order: %t", before, len(c.y), slices.IsSorted(c.y))
	}
}

func TestDecorrelatedDrawsAreStandardAndUncorrelated(t *testing.T) {
	random, z, y := rand.New(rand.NewPCG(1, 2)), make([]float64, 100), make([]float64, 100)
	for i := range z {
		z[i] = random.NormFloat64()
		y[i] = z[i] + random.Float64()
	}
	decorrelate(z, y, y)
	expect.Near(t, "the sum", floats.Sum(z), 0, 1e-12)
	expect.Near(t, "the variance", stat.Variance(z, nil), 1, 1e-12)
	expect.Near(t, "the covariance", stat.Covariance(z, y, nil), 0, 1e-12)
}
