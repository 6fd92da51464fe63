package chain_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/gomlx/gomlx/pkg/core/graph"
	"gonum.org/v1/gonum/stat"

	"github.com/varpath/varpath/internal/backend"
	"github.com/varpath/varpath/internal/expect"
	"github.com/varpath/varpath/lib/chain"
	"github.com/varpath/varpath/lib/dataset"
	"github.com/varpath/varpath/lib/mechanism"
	"github.com/varpath/varpath/lib/oracle"
	"github.com/varpath/varpath/lib/ou"
	"github.com/varpath/varpath/lib/scorenet"
	"github.com/varpath/varpath/lib/solver"
)

// trained is a small network with dropout, on Cubic-Step-Hetero. Its score is kinked and visibly wrong.
var trained = sync.OnceValue(func() chain.Problem {
	recipe := scorenet.Standard().WithSteps(600)
	recipe.Width, recipe.Depth, recipe.Batch, recipe.LearningRate = 32, 2, 64, 1e-2
	data := must(oracle.CubicStep.Draw(oracle.Sizes{Train: 5_000, Validation: 1, Test: 1}, 1))
	return chain.Problem{Score: must(scorenet.Train(context.Background(), data, recipe)).Score(), Solvers: solver.Paper(),
		Grid: must(ou.Schedule{}.Grid(24)), Inputs: oracle.CubicStep.Inputs(12)}
})

func TestASampleDependsOnItsIndicesAlone(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(3))
	for _, direct := range []bool{false, true} {
		p := trained()
		runtime.GOMAXPROCS(3)
		all := must(chain.Sample(t.Context(), p, chain.Sampling{Samples: 300, Seed: 5, Direct: direct}))
		runtime.GOMAXPROCS(1)
		p.Inputs, p.Solvers = p.Inputs[7:9], p.Solvers[1:]
		for s, part := range must(chain.Sample(t.Context(), p, chain.Sampling{Samples: 17, Seed: 5, Direct: direct, FirstInput: 7})) {
			for i, samples := range part.Samples {
				if !slices.Equal(samples, all[s+1].Samples[7+i][:17]) {
					t.Errorf("direct %t, %s, input %d: the samples changed with the chunking", direct, part.Solver, 7+i)
				}
			}
		}
	}
}

func TestTheTableMatchesDirectSampling(t *testing.T) {
	fast := must(chain.Sample(t.Context(), trained(), chain.Sampling{Samples: 200, Seed: 1}))
	for s, direct := range must(chain.Sample(t.Context(), trained(), chain.Sampling{Samples: 200, Seed: 1, Direct: true})) {
		for i, v := range direct.Vars() {
			expect.Near(t, direct.Solver+"'s mean", fast[s].Means()[i], direct.Means()[i], 0.005*math.Sqrt(v))
			expect.Near(t, direct.Solver+"'s variance", fast[s].Vars()[i], v, 0.01*v)
		}
	}
}

func TestExactMatchesAMillionDirectSamples(t *testing.T) {
	if !backend.Describe().IsXLA || testing.Short() {
		t.Skip("too slow for a short run or the pure Go backend")
	}
	p := trained()
	p.Inputs = dataset.Rows(1.5)
	sampled := must(chain.MonteCarlo(t.Context(), p, chain.Sampling{Samples: 1_000_000, Seed: 1, Direct: true}))
	for s, result := range must(chain.Exact(t.Context(), p, chain.Quadrature{})) {
		exact, estimate := result.Paths[0], sampled[s].Paths[0]
		for k, residual := range varResidual(exact) {
			expect.Near(t, result.Solver+"'s mean", exact.Mean[k], estimate.Mean[k], 4*estimate.MeanErr[k])
			expect.Near(t, result.Solver+"'s variance", exact.Var[k], estimate.Var[k], 4*estimate.VarErr[k])
			expect.Near(t, result.Solver+"'s residual", residual, 0, 1e-5*exact.Var[k])
			expect.Near(t, result.Solver+"'s mean recursion", must(exact.PredictedMean())[k], exact.Mean[k], 1e-6)
			expect.Near(t, result.Solver+"'s Var(s)", exact.ScoreVar[k], estimate.ScoreVar[k], 0.02*exact.ScoreVar[k])
			expect.Near(t, result.Solver+"'s Cov(Y, s)", exact.ScoreCov[k], estimate.ScoreCov[k], 0.02*math.Abs(exact.ScoreCov[k]))
		}
	}
}

