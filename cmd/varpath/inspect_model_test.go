package main

import (
	"bytes"
	"encoding/csv"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/varpath/varpath/internal/remedy"
	"github.com/varpath/varpath/lib/inspect"
)

const schedulers, models = "testdata/schedulers/", "testdata/models/"

func numberIn(t *testing.T, text string) float64 {
	t.Helper()
	value, err := strconv.ParseFloat(text, 64)
	if err != nil {
		t.Fatal(err)
	}
	return value
}

// said runs a command line, and returns its status and what it wrote to standard error.
func said(t *testing.T, line string) (int, string) {
	var stdout, stderr bytes.Buffer
	status := execute(t.Context(), strings.Fields(line), &stdout, &stderr)
	return status, stderr.String()
}

// The table holds what diffusers 0.35.2 gives in its own loop, on exact networks that PyTorch exported.
func TestInspectMatchesDiffusers(t *testing.T) {
	text, _ := os.ReadFile(schedulers + "moments.csv")
	rows, err := csv.NewReader(bytes.NewReader(text)).ReadAll()
	if err != nil || len(rows) != 29 {
		t.Fatal(len(rows), err)
	}
	for _, want := range rows[1:] {
		path := schedulers + want[0]
		got := records(t, "inspect", path+".onnx", "--scheduler", path+".json", "--steps", want[1], "--inputs", schedulers+"x.csv")
		line := got[int(numberIn(t, want[2]))]
		mean, variance, slack := numberIn(t, want[3]), numberIn(t, want[4]), 3*numberIn(t, want[5])
		meanMiss, varianceMiss := numberIn(t, line[2])-mean, numberIn(t, line[3])-variance
		t.Logf("%s: %.2f%% of the sd, %.2f%% of the variance", want[:3], 100*meanMiss/math.Sqrt(variance), 100*varianceMiss/variance)
		if !(math.Abs(meanMiss) < 0.01*math.Sqrt(variance)+slack && math.Abs(varianceMiss) < 0.01*variance+slack) {
			t.Errorf("got %v, want %v", line, want)
		}
	}
}

// Each file is the exact network of N(0.8·x, 0.25).
func TestInspectRunsAModelAsItWasExported(t *testing.T) {
	x := saved(t, "x.csv", "x\n1\n")
	for _, c := range []struct {
		options        string
		mean, variance float64
	}{
		{"noise-at-zero.onnx --process cfm --head velocity --solver heun", 0.794, 0.250},
		{"noise-at-zero.onnx --process cfm --from 0 --to 1 --solver midpoint", 0.8, 0.25},
		{"two-outputs.onnx --process vp --head noise --output noise --solver heun", 0.796, 0.251},
		{"own-betas.onnx --process vp --head noise --beta 0.01,10 --solver heun", 0.767, 0.250},
		{"whole-steps.onnx --process vp --head noise --time-scale 1000 --solver heun", 0.797, 0.25},
		{"activation.onnx --process flow --head velocity --solver heun", 0.794, 0.250},
		{"identity.onnx --process flow --head velocity --solver heun", 0.794, 0.250},
		{"last-step.onnx --process vp --head noise --steps 20 --solver dpm++2m", 0.8, 0.231},
		{"last-step.onnx --process vp --head noise --steps 20 --solver dpm++2m-sde", 0.8, 0.235},
		{"last-step.onnx --process vp --head noise --steps 20 --solver unipc", 0.8, 0.232},
		{"last-step.onnx --process vp --head noise --steps 20 --solver unipc --last-step full", 0.8, 0.376},
	} {
		got := records(t, strings.Fields("inspect "+models+c.options+" --inputs "+x)...)[1]
		t.Log(c.options, got)
		if !(math.Abs(numberIn(t, got[2])-c.mean) < 0.01 && math.Abs(numberIn(t, got[3])/c.variance-1) < 0.01) {
			t.Errorf("%s: got %v, want %g and %g", c.options, got, c.mean, c.variance)
		}
	}
}

// heldOut returns the flags for a report on rows of N(0.8·x, 0.25).
func heldOut(t *testing.T) string {
	random := rand.New(rand.NewPCG(1, 1))
	rows := "x,y\n"
	for range 200 {
		x := 2*random.Float64() - 1
		rows += fmt.Sprintf("%g,%g\n", x, 0.8*x+0.5*random.NormFloat64())
	}
	return " --held-out " + saved(t, "rows.csv", rows) + " --target y --out " + filepath.Join(t.TempDir(), "report")
}

