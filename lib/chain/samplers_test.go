package chain_test

import (
	"encoding/csv"
	"fmt"
	"math"
	"os"
	"strconv"
	"strings"
	"testing"

	"github.com/gomlx/gomlx/pkg/core/graph"
	"gonum.org/v1/gonum/floats"

	"github.com/varpath/varpath/lib/chain"
	"github.com/varpath/varpath/lib/dataset"
	"github.com/varpath/varpath/lib/mechanism"
	"github.com/varpath/varpath/lib/oracle"
	"github.com/varpath/varpath/lib/ou"
	"github.com/varpath/varpath/lib/process"
	"github.com/varpath/varpath/lib/scorenet"
	"github.com/varpath/varpath/lib/solver"
)

// oneStep returns the solvers whose step is a function of y alone, and the same on every process.
func oneStep() []solver.Solver { return append(solver.Paper(), solver.DDPM, solver.DDIM, solver.DPM2) }

// samplersOn returns the others.
func samplersOn(p process.Process) (samplers []solver.Solver) {
	for _, s := range solver.All()[len(oneStep()):] {
		samplers = append(samplers, s.On(p))
	}
	return samplers
}

func oracleOf(law oracle.Law) ou.Score {
	return oracle.Task{Max: 1, Law: func(float64) oracle.Law { return law }}.Score(dataset.Identity(1))
}

func fieldOf(law oracle.Law) solver.Field {
	return func(t, y float64) float64 {
		logs, pulls := make([]float64, len(law)), make([]float64, len(law))
		for j, c := range law {
			m, v := ou.Moments(t, c.Mean[0], c.Cov[0][0])
			logs[j], pulls[j] = math.Log(c.Weight/math.Sqrt(v))-(y-m)*(y-m)/v/2, (m-y)/v
		}
		total, score := floats.LogSumExp(logs), 0.0
		for j := range logs {
			score += math.Exp(logs[j]-total) * pulls[j]
		}
		return score
	}
}

// superposed returns a chain's exact end from the plain loop, if the score is linear or nothing is random.
// The end is then linear in the normal draws, and its variance is the sum of the squares of their weights.
func superposed(s solver.Field, method solver.Solver, grid ou.Grid, start chain.Normal) (end chain.Normal) {
	draws := 0
	with := func(unit int) float64 {
		draws = 0
		return must(chain.Algorithm1(s, method, grid, func() (z float64) {
			if draws++; draws == unit {
				z = 1
			}
			if draws == 1 {
				return start.Mean + math.Sqrt(start.Var)*z
			}
			return z
		}))[0]
	}
	end.Mean = with(0)
	for unit := 1; unit <= draws; unit++ {
		end.Var += math.Pow(with(unit)-end.Mean, 2)
	}
	return end
}

// The table holds what k-diffusion (commit 4601bf0) returns on an exact denoiser.
func TestPeerSamplers(t *testing.T) {
	file := must(os.Open("testdata/peer_samplers.csv"))
	defer func() { _ = file.Close() }()
	rows := must(csv.NewReader(file).ReadAll())[1:]
	if len(rows) == 0 {
		t.Fatal("there are no rows")
	}
	number := func(text string) float64 { return must(strconv.ParseFloat(text, 64)) }
	for _, row := range rows {
		var law oracle.Law
		for component := range strings.FieldsSeq(row[1]) {
			parts := strings.Split(component, ":")
			law = append(law, oracle.Mix([]float64{number(parts[0])}, oracle.Normal(number(parts[1]), number(parts[2])))...)
		}
		method, err := solver.Named(row[0])
		if amount, churns := strings.CutPrefix(row[0], "heun_churn"); churns {
			method = solver.Churn(process.VE, number(amount))
		} else if err != nil {
			t.Fatal(err)
		}
		method.Last = nil // on a grid that stops above σ = 0, k-diffusion keeps the full order
		grid := must(process.VE.Grid(process.Schedule{To: number(row[3]), From: number(row[4]), Rho: number(row[5])}, int(number(row[2]))))
		first, last := math.Hypot(1, number(row[4])), math.Hypot(1, number(row[3]))
		start := chain.Normal{Mean: number(row[6]) / first, Var: number(row[7]) / first / first}
		ends := []chain.Normal{superposed(fieldOf(law), method, grid, start)}
		if start.Var > 0 {
			p := chain.Problem{Score: oracleOf(law), Solvers: []solver.Solver{method}, Grid: grid, Inputs: dataset.Rows(0),
				Start: []chain.Normal{start}}
			result := must(chain.Exact(t.Context(), p, chain.Quadrature{Resolution: 4}))[0]
			if ends = append(ends, chain.Normal{Mean: result.Means()[0], Var: result.Vars()[0]}); len(law) > 1 {
				ends = ends[1:]
			}
		}
		for _, end := range ends {
			if !(math.Abs(end.Mean*last-number(row[8])) < 1e-6 && math.Abs(end.Var*last*last-number(row[9])) < 1e-6) {
				t.Errorf("%v: got %.10g and %.10g", row, end.Mean*last, end.Var*last*last)
			}
		}
	}
}

