package figure

import (
	"bytes"
	"context"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/varpath/varpath/lib/chart"
	"github.com/varpath/varpath/lib/oracle"
	"github.com/varpath/varpath/lib/progress"
	"github.com/varpath/varpath/lib/study"
)

func TestCommittedTablesComeFromTheShippedResults(t *testing.T) {
	root, dir := study.Checkout(), t.TempDir()
	lab, err := study.Options{Budget: "standard", Store: t.TempDir(), Pretrained: filepath.Join(root, "notebooks", "pretrained")}.Open()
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
	lab, notices := &study.Lab{Budget: study.Standard()}, ""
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
	if second := update(); !strings.Contains(first, "200") || second != first || !strings.Contains(notices, "standard (changed)") {
		t.Errorf("the file went from %q to %q, with the notices %q", first, second, notices)
	}

	// A checkout that cannot be written to still shows the table. Root ignores permissions, so a file stands in the way.
	lab.Budget, notices = study.Standard(), ""
	if err := os.RemoveAll(filepath.Join(root, "figures")); err != nil || os.WriteFile(filepath.Join(root, "figures"), nil, 0o444) != nil {
		t.Fatal(err)
	}
	if update(); !strings.Contains(notices, "could not be saved") {
		t.Errorf("the notices are %q", notices)
	}
}

func TestVerdictsFollowTheTInterval(t *testing.T) {
	// The mean is 3 and the 95% interval ±1.963.
	values := []float64{1, 2, 3, 4, 5}
	for claim, want := range map[side]string{
		above(1.03): holds, above(1.04): withinNoise, above(4.96): withinNoise, above(4.97): fails, below(4.97): holds, below(1.03): fails,
	} {
		if got := claim.judge(values).verdict; got != want {
			t.Errorf("%s: got %q, want %q", claim, got, want)
		}
	}
	if got := above(0).judge([]float64{1, math.NaN()}).verdict; got != "" {
		t.Errorf("a missing measure got the verdict %q", got)
	}
}

func TestThePapersNumbersPassItsOwnClaims(t *testing.T) {
	for _, task := range oracle.PaperTasks() {
		for _, c := range checks(task.Name) {
			if value := c.value(reportedOutcome(task.Name)); c.claim != overstates && c.side.judge([]float64{value, value}).verdict != holds {
				t.Errorf("%s, %s: the paper has %g, which is not %s", task.Name, c.measure, value, c.side)
			}
		}
	}
}