func TestInspectStopsAWrongDescription(t *testing.T) {
	x, rows := " --inputs "+saved(t, "x.csv", "x\n1\n"), heldOut(t)
	ddim := "../schedulers/ddim-trailing.onnx --scheduler " + schedulers
	for _, c := range [][2]string{
		{"noise-at-zero.onnx --process flow --head velocity" + x, "It fits with --process cfm."},
		{"two-outputs.onnx --process vp --head noise" + x, `["clean" "noise"]: say which one to use with --output`},
		{"two-outputs.onnx --process vp --head noise --output clean" + x, "It fits with --head denoiser."},
		{"own-betas.onnx --process vp --head noise" + x, "--beta 0.01,10"},
		{"whole-steps.onnx --process vp --head noise" + x, "--time-scale 1000"},
		{"identity.onnx --process flow --head velocity --y-name x --x-name y" + x, "It fits with --y-name y --x-name x."},
		{ddim + "ddim-offset.json" + x, `"prediction_type": "v_prediction"`},
		{ddim + "ddim-trailing.json --solver heun" + x, "--solver does not go with --scheduler"},
		{"last-step.onnx --process vp --head noise --beta 0.0001,0.02" + x, "multiply"},
		{"last-step.onnx --process vp --head noise --solver heun --churn 3" + x, "only for --solver churn"},
		{"last-step.onnx --process vp --head v" + rows, "It fits with --head noise."},
		{"last-step.onnx --process cosine --head noise" + rows, "It fits with --process vp"},
		{"noise-at-zero.onnx --process flow --head velocity" + rows, "It fits with --process cfm."},
		{"whole-steps.onnx --process vp --head noise --time-scale 100" + rows, "It fits with --time-scale 1000"},
		{"last-step.onnx --process vp --head noise --y-sd 2" + rows, "--y-sd 0.9"},
	} {
		if status, text := said(t, "inspect "+models+c[0]); status == 0 || !strings.Contains(text, c[1]) {
			t.Errorf("%s: status %d, want %q in: %s", c[0], status, c[1], text)
		}
	}
}

func TestInspectSaysWhatItAssumes(t *testing.T) {
	line := "inspect " + models + "identity.onnx --process flow --head velocity --solver euler --inputs " + saved(t, "x.csv", "x\n1\n")
	for flags, want := range map[string]string{
		"":                                      "give --y-mean and --y-sd",
		"--y-sd 1 --x-mean 0.5 --x-sd 0.1":      "far from the 0.5 and 0.1",
		"--y-sd 1 --x-mean 0.5 --x-sd 1":        "",
		"--y-sd 1 --head v --trust-description": "",
	} {
		if status, text := said(t, line+" "+flags); status != 0 || !strings.Contains(text, want) || want == "" && text != "" {
			t.Errorf("%s: status %d, want %q in: %s", flags, status, want, text)
		}
	}
}

func TestARepairAppliesToTheInputs(t *testing.T) {
	line := "inspect " + models + "identity.onnx --process flow --head velocity --solver heun --inputs " + saved(t, "x.csv", "x\n1\n")
	varianceWith := func(name string, text []byte) float64 {
		return numberIn(t, records(t, strings.Fields(line+" --repair "+saved(t, name, string(text)))...)[1][3])
	}
	rescaling, _ := remedy.Rescaling{{Factor: 2}}.JSON()
	if got := varianceWith("rescale.json", rescaling); !(math.Abs(got-1) < 0.01) {
		t.Errorf("twice the standard deviation gives the variance %g", got)
	}
	// This repair replaces the score by −y, which is that of N(0, 1).
	constant := func(v float64) [][]float64 { return [][]float64{{v, v}} }
	repair, _ := inspect.Repair{Time: []float64{1e-6, 20}, A: constant(0), B: constant(-1), C: constant(0)}.JSON()
	if got := varianceWith("repair.json", repair); !(math.Abs(got-1) < 0.01) {
		t.Errorf("the repair gives the variance %g", got)
	}
}