// The end moves by 2^order less at each halving of the steps. A Gaussian flatters some ODE solvers, so they get a mixture.
func TestTheSamplersHaveTheirOrders(t *testing.T) {
	for _, p := range process.All() {
		from, _, _ := p.FromOU(1.5)
		to, _, _ := p.FromOU(0.3)
		full := solver.UniPC
		full.Last, full.Order = nil, 3
		for _, method := range append(samplersOn(p), full) {
			law, steps, starts := oracle.Normal(0.8, 0.5), 12, []chain.Normal{{Mean: 0.8 * ou.Decay(1.5), Var: 1 - 0.75*math.Exp(-1.5)}}
			if method.Noise == nil && method.Raise == nil {
				law = oracle.Mix([]float64{0.3, 0.7}, oracle.Normal(-1, 0.5), oracle.Normal(1, 0.7))
				steps, starts = 40, []chain.Normal{{Mean: -2}, {Mean: 1.5}}
			}
			if method.Noise != nil && method.Last != nil {
				steps = 30 // the last step's error hides the order on shorter grids
			}
			var ends [3][]float64
			for n := range ends {
				for _, start := range starts {
					end := superposed(fieldOf(law), method, must(p.Grid(process.Schedule{From: from, To: to}, steps<<n)), start)
					ends[n] = append(ends[n], end.Mean, end.Var)
				}
			}
			change := func(n int) float64 { return floats.Distance(ends[n], ends[n+1], 2) }
			if order := math.Log2(change(0) / change(1)); !(math.Abs(order-float64(method.Order)) < 0.3) {
				t.Errorf("%s on %s has the order %.2f, declared as %d", method.Name, p.Name, order, method.Order)
			}
		}
	}
}

// On a Gaussian, EDM's Algorithm 2 multiplies the distance from the mean by a number at each step.
func TestChurnHasItsRangeAndItsNoiseFactor(t *testing.T) {
	const v, steps = 0.36, 12
	churn := solver.Churning{Amount: 3, Min: 0.1, Max: 9, Noise: 1.2}
	p := must(chain.Problem{Score: oracleOf(oracle.Normal(0, 0.6)), Solvers: []solver.Solver{churn.On(process.VE)},
		Inputs: dataset.Rows(0)}.On(process.VE, process.Schedule{}, steps))
	rate := func(sigma float64) float64 { return sigma / (v + sigma*sigma) }
	want := 80.0 * 80
	for k := steps; k >= 1; k-- {
		sigma, next := math.Sqrt(math.Expm1(p.Grid[k])), math.Sqrt(math.Expm1(p.Grid[k-1]))
		raised := sigma
		if sigma >= churn.Min && sigma <= churn.Max {
			raised *= 1 + churn.Amount/steps
		}
		want += churn.Noise * churn.Noise * (raised*raised - sigma*sigma)
		h := next - raised
		want *= math.Pow(1+h*(rate(raised)+rate(next)*(1+h*rate(raised)))/2, 2)
	}
	want /= math.Exp(p.Grid[0])
	byNodes := must(chain.Exact(t.Context(), p, chain.Quadrature{}))[0].Vars()[0]
	byLoop := superposed(fieldOf(oracle.Normal(0, 0.6)), p.Solvers[0], p.Grid, p.Start[0]).Var
	if !(math.Abs(byNodes/want-1) < 1e-6 && math.Abs(byLoop/want-1) < 1e-9) {
		t.Errorf("quadrature gives %g and the plain loop %g, want %g", byNodes, byLoop, want)
	}
}

