package gapmap

import (
	"math"
	"slices"
	"testing"

	"github.com/gomlx/gomlx/pkg/core/graph"
	"gonum.org/v1/gonum/floats"

	"github.com/varpath/varpath/internal/expect"
	"github.com/varpath/varpath/lib/chain"
	"github.com/varpath/varpath/lib/dataset"
	"github.com/varpath/varpath/lib/mechanism"
	"github.com/varpath/varpath/lib/oracle"
	"github.com/varpath/varpath/lib/ou"
	"github.com/varpath/varpath/lib/solver"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// withParts is a sampled account on the grid 0, 5, 10.
func withParts(first, second float64) mechanism.Attribution {
	ledger := mechanism.Ledger{Time: []float64{0, 5, 10}, Learned: first + second, Parts: []float64{0, first, second}}
	return mechanism.Attribution{Var: ledger}
}

func TestGapsOfOppositeSignDoNotCancel(t *testing.T) {
	inputs := []mechanism.Attribution{withParts(-1, 4), withParts(-1, 0)}
	expect.Near(t, "the share past 5", Past(inputs, Var, 5), 1, 1e-12)
	expect.Near(t, "the cancellation", Cancellation(inputs, Var), 1.5, 1e-12)
	expect.Near(t, "the last cell", Of(inputs).Share[timeCells-1][0], 0.1, 1e-12)
	expect.Near(t, "a share of no gap", Past([]mechanism.Attribution{withParts(1, -1)}, Var, 5), 0, 0)
	must(Of(inputs).Draw("sampled").PNG())
}

// A wrong slope has the map z²·φ(z) at every time.
func TestTheMapOfAWrongSlope(t *testing.T) {
	truth := oracle.Normal(0, 1).Field()
	pair := mechanism.Pair{True: truth, Learned: func(t, y float64) float64 { return 0.99 * truth(t, y) },
		Solver: solver.PFODE, Grid: must(ou.Schedule{}.Grid(64))}
	inputs := []mechanism.Attribution{must(mechanism.Attribute(must(pair.Steps())))}
	beyondTwo := math.Erfc(math.Sqrt2) + 4*math.Exp(-2)/math.Sqrt(2*math.Pi)
	expect.Near(t, "the tails", PastAndBeyond(inputs, 0, 2), beyondTwo, 2e-3)
	m := Of(inputs)
	expect.Near(t, "the whole", floats.Sum(slices.Concat(m.Share...)), 1, 1e-9)
	for _, column := range m.Share {
		expect.Near(t, "a cell of time", floats.Sum(column), 1.0/timeCells, 0.06/timeCells)
		expect.Near(t, "its tails", floats.Sum(column[4:])/floats.Sum(column), beyondTwo, 2e-3)
	}
}

func TestMendReplacesTheScoreInItsRegionAlone(t *testing.T) {
	law := oracle.Normal(2, 0.3)
	truth := oracle.Task{Max: 1, Law: func(float64) oracle.Law { return law }}.Score(dataset.Identity(1))
	wrong := truth.Plus(func(_, y *graph.Node) *graph.Node { return graph.OnesLike(y) })
	p := chain.Problem{Score: wrong, Grid: ou.Grid{0.1, 5}, Inputs: dataset.Rows(0.5)}
	times, ys := []float64{0.9, 1.1}, floats.Span(make([]float64, 50), -3, 5)
	mended := must(Mend(p, truth, func([]float64) oracle.Law { return law }, 1, 2))
	field := must(chain.Evaluate(t.Context(), mended.Score, p.Inputs, times, ys))
	for n, time := range times {
		mean, variance := ou.Moments(time, 2, 0.09)
		for j, y := range ys {
			want := law.Field()(time, y)
			if time <= 1 || math.Abs(y-mean) < 2*math.Sqrt(variance) {
				want++
			}
			expect.Near(t, "the score", field.Score[0][n][j], want, 1e-9)
		}
	}
}
