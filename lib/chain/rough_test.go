package chain_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/gomlx/gomlx/pkg/core/graph"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/varpath/varpath/internal/expect"
	"github.com/varpath/varpath/lib/chain"
	"github.com/varpath/varpath/lib/dataset"
	"github.com/varpath/varpath/lib/oracle"
	"github.com/varpath/varpath/lib/ou"
	"github.com/varpath/varpath/lib/solver"
)

// rough is s = −y + amp·sin(freq·y) + height·exp(−((y − centre)/width)²/2). Its numbers are
// the score's input, so that one compiled graph serves every case.
type rough struct{ amp, freq, height, centre, width float64 }

func (r rough) problem(inputs int) chain.Problem {
	score := ou.Score{Dim: 1,
		Condition: func([]float64) ([]float64, error) { return []float64{r.amp, r.freq, r.height, r.centre, r.width}, nil },
		Graph: func(q ou.Query) *graph.Node {
			n := graph.Split(q.PerRow(q.X), 1, 5)
			wave := graph.Mul(n[0], graph.Sin(graph.Mul(n[1], q.Y)))
			bump := graph.Mul(n[2], graph.Exp(graph.MulScalar(graph.Square(graph.Div(graph.Sub(q.Y, n[3]), n[4])), -0.5)))
			return graph.Sub(graph.Add(wave, bump), q.Y)
		}}
	return chain.Problem{Score: score, Solvers: []solver.Solver{solver.EM, solver.PFODE},
		Grid: must(ou.Schedule{}.Grid(64)), Inputs: oracle.Sine.Inputs(inputs)}
}

// check holds the default Sample and Exact to direct sampling, and says whether Exact refused.
func (r rough) check(t *testing.T) (refused bool) {
	p, noise := r.problem(1), chain.Sampling{Samples: 30_000, Seed: 1}
	fast := must(chain.Sample(t.Context(), p, noise))
	exact, err := chain.Exact(t.Context(), p, chain.Quadrature{})
	if err != nil && !strings.Contains(err.Error(), "quadrature cannot resolve") {
		t.Errorf("%+v: %v", r, err)
	}
	noise.Direct = true
	for s, direct := range must(chain.MonteCarlo(t.Context(), p, noise)) {
		name, want := fmt.Sprintf("%+v, %s: ", r, direct.Solver), direct.Paths[0]
		// A rough score makes the chain chaotic, so the two samplers share only part of their noise.
		expect.Near(t, name+"Sample's variance", fast[s].Vars()[0], want.Var[0], 0.002+2*want.VarErr[0])
		expect.Near(t, name+"Sample's mean", fast[s].Means()[0], want.Mean[0], 0.002+2*want.MeanErr[0])
		if err == nil {
			got := exact[s].Paths[0]
			expect.Near(t, name+"Exact's variance", got.Var[0], want.Var[0], 4*want.VarErr[0]+got.VarErr[0])
			expect.Near(t, name+"Exact's mean", got.Mean[0], want.Mean[0], 4*want.MeanErr[0]+got.MeanErr[0])
		}
	}
	return err != nil
}

func TestWavesAndBumpsBetweenTheTablesNodes(t *testing.T) {
	for _, r := range []rough{{0.5, 20, 0, 0, 1}, {0.5, 21, 0, 0, 1}, {0.01, 21, 0, 0, 1}, {0, 0, 3, 1.08, 0.02}} {
		if r.check(t) {
			t.Errorf("%+v was refused", r)
		}
	}
}