func TestEveryProcessReturnsAMixture(t *testing.T) {
	law := oracle.Mix([]float64{0.3, 0.7}, oracle.Normal(-1.4, 0.3), oracle.Normal(0.6, 0.5))
	for _, on := range process.All() {
		p := must(chain.Problem{Score: oracleOf(law), Solvers: []solver.Solver{solver.Heun(on), solver.LMS(on), solver.UniPC},
			Inputs: dataset.Rows(0)}.On(on, process.Schedule{Spacing: process.LogSNR}, 300))
		for _, result := range must(chain.Exact(t.Context(), p, chain.Quadrature{Final: true})) {
			distance := 0.0
			for y := -3.0; y < 3; y += 0.05 {
				distance = max(distance, math.Abs(result.Final[0].CDF(y)-law.Diffuse(p.Grid[0]).CDF(y)))
			}
			if !(distance < 0.003 && math.Abs(result.Vars()[0]/law.Diffuse(p.Grid[0]).Cov()[0][0]-1) < 0.001+math.Abs(p.Start[0].Var-1)) {
				t.Errorf("%s on %s ends %g from the law", result.Solver, on.Name, distance)
			}
		}
	}
}

func TestHeunOnOUIsThePapersODE(t *testing.T) {
	p := chain.Problem{Score: oracle.Bimodal.Score(dataset.Identity(1)), Solvers: []solver.Solver{solver.PFODE, solver.Heun(process.OU)},
		Inputs: dataset.Rows(0.4)}
	p = must(p.On(process.OU, process.Schedule{}, 50))
	results := must(chain.Exact(t.Context(), p, chain.Quadrature{}))
	if !floats.EqualApprox(results[0].Paths[0].Var, results[1].Paths[0].Var, 1e-7) || !(math.Abs(p.Start[0].Var-1) < 1e-12) ||
		!floats.EqualApprox(p.Grid, must(ou.Schedule{Spacing: ou.Uniform}.Grid(50)), 1e-12) {
		t.Errorf("the variances are %v and %v, from %v", results[0].Vars(), results[1].Vars(), p.Start)
	}
}

// corrected asks for the score a second time, at a point that depends on the past.
var corrected = solver.Solver{Name: "corrected", Memory: 1,
	Multistep: func(s solver.Field, t, next, y float64, past []solver.Point) float64 {
		now := s(t, y)
		guess := solver.DPMPP2M.Multistep(func(float64, float64) float64 { return now }, t, next, y, past)
		return y + (t-next)*(y+now+guess+s(next, guess))/4
	}}

func TestAPlantedLineDecomposesUnderEverySampler(t *testing.T) {
	law := oracle.Normal(0.5, 0.6)
	planted := oracleOf(law).Plus(func(_, y *graph.Node) *graph.Node { return graph.DivScalar(graph.AddScalar(y, 1), 20) })
	for _, on := range []process.Process{process.VE, process.VP, process.Flow} {
		p := must(chain.Problem{Score: planted, Solvers: append(samplersOn(on), corrected), Inputs: dataset.Rows(0)}.
			On(on, process.Schedule{}, 24))
		learned := must(chain.Exact(t.Context(), p, chain.Quadrature{}))
		ideal := must(chain.Exact(t.Context(), p.With(oracleOf(law)), chain.Quadrature{}))
		for s, method := range p.Solvers {
			want := superposed(func(t, y float64) float64 { return fieldOf(law)(t, y) + (y+1)/20 }, method, p.Grid, p.Start[0]).Var -
				superposed(fieldOf(law), method, p.Grid, p.Start[0]).Var
			c := must(mechanism.Decompose(learned[s].Paths[0], ideal[s].Paths[0])).Contribution
			noisyPast := method.Multistep != nil && method.Noise != nil
			if sum := c.Transport[0] + c.Injection[0] + c.Remainder[0]; !(math.Abs(sum-want) < 1e-8 &&
				floats.Norm(c.Residual, math.Inf(1)) < 1e-8) ||
				(math.Abs(c.Remainder[0]) > 1e-9) != noisyPast || (math.Abs(c.Injection[0]) > 1e-9) != (method.Raise != nil) ||
				learned[s].Sampled != noisyPast || noisyPast && learned[s].Paths[0].VarErr[0] != 0 {
				t.Errorf("%s on %s: %g + %g + %g, and the residual %g, for a gap of %g", method.Name, on.Name,
					c.Transport[0], c.Injection[0], c.Remainder[0], c.Residual[0], want)
			}
		}
	}
}