func TestSampledOracleBiasIsTheExactBiasPlusTheFloor(t *testing.T) {
	const repetitions, samples = 5, 200
	p := chain.Problem{Score: oracle.Sine.Score(unit), Solvers: solver.Paper(), Grid: must(ou.StepRule{}.Grid(ou.Schedule{})),
		Inputs: oracle.Sine.Inputs(40)}
	exact := must(chain.Exact(t.Context(), p, chain.Quadrature{}))
	truth := oracle.Sine.Vars(p.Inputs)
	p.Inputs = slices.Repeat(p.Inputs, 25)
	for s, result := range must(chain.Sample(t.Context(), p, chain.Sampling{Samples: repetitions * samples, Seed: 1})) {
		// excess is each input's squared error beyond the exact one.
		excess, exactVars := make([]float64, len(p.Inputs)), exact[s].Vars()
		for i, draws := range result.Samples {
			v := 0.0
			for lot := range slices.Chunk(draws, samples) {
				v += stat.Variance(lot, nil) / repetitions
			}
			sampledBias, exactBias := v-truth[i%40], exactVars[i%40]-truth[i%40]
			excess[i] = sampledBias*sampledBias - exactBias*exactBias
		}
		mean, sd := stat.MeanStdDev(excess, nil)
		expect.Near(t, result.Solver+"'s excess", mean, must(mechanism.MonteCarloFloor(exactVars, repetitions, samples)),
			4*sd/math.Sqrt(float64(len(excess))))
	}
}

func TestNoiseIsCommonOrIndependent(t *testing.T) {
	p, settings := problemOn(oracle.Normal(0, 1), 16, solver.EM), chain.Sampling{Samples: 2_000, Seed: 1, Trajectories: true}
	first := must(chain.Sample(t.Context(), p, settings))[0]
	correlation := func(other chain.Sampling) float64 {
		return stat.Correlation(first.Samples[0], must(chain.Sample(t.Context(), wavy(p, 0.05, 1), other))[0].Samples[0], nil)
	}
	expect.Near(t, "the correlation with common noise", correlation(settings), 1, 0.01)
	expect.Near(t, "the correlation with independent noise", correlation(settings.Independent()), 0, 4/math.Sqrt(2_000))
	if path := first.Trajectories[0]; len(path) != 17 || !slices.Equal(path[0], first.Samples[0]) {
		t.Error("the trajectories do not end in the samples")
	}
}

