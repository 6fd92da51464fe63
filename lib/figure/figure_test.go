package figure

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/varpath/varpath/lib/chart"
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

	lab.Budget = study.Standard().Under(study.Dropout)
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
	// The same pixels in other bytes stand for another processor's rounding.
	other := first + "\x00"
	if err := os.WriteFile(png, []byte(other), 0o644); err != nil || save(0.3+1e-15) != other {
		t.Error("rounding rewrote the picture")
	}
	wrong := save(0.4)
	if wrong == other || save(0.3) != first {
		t.Error("a new number left the old picture")
	}
	if err := os.WriteFile(png, []byte(wrong), 0o644); err != nil || save(0.3) != first {
		t.Error("a wrong picture was left beside a right PDF")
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
		if slices.Contains([]string{Search.Name, readings.Name, ValidationLoss.Name, grids.Name}, it.name()) ||
			among(prediction(), it.name()) {
			continue // the records of the search and of the prediction
		}
		words := ""
		switch it := it.(type) {
		case Table:
			table, err := it.draw(t.Context(), lab)
			if _, csvErr := table.CSV(); err != nil || csvErr != nil {
				t.Fatalf("%s: %v, %v", it.Name, err, csvErr)
			}
			words = fmt.Sprint(table.Rows, "\nFooter: ", table.Note)
			if len(table.Rows) == 0 {
				continue
			}
		case Figure:
			picture, err := it.draw(t.Context(), lab)
			if err != nil {
				t.Fatal(err)
			}
			if _, err := picture.PDF(); err != nil {
				t.Error(err)
			}
			words = picture.Text()
			if strings.Contains(words, "and the budget has 1") {
				continue
			}
		}
		_, footer, _ := strings.Cut(words, "Footer: ")
		// The calibrated grid has twice the steps, and a cost is measured over a range of them.
		named := regexp.MustCompile(`DDPM, DDIM with K = (20|40|16 (to 64|and 32)),.*(Skewed|Rotating)`).MatchString(footer)
		if it.name() == AttributionRestart.Name { // it runs only the solver with no noise
			named = strings.Contains(footer, "DDIM with K = 20,") && strings.Contains(footer, "Skewed")
		}
		if stale := regexp.MustCompile(`ExpInt|PF-ODE|Hetero:|Sine|Bimodal`).FindString(footer); !named || stale != "" {
			t.Errorf("%s has the footer %q", it.name(), footer)
		}
		if stale := regexp.MustCompile(`ExpInt|Sine-Hetero|Bimodal`).FindString(words); stale != "" {
			t.Errorf("%s shows %s", it.name(), stale)
		}
	}
}