func TestTheEnginesAgreeOnEverySampler(t *testing.T) {
	law := oracle.Mix([]float64{0.4, 0.6}, oracle.Normal(-1, 0.3), oracle.Normal(0.7, 0.4))
	score := oracleOf(law)
	// With a scalar condition, Sample shares its tables.
	condition := must(score.Condition([]float64{0}))
	shared := ou.Score{Dim: 1, Condition: func(x []float64) ([]float64, error) { return x, nil }, Graph: func(q ou.Query) *graph.Node {
		q.X = graph.Add(graph.ZerosLike(q.X), graph.Const(q.X.Graph(), [][]float64{condition}))
		return score.Graph(q)
	}}
	p := must(chain.Problem{Score: shared, Solvers: append(samplersOn(process.VP), corrected), Inputs: dataset.Rows(0)}.
		On(process.VP, process.Schedule{Spacing: process.LogSNR}, 20))
	exact := must(chain.Exact(t.Context(), p, chain.Quadrature{Laws: true}))
	fast := must(chain.Sample(t.Context(), p, chain.Sampling{Samples: 20_000, Trajectories: true}))
	direct := must(chain.MonteCarlo(t.Context(), p, chain.Sampling{Samples: 20_000, Direct: true}))
	for s, method := range p.Solvers {
		path, sampled := exact[s].Paths[0], direct[s].Paths[0]
		if !(math.Abs(fast[s].Vars()[0]/sampled.Var[0]-1) < 2e-3 &&
			math.Abs(path.Var[0]-sampled.Var[0]) < 4*math.Hypot(sampled.VarErr[0], path.VarErr[0])) ||
			len(exact[s].Laws[0]) != 21 || len(fast[s].Trajectories[0]) != 21 || exact[s].Sampled && path.VarErr[0] == 0 ||
			!(floats.Norm(varResidual(path), math.Inf(1)) < 1e-8) {
			t.Errorf("%s: %g by quadrature, %g by the table and %g directly", method.Name, path.Var[0], fast[s].Vars()[0], sampled.Var[0])
		}
	}
	if _, err := chain.Diagnose(t.Context(), p, chain.Sampling{}); err != nil {
		t.Error(err)
	}
}

func TestAVectorsPastIsAllTransportOnAGaussian(t *testing.T) {
	law := oracle.MultiNormal([]float64{1, 0}, [][]float64{{1, 0.4}, {0.4, 0.5}})
	p := chain.Problem{Score: oracle.Task{Max: 1, Law: func(float64) oracle.Law { return law }}.Score(dataset.Identity(2)),
		Solvers: []solver.Solver{solver.UniPC}, Grid: must(ou.Schedule{}.Grid(16)), Inputs: dataset.Rows(0)}
	for k, remainder := range must(chain.MonteCarlo(t.Context(), p, chain.Sampling{Samples: 50}))[0].MatrixPaths[0].Remainder[1:] {
		if !(floats.Norm(append(remainder[0], remainder[1]...), 1) < 1e-9) {
			t.Errorf("step %d has the remainder %v", k+1, remainder)
		}
	}
}

func TestASamplerThatCannotRunIsNamed(t *testing.T) {
	short := process.VE
	short.End = 80
	for cause, method := range map[string]solver.Solver{
		"does not reach": solver.Heun(short), "must not lower": solver.Churn(process.VE, -1),
		"needs a Memory": {Multistep: solver.DPMPP2M.Multistep},
		"weighted sum": {Memory: 1, Multistep: func(_ solver.Field, _, _, y float64, past []solver.Point) float64 {
			for _, point := range past {
				y += math.Tanh(point.Score)
			}
			return y
		}},
	} {
		if _, err := method.Tableaux(must(ou.Schedule{}.Grid(8))); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("got %v, want an error with %q", err, cause)
		}
	}
}

func BenchmarkMultistep(b *testing.B) {
	data := must(oracle.Sine.Draw(oracle.Sizes{Train: 2000}, 1))
	score := must(scorenet.Train(b.Context(), data, scorenet.Calibrated().WithSteps(500))).Score()
	for _, method := range []solver.Solver{solver.DDIM, solver.DPMPP2M, solver.UniPC, solver.LMS(process.VE)} {
		p := must(chain.Problem{Score: score, Solvers: []solver.Solver{method}, Inputs: oracle.Sine.Inputs(256)}.On(process.VE,
			process.Schedule{}, 64))
		for i, run := range []func() ([]chain.Result, error){
			func() ([]chain.Result, error) { return chain.Sample(b.Context(), p, chain.Sampling{Samples: 200}) },
			func() ([]chain.Result, error) { return chain.Exact(b.Context(), p, chain.Quadrature{}) },
		} {
			must(run()) // compiles
			b.Run(fmt.Sprint([]string{"Sample", "Exact"}[i], "/", method.Name), func(b *testing.B) {
				for b.Loop() {
					must(run())
				}
			})
		}
	}
}