func TestRoughScoresAreRightOrRefused(t *testing.T) {
	random, refused := rand.New(rand.NewPCG(1, 2)), 0
	between := func(low, high float64) float64 { return low * math.Pow(high/low, random.Float64()) }
	const cases = 18
	for n := range cases {
		r := rough{width: 1}
		switch n % 3 {
		case 0: // Nearly in step with the nodes, or with those of some halving.
			r.amp, r.freq = between(0.003, 0.5), 20.36*float64(1+random.IntN(8))+2*random.NormFloat64()
		case 1:
			r.amp, r.freq = between(0.003, 0.5), between(3, 2000)
		case 2:
			r.height, r.centre, r.width = between(0.3, 6), random.NormFloat64(), between(0.003, 0.1)
		}
		if r.check(t) {
			refused++
		}
	}
	if refused > cases/4 {
		t.Errorf("Exact refused %d of %d scores", refused, cases)
	}
}

// With many inputs each is audited at few points, and they share what they find.
func TestABumpIsFoundAtEveryOneOfManyInputs(t *testing.T) {
	p, noise := rough{0, 0, 5, 1.08, 0.004}.problem(100), chain.Sampling{Samples: 100, Seed: 1}
	fast := must(chain.Sample(t.Context(), p, noise))[0].Vars()
	noise.Direct = true
	for i, want := range must(chain.Sample(t.Context(), p, noise))[0].Vars() {
		expect.Near(t, fmt.Sprint("the variance at input ", i), fast[i], want, 1e-9)
	}
}

func TestPFODEBetweenTwoModes(t *testing.T) {
	p := chain.Problem{Score: oracle.Bimodal.Score(unit), Solvers: []solver.Solver{solver.PFODE},
		Grid: must(ou.Schedule{}.Grid(64)), Inputs: oracle.Bimodal.Inputs(16)}
	result := must(chain.Exact(t.Context(), p, chain.Quadrature{Final: true}))[0]
	for i, x := range dataset.Column(p.Inputs, 0) {
		// The reference moves starts by Algorithm 1, on the mixture's score written out, and bisects where they part.
		law, s := oracle.Bimodal.Law(x), func(t, y float64) float64 { return mixtureScore(oracle.Bimodal, x, t, y) }
		end := func(z float64) float64 {
			return must(chain.Algorithm1(s, solver.PFODE, p.Grid, func() float64 { return z }))[0]
		}
		var total, first, second float64
		var add func(from, to, low, high float64)
		add = func(from, to, low, high float64) {
			middle := (from + to) / 2
			y := end(middle)
			if high-low > 0.2 {
				add(from, middle, low, y)
				add(middle, to, y, high)
				return
			}
			for _, node := range [][3]float64{{from, low, 1}, {middle, y, 4}, {to, high, 1}} { // Simpson's rule
				w := node[2] * (to - from) * math.Exp(-node[0]*node[0]/2)
				total, first, second = total+w, first+w*node[1], second+w*node[1]*node[1]
			}
		}
		for z := -7.0; z < 7; z += 0.125 {
			add(z, z+0.125, end(z), end(z+0.125))
		}
		path := result.Paths[i]
		expect.Near(t, fmt.Sprint("the variance at x = ", x), path.Var[0], second/total-first*first/total/total, path.VarErr[0])
		// The density in the valley is that of the start which ends there, over the map's slope.
		valley, low, high := (law[0].Mean[0]+law[1].Mean[0])/2, -7.0, 7.0
		for high-low > 1e-11 {
			if middle := (low + high) / 2; end(middle) < valley {
				low = middle
			} else {
				high = middle
			}
		}
		want := distuv.UnitNormal.Prob(low) * (high - low) / (end(high) - end(low))
		expect.Near(t, fmt.Sprint("log₁₀ of the density between the modes at x = ", x), math.Log10(result.Final[i].Density(valley)),
			math.Log10(want), 0.4)
	}
}

func mixtureScore(task oracle.Task, x, t, y float64) float64 {
	var density, slope float64
	for _, c := range task.Law(x) {
		mean, variance := ou.Moments(t, c.Mean[0], c.Cov[0][0])
		p := c.Weight * math.Exp(-(y-mean)*(y-mean)/(2*variance)) / math.Sqrt(variance)
		density, slope = density+p, slope-p*(y-mean)/variance
	}
	return slope / density
}
