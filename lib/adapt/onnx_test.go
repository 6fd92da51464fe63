package adapt_test

import (
	"bytes"
	"encoding/csv"
	"math"
	"os"
	"path/filepath"
	"strconv"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/varpath/varpath/internal/key"
	"github.com/varpath/varpath/lib/adapt"
	"github.com/varpath/varpath/lib/chain"
	"github.com/varpath/varpath/lib/dataset"
	"github.com/varpath/varpath/lib/oracle"
	"github.com/varpath/varpath/lib/ou"
	"github.com/varpath/varpath/lib/process"
	"github.com/varpath/varpath/lib/solver"
)

// flow is a rectified flow for Curve-Hetero that PyTorch 2.10 trained and exported.
func flow() adapt.ONNX {
	return adapt.ONNX{Path: "testdata/curve_flow.onnx", Process: process.Flow, Head: process.Velocity,
		YScale: dataset.Scale{Mean: []float64{1.15}, SD: []float64{0.85}}}
}

func TestResultsAreStoredUnderTheFilesHash(t *testing.T) {
	keyOf := func(content []byte, timeScale float64) string {
		spec := flow()
		spec.Path, spec.TimeScale = filepath.Join(t.TempDir(), "model.onnx"), timeScale
		if err := os.WriteFile(spec.Path, content, 0o644); err != nil {
			t.Fatal(err)
		}
		p := chain.Problem{Score: must(spec.Score()), Solvers: solver.Paper(), Grid: ou.Grid{0.1, 1}, Inputs: dataset.Rows(1)}
		p.Score.Label = ou.Label{}
		return must(key.Result("test", p)).Hash
	}
	content := must(os.ReadFile(flow().Path))
	retrained := bytes.Clone(content)
	retrained[len(retrained)/2]++ // a weight
	if first := keyOf(content, 1); first != keyOf(content, 1) || first == keyOf(retrained, 1) || first == keyOf(content, 2) {
		t.Error("the key must follow the file's content and the time scale, and not the path")
	}
}

// The variances are those of diffusers 0.35.2 on this law's exact network.
func TestASchedulerRunsOnAnOracleAndOnAFile(t *testing.T) {
	law := oracle.Mix([]float64{0.3, 0.7}, oracle.Normal(-0.95, 0.35), oracle.Normal(0.15, 0.5))
	truth := oracle.Task{Max: 1, Law: func(float64) oracle.Law { return law }}.Score(dataset.Identity(1))
	const folder = "../../cmd/varpath/testdata/schedulers/"
	for name, want := range map[string]float64{"ddim-default": 0.278002, "ddim-zero-snr": 0.303184, "unipc-default": 0.375362} {
		scheduler := must(adapt.ReadScheduler(folder + name + ".json"))
		file := adapt.ONNX{Path: folder + name + ".onnx", YScale: dataset.Identity(1)}
		for _, s := range []adapt.Sampler{must(scheduler.Sampler(truth, 10)), must(file.Sampler(scheduler, 10))} {
			if got := must(s.Moments(t.Context(), dataset.Rows(-0.5), 0))[0].Var[0]; !(math.Abs(got/want-1) < 1e-3) {
				t.Errorf("%s: got %g, want %g", name, got, want)
			}
		}
	}
}

func TestTheONNXSlopeIsTheDifferenceQuotient(t *testing.T) {
	const h = 0.01
	field := must(chain.Evaluate(t.Context(), must(flow().Score()), dataset.Rows(0.3, 2.7), []float64{0.05, 1, 6},
		[]float64{0.4 - h, 0.4, 0.4 + h}))
	for i := range field.Score {
		for j, s := range field.Score[i] {
			if got, want := field.Slope[i][j][1], (s[2]-s[0])/(2*h); !(math.Abs(got/want-1) < 5e-3) { // the network is float32
				t.Errorf("input %d, time %d: the slope is %g, and the quotient %g", i, j, got, want)
			}
		}
	}
}

// The table holds what Euler's method reaches in PyTorch.
func TestEulerOnTheONNXFlowMatchesPyTorch(t *testing.T) {
	score := must(flow().Score())
	rows := must(csv.NewReader(bytes.NewReader(must(os.ReadFile("testdata/curve_flow.csv")))).ReadAll())[1:]
	for _, row := range rows {
		number := func(j int) float64 { return must(strconv.ParseFloat(row[j], 64)) }
		y, weights := floats.Span(make([]float64, 241), -7, 7), make([]float64, 241)
		for n, z := range y {
			weights[n] = math.Exp(-z * z / 2)
		}
		times := floats.Span(make([]float64, int(number(1))+1), 0.995, 0.005)
		for k, s := range times[:len(times)-1] {
			time, c, _ := process.Flow.ToOU(s)
			field := must(chain.Evaluate(t.Context(), score, dataset.Rows(number(0)), []float64{time},
				floats.ScaleTo(make([]float64, len(y)), 1/c, y)))
			for n, value := range field.Score[0][0] {
				y[n] += (times[k+1] - s) * -(y[n] + s*value/c) / (1 - s)
			}
		}
		mean, variance := stat.PopMeanVariance(flow().YScale.Restore(y), weights)
		if !(math.Abs(mean/number(2)-1) < 1e-5 && math.Abs(variance/number(3)-1) < 1e-5) {
			t.Errorf("%v: got %.7g and %.7g", row, mean, variance)
		}
	}
	if len(rows) != 6 {
		t.Errorf("read %d rows", len(rows))
	}
}

func TestAnONNXFileThatDoesNotFitIsNamed(t *testing.T) {
	content := must(os.ReadFile(flow().Path))
	write := func(content []byte) string {
		path := filepath.Join(t.TempDir(), "model.onnx")
		if err := os.WriteFile(path, content, 0o644); err != nil {
			t.Fatal(err)
		}
		return path
	}
	for cause, change := range map[string]func(*adapt.ONNX){
		`named "time" to spare for T`:    func(o *adapt.ONNX) { o.T = "time" },
		"the YScale has 2":               func(o *adapt.ONNX) { o.YScale = dataset.Identity(2) },
		"the XScale: x has the length 3": func(o *adapt.ONNX) { o.XScale = dataset.Identity(3) },
		"needs the YScale":               func(o *adapt.ONNX) { o.YScale = dataset.Scale{} },
		"the head":                       func(o *adapt.ONNX) { o.Head = "" },
		"a process needs":                func(o *adapt.ONNX) { o.Process = process.Process{} },
		"no such file":                   func(o *adapt.ONNX) { o.Path += "x" },
		"cannot be read as ONNX":         func(o *adapt.ONNX) { o.Path = write(content[:len(content)/2]) },
		"Xemm":                           func(o *adapt.ONNX) { o.Path = write(bytes.ReplaceAll(content, []byte("Gemm"), []byte("Xemm"))) },
		"the limit is 4 GiB": func(o *adapt.ONNX) {
			if o.Path = write(nil); os.Truncate(o.Path, 5<<30) != nil {
				t.Fatal("the file cannot grow")
			}
		},
	} {
		spec := flow()
		change(&spec)
		_, err := spec.Score()
		refused(t, err, cause)
	}
}
