package figure

import (
	"bytes"
	"context"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/varpath/varpath/lib/chart"
	"github.com/varpath/varpath/lib/metric"
	"github.com/varpath/varpath/lib/oracle"
	"github.com/varpath/varpath/lib/progress"
	"github.com/varpath/varpath/lib/solver"
	"github.com/varpath/varpath/lib/study"
)

func TestCommittedTablesComeFromTheShippedResults(t *testing.T) {
	root, dir := study.Checkout(), t.TempDir()
	lab, err := study.Options{Budget: "standard", Reading: study.LogNoise.Name, Store: t.TempDir(),
		Pretrained: filepath.Join(root, "notebooks", "pretrained")}.Open()
	if err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	if err := Write(progress.With(ctx, func(e progress.Event) {
		if e.Task != "figures" {
			t.Errorf("something is not shipped: %+v", e)
			cancel()
		}
	}), lab, dir); err != nil {
		t.Fatal(err)
	}
	files, _ := os.ReadDir(dir)
	if committed, _ := os.ReadDir(filepath.Join(root, "figures")); len(committed) != len(files) {
		t.Errorf("%d files were written and %d are committed", len(files), len(committed))
	}
	for _, file := range files {
		got, _ := os.ReadFile(filepath.Join(dir, file.Name()))
		want, err := os.ReadFile(filepath.Join(root, "figures", file.Name()))
		// Pictures may differ in a pixel between platforms.
		if ending := filepath.Ext(file.Name()); err != nil || (ending == ".csv" || ending == ".md") && !bytes.Equal(got, want) {
			t.Errorf("figures/%s is out of date: run make figures", file.Name())
		}
	}
}

func TestUpdateWritesOnlyUnderTheStandardBudget(t *testing.T) {
	root := t.TempDir()
	if err := os.MkdirAll(filepath.Join(root, "notebooks", "pretrained"), 0o755); err != nil {
		t.Fatal(err)
	}
	t.Chdir(filepath.Join(root, "notebooks"))
	table := Table{Name: "samples", Draw: func(_ context.Context, lab *study.Lab) (chart.Table, error) {
		return chart.Table{Header: []string{"M"}, Rows: [][]any{{lab.Budget.Samples}}}, nil
	}}
	lab, notices := &study.Lab{Budget: study.Standard().Under(study.LogNoise)}, ""
	ctx := progress.With(t.Context(), func(e progress.Event) { notices += e.Notice })
	update := func() string {
		t.Helper()
		if _, err := table.Update(ctx, lab); err != nil {
			t.Fatal(err)
		}
		saved, _ := os.ReadFile(filepath.Join(root, "figures", "samples.csv"))
		return string(saved)
	}
	first := update()
	lab.Budget.Samples++
	if second := update(); !strings.Contains(first, "200") || second != first || !strings.Contains(notices, "changed: Samples = 201") {
		t.Errorf("the file went from %q to %q, with the notices %q", first, second, notices)
	}

	lab.Budget = study.Standard()
	table.Draw = func(context.Context, *study.Lab) (chart.Table, error) {
		return chart.Table{Header: []string{"other"}}, nil
	}
	if update() != first {
		t.Error("the dropout reading rewrote the file")
	}

	// Our own experiments are the same under every reading.
	if _, err := (Table{Name: ShapeErrors.Name, Draw: table.Draw}).Update(ctx, lab); err != nil {
		t.Fatal(err)
	}
	if _, err := os.Stat(filepath.Join(root, "figures", ShapeErrors.Name+".csv")); err != nil {
		t.Error(err)
	}

	// A checkout that cannot be written to still shows the table. Root ignores permissions, so a file stands in the way.
	lab.Budget, notices = study.Standard().Under(study.LogNoise), ""
	if err := os.RemoveAll(filepath.Join(root, "figures")); err != nil || os.WriteFile(filepath.Join(root, "figures"), nil, 0o444) != nil {
		t.Fatal(err)
	}
	if update(); !strings.Contains(notices, "could not be saved") {
		t.Errorf("the notices are %q", notices)
	}
}

func TestAPictureIsRewrittenOnlyWhenItsNumbersChange(t *testing.T) {
	dir := t.TempDir()
	png := filepath.Join(dir, "line.png")
	save := func(y float64) string {
		t.Helper()
		if err := (Figure{Name: "line"}).save(chart.New("", "", "").Line("", []float64{0, 1, 2}, []float64{0, y, 1}), dir); err != nil {
			t.Fatal(err)
		}
		saved, _ := os.ReadFile(png)
		return string(saved)
	}
	first := save(0.3)
	if err := os.Remove(png); err != nil || save(0.3) != first {
		t.Error("a deleted picture did not come back")
	}
	const other = "another processor's pixels"
	if err := os.WriteFile(png, []byte(other), 0o644); err != nil || save(0.3+1e-15) != other {
		t.Error("rounding rewrote the picture")
	}
	if save(0.301) == other {
		t.Error("a new number left the old picture")
	}
}

func TestGatherCountsRunsFromTheFirstThatWorks(t *testing.T) {
	var counts []string
	ctx := progress.With(t.Context(), func(e progress.Event) { counts = append(counts, fmt.Sprint(e.Task, e.Done, "/", e.Total)) })
	runs, err := gather(ctx, oracle.PaperTasks()[:2], 2, func(ctx context.Context, task oracle.Task, n int) (string, error) {
		if n == 2 {
			progress.Report(ctx, progress.Event{Task: "work", Done: 9, Total: 9})
		}
		return fmt.Sprint(task.Name[:4], n), nil
	})
	if got := fmt.Sprint(runs, counts); err != nil || got != "[Xsin1 Xsin2 Sine1 Sine2] [runs1/4 work9/9 runs2/4 runs3/4 work9/9 runs4/4]" {
		t.Errorf("got %s, %v", got, err)
	}
}

