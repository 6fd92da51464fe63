package mechanism

import (
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func near(t *testing.T, what string, got, want float64) {
	t.Helper()
	if !(math.Abs(got-want) <= 1e-10*(1+math.Abs(want))) {
		t.Errorf("%s = %.12g, want %.12g", what, got, want)
	}
}

// unroll builds a path on the times 1, 2, … from its first variance and each step's J, σ² and r.
func unroll(K int, start float64, step func(k int) (j, injected, r float64)) Path {
	zeros := func() []float64 { return make([]float64, K+1) }
	p := Path{Time: floats.Span(zeros(), 1, float64(K+1)), Mean: zeros(), Var: zeros(), J: zeros(), Injected: zeros(),
		Remainder: zeros()}
	p.Var[K] = start
	for k := K; k >= 1; k-- {
		p.J[k], p.Injected[k], p.Remainder[k] = step(k)
		p.Var[k-1] = p.J[k]*p.J[k]*p.Var[k] + p.Injected[k] + p.Remainder[k]
	}
	return p
}

func steady(K int, j, injected, r float64) Path {
	return unroll(K, 1, func(int) (float64, float64, float64) { return j, injected, r })
}

func randomPath(rng *rand.Rand, K int) Path {
	return unroll(K, 0.5+rng.Float64(), func(int) (float64, float64, float64) {
		return 2.4*rng.Float64() - 1.2, 0.1 + rng.Float64(), 0.2*rng.Float64() - 0.1
	})
}

func TestDecomposeByHand(t *testing.T) {
	// Learned: 1 → 5.5 → 23.5. Oracle: 1 → 3 → 5.
	d := must(Decompose(steady(2, 2, 1, 0.5), steady(2, 1, 2, 0)))
	near(t, "gap", d.Gap[0], 18.5)
	near(t, "transport", d.Contribution.Transport[0], 4*3+9)
	near(t, "injection", d.Contribution.Injection[0], -5)
	near(t, "remainder", d.Contribution.Remainder[0], 2.5)
	near(t, "step 2's transport at the end", d.Endpoint.Transport[2], 12)
	near(t, "Π", d.Product[2], 16)
	near(t, "bound", d.Bound.Total, 28.5)
	near(t, "tightness", d.Bound.Tightness, 18.5/28.5)
}

func TestContributionsSumToTheGapWithinTheBound(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for range 200 {
		K := 1 + rng.IntN(30)
		learned := randomPath(rng, K)
		d := must(Decompose(learned, randomPath(rng, K)))
		c := d.Contribution
		for k, gap := range d.Gap {
			near(t, "sum", d.Initial[k]+c.Transport[k]+c.Injection[k]+c.Remainder[k], gap)
			near(t, "residual", c.Residual[k], 0)
		}
		near(t, "ΣΠD", floats.Sum(d.Endpoint.Remainder), c.Remainder[0])
		if d.Bound.Tightness > 1+1e-12 {
			t.Errorf("gap %g exceeds %+v", d.Gap[0], d.Bound)
		}
		near(t, "bound for equal chains", must(Decompose(learned, learned)).Bound.Total, 0)
	}
}

func TestResidualsCatchABrokenRecursion(t *testing.T) {
	p := steady(3, 0.5, 1, 0)
	p.Var[1] += 0.1
	residual := floats.SubTo(make([]float64, len(p.Var)), p.Var, must(p.PredictedVar()))
	near(t, "into the node", residual[1], 0.1)
	near(t, "out of the node", residual[0], -0.025)
	d := must(Decompose(p, steady(3, 0.5, 1, 0)))
	near(t, "defect", d.Defect.Residual[2], 0.1)
	near(t, "bound's residual", d.Bound.Residual, 0.05)
}

func TestPredictedMean(t *testing.T) {
	p := steady(1, 1, 0, 0)
	if _, err := p.PredictedMean(); err == nil {
		t.Error("no error without Centre")
	}
	p.Centre, p.MeanRemainder = []float64{0, 2}, []float64{0, 0.25}
	near(t, "m_0", must(p.PredictedMean())[0], 2.25)
}

func TestBadPathsAreNamed(t *testing.T) {
	for want, spoil := range map[string]func(*Path){
		"J[1] is NaN":     func(p *Path) { p.J[1] = math.NaN() },
		"Var has 1":       func(p *Path) { p.Var = p.Var[:1] },
		"negative":        func(p *Path) { p.Var[0] = -1 },
		"must increase":   func(p *Path) { p.Time[0] = 9 },
		"grids differ":    func(p *Path) { p.Time[0] = 0.5 },
		"overflows":       func(p *Path) { p.J[1] = 1e200 },
		"grid has 0 time": func(p *Path) { *p = Path{} },
	} {
		p := steady(2, 1, 1, 0)
		spoil(&p)
		if _, err := DecomposeAll([]Path{p}, []Path{steady(2, 1, 1, 0)}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestSplitTransport(t *testing.T) {
	twice := func(v float64) []float64 { return []float64{0, v, v} }
	s := Slopes{A: twice(1), B: twice(0.5), Learned: twice(-1), OracleAtLearned: twice(-2), Oracle: twice(-1.5)}
	learned, oracle := steady(2, 0.5, 1, 0), steady(2, 0.25, 1, 0)
	split, d := must(SplitTransport(learned, oracle, s)), must(Decompose(learned, oracle))
	near(t, "slope error", split.SlopeError[2], 0.375)
	near(t, "centre drift", split.CentreDrift[2], -0.1875)
	near(t, "sum", split.SlopeError[1]+split.CentreDrift[1], d.Defect.Transport[1])
	near(t, "term", split.Term[2], 0.25*0.1875)
	near(t, "bound", split.Bound[2], 0.25*0.5625)
	if _, err := SplitTransport(oracle, learned, s); err == nil {
		t.Error("accepted the slopes of other paths")
	}
}
