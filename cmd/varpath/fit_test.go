package main

import (
	"encoding/csv"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
)

// varpathSays runs a command line, and fails the test unless it ends with the status.
func varpathSays(t *testing.T, status int, args ...string) (stdout, stderr string) {
	t.Helper()
	var out, errs strings.Builder
	if got := execute(t.Context(), args, &out, &errs); got != status {
		t.Fatalf("varpath %v: exit status %d, want %d\n%s", args, got, status, &errs)
	}
	return out.String(), errs.String()
}

func writeTestFile(t *testing.T, dir, name, text string) string {
	t.Helper()
	path := filepath.Join(dir, name)
	if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
	return path
}

// lineTable is y = 1000 + 3x with a wobble, as a German spreadsheet would save it.
func lineTable() string {
	text := "x;Masse, kg\r\n"
	for i := range 60 {
		x := float64(i*37%60) / 4
		text += strings.ReplaceAll(fmt.Sprintf("%.2f;%.2f\r\n", x, 1000+3*x+math.Sin(float64(i*i))), ".", ",")
	}
	return text
}

func TestFitPredictEvaluate(t *testing.T) {
	dir := t.TempDir()
	data, model, plot := writeTestFile(t, dir, "line.csv", lineTable()), filepath.Join(dir, "line.model"), filepath.Join(dir, "plot.png")
	if out, _ := varpathSays(t, 0, "fit", data, "--target", "masse, kg", "--model", model, "--effort", "0.02"); out != "" {
		t.Errorf("fit wrote %q to standard output", out)
	}

	out, notices := varpathSays(t, 0, "predict", writeTestFile(t, dir, "new.csv", "X\n10\n2\n16\n"), "--model", model,
		"--quantiles", "0.05,0.95", "--samples", "2")
	rows, err := csv.NewReader(strings.NewReader(out)).ReadAll()
	if err != nil || len(rows) != 4 || strings.Join(rows[0], ",") != "mean,sd,q0.05,q0.95,sample1,sample2" ||
		!strings.Contains(notices, "Warning") {
		t.Fatalf("predict wrote\n%s\n%s\n%v", out, notices, err)
	}
	for i, want := range []float64{1030, 1006, 1048} {
		if mean, _ := strconv.ParseFloat(rows[i+1][0], 64); math.Abs(mean-want) > 1.5 {
			t.Errorf("row %d has the mean %g, want %g", i, mean, want)
		}
	}

	out, _ = varpathSays(t, 0, "evaluate", writeTestFile(t, dir, "known.csv", "x;Masse, kg\n1;1003\n5;1015,5\n"), "--model", model,
		"--steps", "16", "--plot", plot)
	for _, phrase := range []string{"on 2 rows", "RMSE", "CRPS", "NLL", "coverage QICE", "bin QICE",
		"PF-ODE with 16 steps can be trusted", "ExpInt with 16 steps should not"} {
		if !strings.Contains(out, phrase) {
			t.Errorf("no %q in\n%s", phrase, out)
		}
	}
	if picture, _ := os.ReadFile(plot); !strings.HasPrefix(string(picture), "\x89PNG") {
		t.Error("evaluate saved no picture")
	}
}

func TestAFailedCommandChangesNothing(t *testing.T) {
	dir := t.TempDir()
	data, model := writeTestFile(t, dir, "line.csv", lineTable()), writeTestFile(t, dir, "old.model", "varpath model 1\n")
	fixture := "../../lib/regress/testdata/v1.model"
	for _, c := range []struct {
		status int
		phrase string
		args   []string
	}{
		{exitFailure, `"height"`, []string{"fit", data, "--target", "height", "--model", model}},
		{exitUsage, "overwrite", []string{"fit", data, "--target", "x", "--model", data}},
		{exitUsage, "not a plain file", []string{"fit", data, "--target", "x", "--model", dir}},
		{exitUsage, "cannot be written", []string{"fit", data, "--target", "x", "--model", filepath.Join(data, "m")}},
		{exitUsage, "target", []string{"fit", data, "--model", model}},
		{exitFailure, "cut short", []string{"predict", data, "--model", model}},
		{exitFailure, "sun", []string{"predict", data, "--model", fixture}},
		{exitUsage, "between 0 and 1", []string{"predict", data, "--model", fixture, "--quantiles", "5,95"}},
		{exitUsage, "expint", []string{"predict", data, "--model", fixture, "--solver", "rk4"}},
		{exitUsage, ".png or .pdf", []string{"evaluate", data, "--model", fixture, "--plot", filepath.Join(dir, "plot.gif")}},
		{exitFailure, "holds no", []string{"benchmark", t.TempDir()}},
	} {
		if out, said := varpathSays(t, c.status, c.args...); out != "" || !strings.Contains(said, c.phrase) {
			t.Errorf("varpath %v wrote %q and said %q, want nothing and %q", c.args, out, said, c.phrase)
		}
	}
	for path, want := range map[string]string{data: lineTable(), model: "varpath model 1\n"} {
		if got, _ := os.ReadFile(path); string(got) != want {
			t.Errorf("%s was changed", path)
		}
	}
}

func TestBenchmarkScoresAFolderAndKeepsItsFits(t *testing.T) {
	dir, models := t.TempDir(), t.TempDir()
	writeTestFile(t, dir, "line.csv", lineTable())
	out, _ := varpathSays(t, 0, "benchmark", dir, "--splits", "3,3", "--effort", "0.02", "--models", models)
	kept, _ := filepath.Glob(filepath.Join(models, "line-3-*.model"))
	cells := strings.Split(out[strings.LastIndex(out, "| line"):], "|")
	crps, err := strconv.ParseFloat(strings.Fields(cells[3])[0], 64)
	// The wobble's standard deviation is 0.7, and the target's 13.
	if err != nil || !(crps > 0.2 && crps < 1) || len(kept) != 1 {
		t.Errorf("kept %v, and wrote\n%s", kept, out)
	}
}