func TestVerdictsFollowTheTInterval(t *testing.T) {
	// The mean is 3 and the 95% interval ±1.963.
	values := []float64{1, 2, 3, 4, 5}
	for claim, want := range map[side]string{
		above(1.03): holds, above(1.04): withinNoise, above(4.96): withinNoise, above(4.97): fails, below(4.97): holds, below(1.03): fails,
	} {
		if got := claim.judge(tInterval(values)); got != want {
			t.Errorf("%s: got %q, want %q", claim, got, want)
		}
	}
	if got := above(0).judge(tInterval([]float64{1, math.NaN()})); got != "" {
		t.Errorf("a missing measure got the verdict %q", got)
	}
}

func TestSizesFollowTheirBand(t *testing.T) {
	ours := tInterval([]float64{1, 2, 3, 4, 5})
	for paper, want := range map[float64]string{0.5: larger, 0.6: withinNoise, 1.6: agrees, 5.9: agrees, 9.9: withinNoise, 10: smaller} {
		if got := twofold.judge(ours, paper); got != want {
			t.Errorf("against %g: got %q, want %q", paper, got, want)
		}
	}
	// An RMSE that is 0.4% worse has the paper's direction and not its size.
	slight := line{rule: checks(oracle.Xsinx)[1].rule, paper: 14.9, ours: [2]estimate{tInterval([]float64{0.3, 0.4, 0.5})},
		control: noEstimate}
	if slight.direction() != holds || slight.size() != smaller {
		t.Errorf("got %q and %q", slight.direction(), slight.size())
	}
	if slight.control = slight.ours[0]; slight.direction() != noEvidence {
		t.Errorf("a test that its control passes got %q", slight.direction())
	}
}

func TestThePapersNumbersPassItsOwnClaims(t *testing.T) {
	for _, task := range oracle.PaperTasks() {
		for _, c := range checks(task) {
			value := c.value(reportedOutcome(task))
			if c.rule.size != (band{}) && c.claim != gapDominates &&
				c.rule.side.judge(estimate{metric.Spread{Mean: value}, value, value}) != holds {
				t.Errorf("%s, %s: the paper has %g, which is not %s", task.Name, c.measure, value, c.rule.side)
			}
		}
	}
}

func TestTheTypicalFactorIsSymmetric(t *testing.T) {
	theirs := reportedOutcome(oracle.Sine)
	theirs.Solvers[0].Scores.CoverageQICE *= 2
	theirs.Solvers[2].Scores.CoverageQICE /= 8
	for measure, want := range map[string]float64{"qice": 4, "var_mse": 1} {
		if got := typicalFactor(measure, []oracle.Task{oracle.Sine}, []study.Outcomes{{theirs}}); math.Abs(got-want) > 1e-12 {
			t.Errorf("%s: got %g, want %g", measure, got, want)
		}
	}
}

func TestEveryClaimHasAControlThatFailsIt(t *testing.T) {
	lab, err := study.Options{Budget: "standard", Reading: study.LogNoise.Name, Store: t.TempDir()}.Open()
	if err != nil {
		t.Fatal(err)
	}
	lines, err := scorecard(t.Context(), lab)
	if err != nil {
		t.Fatal(err)
	}
	for _, claim := range claims {
		if !slices.ContainsFunc(lines, func(l line) bool { return l.claim == claim && l.rule.side.judge(l.control) != holds }) {
			t.Errorf("%q has no test, or its control passes every one", claim)
		}
	}
	for _, l := range lines {
		if l.claim == gapDominates && l.rule.side.judge(l.control) != fails {
			t.Errorf("%s, %s: a perfect network gets %.3g", l.task, l.measure, l.control.Mean)
		}
	}
}

func TestOneLineChangesTheSolversTasksAndStepsOfEveryItem(t *testing.T) {
	lab, err := study.Options{Budget: "smoke", Store: t.TempDir(), Pretrained: "off"}.Open()
	if err != nil {
		t.Fatal(err)
	}
	b := &lab.Budget
	b.Solvers, b.Tasks, b.Steps = []solver.Solver{solver.DDPM, solver.DDIM}, []oracle.Task{oracle.Skewed}, 20
	b.PathInputs = 4
	for _, it := range allItems() {
		if slices.Contains([]string{Search.Name, Readings.Name, ValidationLoss.Name}, it.name()) {
			continue // the record of the search
		}
		const footer = "solvers DDPM, DDIM; tasks Skewed; K = 20"
		switch it := it.(type) {
		case Table:
			table, err := it.draw(t.Context(), lab)
			if _, csvErr := table.CSV(); err != nil || csvErr != nil || !strings.Contains(table.Title, footer) {
				t.Errorf("%s has the title %q: %v, %v", it.Name, table.Title, err, csvErr)
			}
			for _, row := range table.Rows {
				if slices.Contains(row, "ExpInt") || slices.Contains(row, "Sine-Hetero") || slices.Contains(row, "Bimodal") {
					t.Errorf("%s has the row %v", it.Name, row)
				}
			}
		case Figure:
			if _, err := it.write(t.Context(), lab, t.TempDir()); err != nil {
				t.Error(err)
			}
		}
	}
}
