package chain_test

import (
	"encoding/csv"
	"fmt"
	"math"
	"os"
	"strconv"
	"testing"

	"github.com/gomlx/gomlx/pkg/core/graph"

	"github.com/varpath/varpath/internal/expect"
	"github.com/varpath/varpath/lib/chain"
	"github.com/varpath/varpath/lib/dataset"
	"github.com/varpath/varpath/lib/mechanism"
	"github.com/varpath/varpath/lib/oracle"
	"github.com/varpath/varpath/lib/ou"
	"github.com/varpath/varpath/lib/process"
	"github.com/varpath/varpath/lib/solver"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

var unit = dataset.Identity(1)

func constant(law oracle.Law) oracle.Task {
	return oracle.Task{Name: "constant", Min: 0, Max: 1, Law: func(float64) oracle.Law { return law }}
}

func problemOn(law oracle.Law, steps int, solvers ...solver.Solver) chain.Problem {
	return chain.Problem{
		Score: constant(law).Score(dataset.Identity(law.Dim())), Solvers: solvers,
		Grid: must(ou.Schedule{}.Grid(steps)), Inputs: dataset.Rows(0.5),
	}
}

// wavy adds amp·sin(freq·y + 0.5) to the problem's score.
func wavy(p chain.Problem, amp, freq float64) chain.Problem {
	return p.With(p.Score.Plus(func(_, y *graph.Node) *graph.Node {
		return graph.MulScalar(graph.Sin(graph.AddScalar(graph.MulScalar(y, freq), 0.5)), amp)
	}))
}

func TestExactMatchesReferenceValues(t *testing.T) {
	file := must(os.Open("testdata/chain_values.csv"))
	t.Cleanup(func() { _ = file.Close() })
	rows := must(csv.NewReader(file).ReadAll())
	if len(rows) < 2 {
		t.Fatal("the reference file has no rows")
	}
	for n, row := range rows[1:] {
		t.Run(fmt.Sprint(n, row[0]), func(t *testing.T) {
			want := map[string]float64{}
			for j := 1; j < len(row); j++ {
				want[rows[0][j]] = must(strconv.ParseFloat(row[j], 64))
			}
			p := problemOn(oracle.Normal(want["mean"], math.Sqrt(want["var"])), 1, must(solver.Named(row[0])))
			p.Grid = must(ou.Schedule{Horizon: want["T"]}.Grid(int(want["K"])))
			exact := must(chain.Exact(t.Context(), p, chain.Quadrature{}))[0].Paths[0]
			learned := must(chain.Exact(t.Context(), wavy(p, want["amp"], want["freq"]), chain.Quadrature{}))[0].Paths[0]
			d := must(mechanism.Decompose(learned, exact))
			for column, got := range map[string]float64{
				"m_oracle": exact.Mean[0], "v_oracle": exact.Var[0], "m_learned": learned.Mean[0], "v_learned": learned.Var[0],
				"c_trans": d.Contribution.Transport[0], "c_rem": d.Contribution.Remainder[0], "bound": d.Bound.Total,
			} {
				expect.Near(t, column, got, want[column], 1e-4*math.Abs(want[column])+1e-6)
			}
		})
	}
}

func TestMomentsOnlyGivesTheSameMomentsAndNothingToDecompose(t *testing.T) {
	p := wavy(problemOn(oracle.Normal(0.3, 0.6), 12, solver.EM, solver.PFODE, solver.DPMPP2M, solver.DPMPP2MSDE,
		solver.Churn(process.VE, 4)), 0.1, 2)
	whole := must(chain.Exact(t.Context(), p, chain.Quadrature{}))
	for s, quick := range must(chain.Exact(t.Context(), p, chain.Quadrature{MomentsOnly: true})) {
		path := quick.Paths[0]
		for k := range path.Time {
			expect.Near(t, quick.Solver+"'s mean", path.Mean[k], whole[s].Paths[0].Mean[k], 1e-12)
			expect.Near(t, quick.Solver+"'s variance", path.Var[k], whole[s].Paths[0].Var[k], 1e-12)
		}
		if _, err := mechanism.Decompose(path, whole[s].Paths[0]); err == nil {
			t.Errorf("%s: a path with no terms was decomposed", quick.Solver)
		}
	}
}
