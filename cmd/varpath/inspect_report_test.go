package main

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/varpath/varpath/lib/inspect"
	"github.com/varpath/varpath/lib/oracle"
	"github.com/varpath/varpath/lib/ou"
)

// exact.onnx is the true OU score of N(x/2, 0.25).
const exactFlags = "inspect testdata/verdict/exact.onnx --process ou --head score --target y "

// exactRows draws rows of that law. Each run of some rows is one subject, and shares its noise.
func exactRows(t *testing.T, rows, run int, seed uint64) string {
	r, text, noise := rand.New(rand.NewPCG(seed, 0)), "x,y,subject\n", 0.0
	for i := range rows {
		if i%run == 0 {
			noise = r.NormFloat64() / 2
		}
		x := 2*r.Float64() - 1
		text += fmt.Sprintf("%g,%g,s%d\n", x, x/2+noise, i/run)
	}
	return saved(t, "rows.csv", text)
}

func TestInspectJudgesTheKnownCases(t *testing.T) {
	run := func(name string) outcome {
		return runReport(t, t.TempDir(), strings.Fields(exactFlags+"--solver heun --held-out testdata/verdict/"+name+".csv")...)
	}
	if o := run("few"); o.Verdict != "undecided" || !strings.Contains(o.said, "rows would decide") {
		t.Error(o.said)
	}
	if o := run("uneven"); !o.names("variance", "x") || len(o.Remedies) != 1 || o.Remedies[0].Kind != "rescale-by-x" {
		t.Error(o.said)
	}
	if o := run("skewed"); !o.names("shape", "") || len(o.Remedies) != 0 || !strings.Contains(o.said, "No remedy was found") {
		t.Error(o.said)
	}
}

func TestEachOfInspectsRemediesGivesItsVerdict(t *testing.T) {
	args := strings.Fields(exactFlags + "--solver euler --steps 12 --group subject --held-out " + exactRows(t, 2000, 1, 1))
	first := runReport(t, t.TempDir(), args...)
	if first.Verdict != "faulty" || len(first.Remedies) < 2 {
		t.Fatal(first.said)
	}
	for _, remedy := range first.Remedies {
		line := strings.Join(args, " ") + " " + remedy.Setting
		if strings.HasPrefix(remedy.Setting, "--solver") {
			line = strings.Replace(line, "--solver euler ", "", 1)
		}
		if again := runReport(t, t.TempDir(), strings.Fields(line)...); again.Verdict != "sound" {
			t.Errorf("%s: %s", remedy.Setting, again.said)
		}
	}
}

func TestInspectTakesGroups(t *testing.T) {
	args := strings.Fields(exactFlags + "--solver heun --steps 16 --held-out " + exactRows(t, 400, 10, 1))
	o := runReport(t, t.TempDir(), append(args, "--group", "subject")...)
	repair, err := inspect.Load(filepath.Join(o.folder, "repair.json"))
	if o.Verdict != "undecided" || !strings.Contains(o.said, "in 40 independent units") || err != nil || repair.Changed() {
		t.Error(o.said, err)
	}
	if o := runReport(t, t.TempDir(), append(args, "--columns", "x", "--group", "site")...); !strings.Contains(o.said, "--group") {
		t.Error(o.said)
	}
}

// The table is the score of N(x, 0.25), too flat and too high past t = 3.
func TestInspectFindsAndMendsAFaultyTable(t *testing.T) {
	scores := "x,t,y,score\n"
	for n := range 81 {
		time := 1e-3 * math.Pow(1e4, float64(n)/80)
		for _, x := range []float64{0, 1} {
			for _, y := range []float64{-9, 9} {
				m, v := ou.Moments(time, x, 0.25)
				scores += fmt.Sprintf("%g,%g,%g,%g\n", x, time, y, (m-y)/v+0.1*(y+1)*min(1, max(0, time-3)))
			}
		}
	}
	data, _ := oracle.Task{Max: 1, Law: func(x float64) oracle.Law { return oracle.Normal(x, 0.5) }}.Draw(oracle.Sizes{Train: 2000}, 1)
	const target = "<script>alert(1)</script>"
	rows := target + ",=<b>x\n"
	for i, x := range data.Train.X {
		rows += fmt.Sprintf("%g,%g\n", data.Train.Y[i][0], x[0])
	}
	args := []string{"inspect", saved(t, "s.csv", scores), "--solver", "heun", "--steps", "24", "--held-out", saved(t, "rows.csv", rows),
		"--target", target}
	o := runReport(t, t.TempDir(), args...)
	for _, want := range []string{"<strong>Faulty", "Three quarters of the error in the variance", "&lt;script&gt;", "&lt;b&gt;"} {
		if !strings.Contains(o.page, want) || strings.Contains(o.page, "<script") {
			t.Errorf("the report lacks %q, or has a script: %s", want, o.said)
		}
	}
	if curves, _ := os.ReadFile(filepath.Join(o.folder, "restart.csv")); strings.Count(string(curves), "\n") != 1+7*25 {
		t.Errorf("the curves have %d lines", strings.Count(string(curves), "\n"))
	}
	if again := runReport(t, t.TempDir(), append(args, "--repair", filepath.Join(o.folder, "repair.json"))...); again.Verdict != "sound" {
		t.Error(o.said, again.said)
	}
}

// The rows have half the spread of those that the network learned, so that every remedy is tried.
func BenchmarkInspect(b *testing.B) {
	r, text := rand.New(rand.NewPCG(1, 0)), "x,y\n"
	for range 1000 {
		x := oracle.Curve.Min + r.Float64()*(oracle.Curve.Max-oracle.Curve.Min)
		text += fmt.Sprintf("%g,%g\n", x, oracle.Curve.Mean(x)+math.Sqrt(oracle.Curve.Var(x))*r.NormFloat64()/2)
	}
	path := filepath.Join(b.TempDir(), "rows.csv")
	if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
		b.Fatal(err)
	}
	for _, steps := range []string{"8", "32", "128"} {
		b.Run(steps, func(b *testing.B) {
			for b.Loop() {
				args := append(flowFlags, "--held-out", path, "--target", "y", "--steps", steps)
				if o := runReport(b, b.TempDir(), args...); o.Verdict != "faulty" {
					b.Fatal(o.said)
				}
			}
		})
	}
}
