package main

import (
	"archive/zip"
	"bytes"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// array is a NumPy array. One with no values is only a header.
type array struct {
	shape  []int
	values []float64
}

func savez(t testing.TB, arrays map[string]array) string {
	var file bytes.Buffer
	archive := zip.NewWriter(&file)
	for name, a := range arrays {
		entry, err := archive.CreateHeader(&zip.FileHeader{Name: name + ".npy"})
		if err != nil {
			t.Fatal(err)
		}
		header := fmt.Sprintf("{'descr': '<f8', 'fortran_order': False, 'shape': (%s,), }\n",
			strings.Trim(strings.ReplaceAll(fmt.Sprint(a.shape), " ", ", "), "[]"))
		for _, part := range []any{[]byte("\x93NUMPY\x01\x00"), uint16(len(header)), []byte(header), a.values} {
			if err := binary.Write(entry, binary.LittleEndian, part); err != nil {
				t.Fatal(err)
			}
		}
	}
	path := filepath.Join(t.TempDir(), "samples.npz")
	if err := archive.Close(); err != nil || os.WriteFile(path, file.Bytes(), 0o644) != nil {
		t.Fatal("the file cannot be written", err)
	}
	return path
}

// forecast has standard normal responses, and samples whose standard deviation follows the last input.
func forecast(rows, samples, dim, inputs int, seed uint64, sd func(x float64) float64) map[string]array {
	r := rand.New(rand.NewPCG(seed, 0))
	var x, y, drawn []float64
	for range rows {
		for range inputs {
			x = append(x, r.Float64())
		}
		for range dim {
			y = append(y, r.NormFloat64())
		}
		for range samples * dim {
			drawn = append(drawn, sd(x[len(x)-1])*r.NormFloat64())
		}
	}
	return map[string]array{"x": {[]int{rows, inputs}, x}, "y": {[]int{rows, dim}, y}, "samples": {[]int{rows, samples, dim}, drawn}}
}

func constant(sd float64) func(float64) float64 { return func(float64) float64 { return sd } }

// outcome is what a command with a report gave.
type outcome struct {
	status             int
	folder, said, page string
	Verdict            string
	Faults             []struct{ Kind, Along string }
	Scores             map[string]any
	Remedies           []struct{ Kind, Setting, PyTorch string }
}

func runReport(t testing.TB, folder string, args ...string) outcome {
	var stdout, stderr bytes.Buffer
	o := outcome{folder: folder, status: execute(t.Context(), append(slices.Clip(args), "--out", folder), &stdout, &stderr)}
	page, _ := os.ReadFile(filepath.Join(folder, "report.html"))
	o.said, o.page = stderr.String(), string(page)
	if data, err := os.ReadFile(filepath.Join(folder, "verdict.json")); err == nil {
		if err := json.Unmarshal(data, &o); err != nil {
			t.Fatal(err)
		}
	}
	return o
}

func (o outcome) names(kind, along string) bool {
	return slices.Contains(o.Faults, struct{ Kind, Along string }{kind, along})
}

func TestCheckGivesEachWordAndItsStatus(t *testing.T) {
	for _, c := range []struct {
		rows, status int
		sd           float64
		word         string
	}{{2500, 0, 1, "sound"}, {300, 3, 2, "faulty"}, {30, 4, 1, "undecided"}} {
		path := savez(t, forecast(c.rows, 40, 1, 1, 1, constant(c.sd)))
		if o := runReport(t, t.TempDir(), "check", path, "--exit-code"); o.status != c.status || o.Verdict != c.word {
			t.Errorf("want %s: status %d: %s", c.word, o.status, o.said)
		}
		if o := runReport(t, t.TempDir(), "check", path); o.status != 0 || !strings.Contains(o.page, "samples.npz") {
			t.Errorf("without --exit-code: status %d: %s", o.status, o.said)
		}
	}
}

func TestCheckTakesEveryLayoutAlike(t *testing.T) {
	full := forecast(200, 30, 1, 1, 1, constant(2))
	want := runReport(t, t.TempDir(), "check", savez(t, full))
	short := map[string]array{"X": {[]int{200}, full["x"].values}, "y": {[]int{200}, full["y"].values},
		"samples": {[]int{200, 30}, full["samples"].values}, "loss": {[]int{1}, []float64{1}}}
	got := runReport(t, t.TempDir(), "check", savez(t, short))
	if got.Verdict != "faulty" || got.Scores["crps"] != want.Scores["crps"] || !strings.Contains(got.said, `["loss"] are not used`) {
		t.Errorf("got %s, want %s", got.said, want.said)
	}
}

func TestChecksRemedyHoldsOnFreshRows(t *testing.T) {
	sloped := func(x float64) float64 { return 0.6 + x }
	first := runReport(t, filepath.Join(t.TempDir(), "a"), "check", savez(t, forecast(3000, 40, 2, 2, 1, sloped)))
	if !first.names("variance", "x[1]") || len(first.Remedies) != 1 || !strings.Contains(first.Remedies[0].PyTorch, "def rescaled") {
		t.Fatal(first.said)
	}
	args := append([]string{"check", savez(t, forecast(6000, 40, 2, 2, 2, sloped))}, strings.Fields(first.Remedies[0].Setting)...)
	if again := runReport(t, t.TempDir(), args...); again.Verdict != "sound" ||
		!(again.Scores["energy_score"].(float64) < first.Scores["energy_score"].(float64)) {
		t.Error(again.said, first.Scores, again.Scores)
	}
}

// The sampler is exact, but for a step between the second time and the third that doubles the spread.
func TestCheckFindsTheStepFromRestarts(t *testing.T) {
	const rows = 1000
	r := rand.New(rand.NewPCG(1, 1))
	arrays := forecast(rows, 40, 1, 1, 1, constant(2))
	var restarts []float64
	for k, kept := range []float64{0.95, 0.7, 0.3, 0} {
		for _, y := range arrays["y"].values {
			for range 4 {
				restarts = append(restarts, float64(1+k/2)*(kept*y+math.Sqrt(1-kept*kept)*r.NormFloat64()))
			}
		}
	}
	arrays["restarts"] = array{[]int{4, rows, 4}, restarts}
	for want, times := range map[string][]float64{"600 and 300": {10, 300, 600, 999}, "0.4 and 0.7": {0.99, 0.7, 0.4, 0}} {
		arrays["times"] = array{[]int{4}, times}
		o := runReport(t, t.TempDir(), "check", savez(t, arrays))
		if _, err := os.Stat(filepath.Join(o.folder, "restart.csv")); err != nil || !strings.Contains(o.said, "between the times "+want) {
			t.Error(o.said, err)
		}
	}
}

func TestCheckRefusesABadFileByName(t *testing.T) {
	header := func(shape ...int) array { return array{shape: shape} }
	withNaN := forecast(30, 5, 1, 1, 1, constant(1))["samples"]
	withNaN.values[7] = math.NaN()
	for cause, changed := range map[string]map[string]array{
		"samples[1, 2, 0] is NaN":          {"samples": withNaN},
		"must have [30, M, 1]":             {"samples": header(29, 5)},
		"swap its first two axes":          {"samples": header(5, 30)},
		"takes 2 to":                       {"samples": header(30, 1)},
		"cut short":                        {"samples": header(30, 5)},
		"the limit is 33554432":            {"y": header(50_000), "samples": header(50_000, 100_000)},
		"takes 1 to 64":                    {"y": header(30, 65), "samples": header(30, 5, 65)},
		"takes 20 to 50000":                {"y": header(1 << 40), "samples": header(1<<40, 2)},
		"x has the shape [31, 1]":          {"x": header(31, 1)},
		"the limit is 256":                 {"x": header(30, 300)},
		"group has the shape":              {"group": header(29)},
		"needs both or neither":            {"times": header(3)},
		"restarts has the shape [30, 4, 2": {"times": header(3), "restarts": header(30, 4, 2)},
	} {
		arrays := forecast(30, 5, 1, 1, 1, constant(1))
		for name, a := range changed {
			arrays[name] = a
		}
		if o := runReport(t, t.TempDir(), "check", savez(t, arrays)); o.status != 1 || o.page != "" || !strings.Contains(o.said, cause) {
			t.Errorf("status %d: got %q, want %q", o.status, o.said, cause)
		}
	}
	if o := runReport(t, t.TempDir(), "check", saved(t, "rows.npz", "x,y\n")); !strings.Contains(o.said, "numpy.savez") {
		t.Error(o.said)
	}
}

func TestAReportTouchesOnlyItsOwnFiles(t *testing.T) {
	folder := filepath.Dir(saved(t, "restart.csv", "mine"))
	list := func() (names []string) {
		entries, _ := os.ReadDir(folder)
		for _, entry := range entries {
			names = append(names, entry.Name())
		}
		return names
	}
	first := runReport(t, folder, "check", savez(t, forecast(300, 20, 1, 1, 1, constant(2))))
	failed := runReport(t, folder, "check", saved(t, "bad.npz", ""))
	if !slices.Contains(list(), "rescale.json") || failed.page != first.page || !strings.Contains(failed.said, "from an earlier run") {
		t.Errorf("the folder holds %v: %s", list(), failed.said)
	}
	runReport(t, folder, "check", savez(t, forecast(300, 20, 1, 1, 1, constant(1))))
	if want := []string{"report.html", "restart.csv", "verdict.json"}; !slices.Equal(list(), want) {
		t.Errorf("the folder holds %v, want %v", list(), want)
	}
}

// The faulty model is the slower one, because its remedies are tried.
func BenchmarkCheck(b *testing.B) {
	for name, sd := range map[string]func(float64) float64{"sound": constant(1), "faulty": func(x float64) float64 { return 1 + x }} {
		path := savez(b, forecast(10_000, 200, 1, 8, 1, sd))
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				if o := runReport(b, b.TempDir(), "check", path); o.Verdict != name {
					b.Fatal(o.said)
				}
			}
		})
	}
}

// fieldsOf lists the paths to a JSON value's fields.
func fieldsOf(value any, path string) (fields []string) {
	switch v := value.(type) {
	case map[string]any:
		for name, field := range v {
			fields = append(fields, path+"."+name)
			fields = append(fields, fieldsOf(field, path+"."+name)...)
		}
	case []any:
		for _, item := range v {
			fields = append(fields, fieldsOf(item, path)...)
		}
	}
	return fields
}

func TestTheVerdictsFileKeepsItsFields(t *testing.T) {
	fields := func(path string) []string {
		var value any
		data, err := os.ReadFile(path)
		if err != nil || json.Unmarshal(data, &value) != nil {
			t.Fatal(path, "cannot be read", err)
		}
		return fieldsOf(value, "")
	}
	o := runReport(t, t.TempDir(), "check", savez(t, forecast(2500, 200, 1, 1, 1, constant(2))))
	written := fields(filepath.Join(o.folder, "verdict.json"))
	for _, field := range fields("testdata/verdict/v1.json") {
		if !slices.Contains(written, field) {
			t.Errorf("the field %s is gone", field)
		}
	}
}
