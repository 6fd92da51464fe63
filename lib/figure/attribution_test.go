package figure

import (
	"encoding/csv"
	"flag"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/varpath/varpath/lib/chain"
	"github.com/varpath/varpath/lib/oracle"
	"github.com/varpath/varpath/lib/solver"
	"github.com/varpath/varpath/lib/study"
)

var allTasks = flag.Bool("all-tasks", false, "hold the attribution to quadrature on every task, and at 24 inputs")

// shippedRun returns run 1 of a task, and its chains at some inputs.
func shippedRun(t testing.TB, task oracle.Task, inputs int) (study.Run, study.Chains) {
	lab, err := study.Options{Budget: "standard", Reading: study.LogNoise.Name, Store: t.TempDir(),
		Pretrained: filepath.Join(study.Checkout(), "notebooks", "pretrained")}.Open()
	if err != nil {
		t.Fatal(err)
	}
	run, runErr := lab.Run(t.Context(), task, 1)
	chains, chainsErr := lab.Budget.Chains()
	if runErr != nil || chainsErr != nil {
		t.Fatal(runErr, chainsErr)
	}
	chains.Inputs = inputs
	return run, chains
}

// The parts add up to their own gap by construction, so the gap here comes from the other engine.
func TestANetworksPartsSumToTheGapOfQuadrature(t *testing.T) {
	tasks, inputs := []oracle.Task{oracle.Xsinx}, 4
	if *allTasks {
		tasks, inputs = oracle.PaperTasks(), 24
	}
	for _, task := range tasks {
		run, chains := shippedRun(t, task, inputs)
		p, truth := chains.Problem(run, run.Network.Score()), task.Score(run.Data.YScale)
		found, foundErr := chain.Attribute(t.Context(), p, truth, chain.Swapping{})
		learned, learnedErr := chain.Exact(t.Context(), p, chain.Quadrature{Resolution: 3})
		ideal, idealErr := chain.Exact(t.Context(), p.With(truth), chain.Quadrature{})
		if foundErr != nil || learnedErr != nil || idealErr != nil {
			t.Fatal(foundErr, learnedErr, idealErr)
		}
		for s := range found {
			var miss, size, worst float64
			for i, a := range found[s].Inputs {
				gap := learned[s].Vars()[i] - ideal[s].Vars()[i]
				miss += math.Abs(floats.Sum(a.Var.Parts) - gap)
				size += math.Abs(gap)
				worst = max(worst, math.Abs(floats.Sum(a.Var.Parts)-gap)/a.Var.Learned)
			}
			t.Logf("%s, %s: the sums miss by %.3f%% of the gaps, and at most by %.3f%% of an input's variance",
				task.Name, found[s].Solver, 100*miss/size, 100*worst)
			if !(miss <= 0.005*size) {
				t.Errorf("%s, %s: that is over 0.5%%", task.Name, found[s].Solver)
			}
		}
	}
}

func TestMendingANetworkRemovesWhatIsAttributed(t *testing.T) {
	run, chains := shippedRun(t, oracle.Curve, 3)
	chains.Solvers = []solver.Solver{solver.PFODE, solver.DPMPP2M}
	accounts, err := measureAttribution(t.Context(), chains, run)
	if err != nil {
		t.Fatal(err)
	}
	for s, a := range accounts {
		late := len(lateRegions)
		if floats.Distance(a.Attributed[:late], a.Removed[:late], math.Inf(1)) > 0.05 || a.Removed[1] < 0.5 ||
			floats.Distance(a.MeanAttributed, a.MeanRemoved, math.Inf(1)) > 0.05 {
			t.Errorf("%s: got %+v", chains.Solvers[s].Name, a)
		}
		if total := floats.Sum(slices.Concat(a.Map.Share...)); math.Abs(total-1) > 1e-6 {
			t.Errorf("%s: the map holds %g of the gap", chains.Solvers[s].Name, total)
		}
	}
}

// committed returns the rows of a table in figures/, each by its columns' names.
func committed(t *testing.T, name string) (rows []map[string]string) {
	file, err := os.Open(filepath.Join(study.Checkout(), "figures", name+".csv"))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = file.Close() })
	records, err := csv.NewReader(file).ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	for _, record := range records[1:] {
		row := map[string]string{}
		for j, column := range records[0] {
			row[column] = record[j]
		}
		rows = append(rows, row)
	}
	return rows
}

func TestTheCommittedAttributionPassesItsTest(t *testing.T) {
	checked := 0
	for _, row := range committed(t, Attribution.Name) {
		number := func(column string) float64 {
			value, err := strconv.ParseFloat(row[column], 64)
			if err != nil {
				t.Fatal(err)
			}
			return value
		}
		if row["solver"] == solver.PFODE.Name {
			checked++
			if math.Abs(number("attributed")-number("removed")) > 0.05 || number("cancellation") > 1.5 {
				t.Errorf("the row %v", row)
			}
		}
	}
	if checked != 4*2*3 {
		t.Errorf("there are %d rows for four tasks, two causes and three times", checked)
	}
}

func TestLeftoverHasThePapersTablesNoise(t *testing.T) {
	var printed, tables []string
	for _, row := range committed(t, Leftover.Name) {
		printed = append(printed, fmt.Sprintf("%s %s %.4s", row["dataset"], row["solver"], row["printed"]))
	}
	for _, row := range slices.Concat(committed(t, Table3.Name), committed(t, Table9.Name)) {
		tables = append(tables, fmt.Sprintf("%s %s %.4s", row["dataset"], row["solver"], row["transport_%"]))
	}
	slices.Sort(printed)
	slices.Sort(tables)
	if !slices.Equal(printed, tables) || len(tables) == 0 {
		t.Errorf("the shares as printed are\n%v\nand those of Tables 3 and 9\n%v", printed, tables)
	}
}

func BenchmarkAttributionMap(b *testing.B) {
	for _, task := range oracle.PaperTasks() {
		run, chains := shippedRun(b, task, 24)
		p, truth := chains.Problem(run, run.Network.Score()), task.Score(run.Data.YScale)
		b.Run(task.Name, func(b *testing.B) {
			for b.Loop() {
				found, err := chain.Attribute(b.Context(), p, truth, chain.Swapping{})
				if err != nil {
					b.Fatal(err)
				}
				for _, solver := range found {
					GapMap(solver.Solver, solver.Inputs...)
				}
			}
		})
	}
}