func TestBadProblemsNameTheSetting(t *testing.T) {
	good := problemOn(oracle.Normal(0, 1), 16, solver.EM)
	exploding := good.Score.Plus(func(_, y *graph.Node) *graph.Node { return graph.Mul(y, graph.Square(y)) })
	for want, change := range map[string]func(*chain.Problem, *chain.Sampling){
		"Samples = 0":        func(_ *chain.Problem, s *chain.Sampling) { s.Samples = 0 },
		"grid must increase": func(p *chain.Problem, _ *chain.Sampling) { p.Grid = ou.Grid{1, 3, 2} },
		"0 Solvers":          func(p *chain.Problem, _ *chain.Sampling) { p.Solvers = nil },
		"input 0":            func(p *chain.Problem, _ *chain.Sampling) { p.Inputs = dataset.Rows(math.NaN()) },
		"run fewer inputs":   func(p *chain.Problem, s *chain.Sampling) { p.Inputs, s.Samples = slices.Repeat(p.Inputs, 1000), 1e6 },
		"chain diverged at":  func(p *chain.Problem, _ *chain.Sampling) { p.Score = exploding },
		"EM chain diverged":  func(p *chain.Problem, s *chain.Sampling) { p.Score, s.Direct = exploding, true },
		"a mistake in a cell": func(p *chain.Problem, _ *chain.Sampling) {
			p.Score.Graph = func(ou.Query) *graph.Node { panic("a mistake in a cell") }
		},
	} {
		p, settings := good, chain.Sampling{Samples: 50}
		change(&p, &settings)
		if _, err := chain.Sample(t.Context(), p, settings); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := chain.Sample(ctx, good, chain.Sampling{Samples: 50}); !errors.Is(err, context.Canceled) {
		t.Errorf("a cancelled context gave %v", err)
	}
}

// inX is −y plus a function of a scalar input, so that its inputs lie on the lattice.
func inX(pull func(x *graph.Node) *graph.Node, inputs ...float64) chain.Problem {
	score := ou.Score{Dim: 1, Condition: func(x []float64) ([]float64, error) { return x, nil },
		Graph: func(q ou.Query) *graph.Node { return graph.Sub(pull(q.PerRow(q.X)), q.Y) }}
	return chain.Problem{Score: score, Solvers: solver.Paper(), Grid: must(ou.Schedule{}.Grid(32)), Inputs: dataset.Rows(inputs...)}
}

func TestSharedTablesFollowAScoreThatIsRoughInX(t *testing.T) {
	inputs := make([]float64, 300)
	for i := range inputs {
		inputs[i] = 0.1 * float64(i*7%300) / 300 // dense, and in no order
	}
	for name, pull := range map[string]func(x *graph.Node) *graph.Node{
		"a jump": func(x *graph.Node) *graph.Node { return graph.MulScalar(graph.Sign(graph.AddScalar(x, -0.0501)), 0.2) },
		"a bump between nodes": func(x *graph.Node) *graph.Node {
			return graph.MulScalar(graph.Exp(graph.Neg(graph.Square(graph.DivScalar(graph.AddScalar(x, -0.039), 0.0005)))), 0.2)
		},
		"a wave in step with the nodes": func(x *graph.Node) *graph.Node {
			return graph.MulScalar(graph.Sin(graph.MulScalar(x, 2*math.Pi/0.015432)), 0.2)
		},
		"no value at a node": func(x *graph.Node) *graph.Node { return graph.MulScalar(graph.Log(x), 0.01) },
	} {
		p := inX(pull, inputs[1:]...)
		fast := must(chain.Sample(t.Context(), p, chain.Sampling{Samples: 20, Seed: 1}))
		for s, direct := range must(chain.Sample(t.Context(), p, chain.Sampling{Samples: 20, Seed: 1, Direct: true})) {
			for i, mean := range direct.Means() {
				expect.Near(t, fmt.Sprintf("%s, %s, x = %.4f", name, direct.Solver, p.Inputs[i][0]), fast[s].Means()[i], mean, 0.005)
			}
		}
	}
}

func TestFarSamplesMatchDirectSampling(t *testing.T) {
	// PF-ODE drifts by x/2 for each unit of time, into the widest roots.
	p := inX(func(x *graph.Node) *graph.Node { return x }, -20, -1, 0.9, 3)
	fast := must(chain.Sample(t.Context(), p, chain.Sampling{Samples: 50, Seed: 1}))
	for s, direct := range must(chain.Sample(t.Context(), p, chain.Sampling{Samples: 50, Seed: 1, Direct: true})) {
		for i, samples := range direct.Samples {
			for j, y := range samples {
				expect.Near(t, direct.Solver+"'s sample", fast[s].Samples[i][j], y, 1e-9)
			}
		}
	}
}
