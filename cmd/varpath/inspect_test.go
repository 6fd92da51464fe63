package main

import (
	"bytes"
	"encoding/csv"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/varpath/varpath/lib/oracle"
)

const flowFile = "../../lib/adapt/testdata/curve_flow.onnx"

var flowFlags = strings.Fields("inspect " + flowFile + " --process flow --head velocity --y-mean 1.15 --y-sd 0.85")

func records(t *testing.T, args ...string) [][]string {
	t.Helper()
	var stdout, stderr bytes.Buffer
	if status := execute(t.Context(), args, &stdout, &stderr); status != 0 {
		t.Fatalf("%v: status %d: %s", args, status, &stderr)
	}
	all, err := csv.NewReader(&stdout).ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	return all
}

func saved(t *testing.T, name, text string) string {
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
	return path
}

func within(got, want string, share float64) bool {
	a, _ := strconv.ParseFloat(got, 64)
	b, _ := strconv.ParseFloat(want, 64)
	return math.Abs(a/b-1) < share
}

func TestInspectMatchesPyTorch(t *testing.T) {
	text, _ := os.ReadFile("../../lib/adapt/testdata/curve_flow.csv")
	want, _ := csv.NewReader(bytes.NewReader(text)).ReadAll()
	for n, inputs := range []string{"x,note\n0.3,a\n1.5,b\n2.7,c\n", "0.3\n1.5\n2.7"} {
		got := records(t, append(flowFlags, "--inputs", saved(t, "x.csv", inputs), "--solver", "euler", "--steps", want[1+n][1],
			"--from", "0.995", "--to", "0.005", "--spacing", "uniform", "--columns", "1")...)
		if len(got) != 4 || strings.Join(got[0], ",") != "row,solver,mean,var" {
			t.Fatal(got)
		}
		for i, row := range got[1:] {
			if w := want[1+n+2*i]; row[0] != strconv.Itoa(i+1) || row[1] != "euler" || !within(row[2], w[2], 1e-4) ||
				!within(row[3], w[3], 1e-4) {
				t.Errorf("got %v, want %v", row, w)
			}
		}
	}
}

func TestInspectTakesAFittedModel(t *testing.T) {
	const model = "../../lib/regress/testdata/v1.model"
	rows := "picked,slope,sun,yield,grade\n"
	for i := range 30 {
		rows += fmt.Sprintf("2020-06-01,north,%d,%d,3\n", i%7, 900+i%3)
	}
	path, out := saved(t, "rows.csv", rows), t.TempDir()
	got := records(t, "inspect", model, "--inputs", path, "--target", "yield", "--solver", "unipc", "--steps", "8", "--held-out", path,
		"--out", out)
	want := records(t, "predict", path, "--model", model, "--solver", "unipc", "--steps", "8")
	page, _ := os.ReadFile(filepath.Join(out, "report.html"))
	if len(got) != 31 || !within(got[5][2], want[5][0], 1e-5) || !bytes.Contains(page, []byte("<strong>Faulty")) {
		t.Errorf("got %v, and predict gives %v:\n%.1500s", got[5], want[5], page)
	}
}

func TestInspectNamesAMistake(t *testing.T) {
	x := saved(t, "x.csv", "x\n1\n2\n")
	for cause, flags := range map[string]string{
		"must be ou": "--process linear", "the head": "--head eps", "only for --process vp": "--beta 1,2",
		"says nothing": "--from 1 --head noise", "noisy time": "--from 0.001",
		"unknown solver": "--solver rk4", "the spacing": "--spacing even", "positive": "--y-sd 0", `named "time"`: "--t-name time",
		"needs --target": "--held-out " + x + " --out " + t.TempDir(), `["a" "b"]`: "--inputs " + saved(t, "two.csv", "a,b\n1,2\n"),
		"line 3": "--inputs " + saved(t, "gap.csv", "x\n1\nNA\n2\n"),
	} {
		var stdout, stderr bytes.Buffer
		status := execute(t.Context(), append(append(flowFlags, "--inputs", x), strings.Fields(flags)...), &stdout, &stderr)
		if status == 0 || stdout.Len() > 0 || !strings.Contains(stderr.String(), cause) {
			t.Errorf("%s: status %d: %s", flags, status, &stderr)
		}
	}
}

func TestSurveyScoresEachSolverBeforeAndAfter(t *testing.T) {
	data, _ := oracle.Task{Max: 1, Law: func(x float64) oracle.Law { return oracle.Normal(10*x, 2) }}.Draw(oracle.Sizes{Train: 1500}, 1)
	rows := ""
	for i, x := range data.Train.X {
		rows += fmt.Sprintf("%g %g\n", x[0], data.Train.Y[i][0])
	}
	got := records(t, "survey", filepath.Dir(saved(t, "line.txt", rows)), "--budget", "smoke", "--store", t.TempDir(), "--recipes",
		"calibrated", "--splits", "0,1")
	// A normal law's CRPS is σ/√π.
	if ode := got[3]; len(got) != 7 || ode[2] != "PF-ODE" || got[6][3] != "true" || !within(ode[4], "0.94", 0.05) ||
		!within(ode[6], "1.128", 0.15) ||
		!within(ode[8], "1", 0.3) {
		t.Error(got)
	}
}
