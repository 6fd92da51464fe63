package tidy_test

import (
	"bytes"
	"encoding/csv"
	"math"
	"strconv"
	"testing"

	"github.com/varpath/varpath/lib/adapt"
	"github.com/varpath/varpath/lib/chain"
	"github.com/varpath/varpath/lib/chart"
	"github.com/varpath/varpath/lib/ou"
	"github.com/varpath/varpath/lib/solver"
	"github.com/varpath/varpath/lib/tidy"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

type row map[string]string

func (r row) number(column string) float64 { return must(strconv.ParseFloat(r[column], 64)) }

func read(table chart.Table, err error) (rows []row) {
	records := must(csv.NewReader(bytes.NewReader(must(must(table, err).CSV()))).ReadAll())
	for _, record := range records[1:] {
		rows = append(rows, row{})
		for j, name := range records[0] {
			rows[len(rows)-1][name] = record[j]
		}
	}
	return rows
}

func problem(slope float64) chain.Problem {
	return chain.Problem{Score: adapt.Func(func(_, y float64, _ []float64) float64 { return -slope * y }),
		Solvers: []solver.Solver{solver.EM, solver.PFODE}, Grid: must(ou.Schedule{}.Grid(30)), Inputs: [][]float64{{1, 2}, {3, 4}, {5, 6}}}
}

func TestTheFilesHoldTheResultsAndTheirOrigin(t *testing.T) {
	p, settings := problem(0.9), chain.Sampling{Samples: 50, Seed: math.MaxUint64}
	learned, ideal := must(chain.MonteCarlo(t.Context(), p, settings)), must(chain.MonteCarlo(t.Context(), problem(1), settings))
	origin := tidy.Origin{Problem: p, Settings: settings, Score: "=flat"}
	paths := read(origin.Paths(learned))
	if r := paths[31*4+7]; len(paths) != 2*3*31 || r["solver"] != "PF-ODE" || r["x2"] != "4" || r.number("t") != p.Grid[7] ||
		r.number("var") != learned[1].Paths[1].Var[7] || r["seed"] != "18446744073709551615" || r["score"] != "'=flat" ||
		r["version"] == "" {
		t.Errorf("%d rows, of which one is %v", len(paths), r)
	}
	for i, r := range read(origin.Decompositions(learned, ideal)) {
		sum := r.number("initial") + r.number("transport") + r.number("injection") + r.number("remainder") + r.number("residual")
		if !(math.Abs(sum-r.number("gap")) < 1e-12) || r["var"] != paths[i]["var"] {
			t.Fatalf("the parts add up to %g in %v", sum, r)
		}
	}
	if _, err := origin.Paths(learned[:1]); err == nil {
		t.Error("results of other solvers were taken")
	}
}

func TestAGaussianChainHasGaussianQuantiles(t *testing.T) {
	p, settings := problem(0.9), chain.Quadrature{Laws: true}
	results, origin := must(chain.Exact(t.Context(), p, settings)), tidy.Origin{Problem: p, Settings: settings}
	paths, laws := read(origin.Paths(results)), read(origin.Laws(results, 0.975))
	for i, r := range paths {
		if got, want := laws[i].number("q0.975"), 1.959964*math.Sqrt(r.number("var")); !(math.Abs(got/want-1) < 0.005) {
			t.Fatalf("row %d: got %g, want %g", i, got, want)
		}
	}
}
