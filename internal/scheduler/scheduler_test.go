package scheduler_test

import (
	"bytes"
	"encoding/json"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/varpath/varpath/internal/denoise"
	"github.com/varpath/varpath/internal/scheduler"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// exact is the network of 0.3·N(−0.7 + x/2, 0.35²) + 0.7·N(0.4 + x/2, 0.5²) in each coordinate, for a scheduler.
func exact(s scheduler.Scheduler, dim int) denoise.Network {
	run := func(time float64, y []float64, x [][]float64) ([]float64, error) {
		at := s.LevelAt(time)
		output := make([]float64, len(y))
		for i := range y {
			total := 0.0
			for _, c := range [][3]float64{{0.3, -0.7, 0.35 * 0.35}, {0.7, 0.4, 0.5 * 0.5}} {
				mean, variance := c[1]+x[i/dim][0]/2, c[2]
				spread := at.Alpha*at.Alpha*variance + at.Sigma*at.Sigma
				offset := y[i] - at.Alpha*mean
				chance := c[0]*math.Exp(-offset*offset/spread/2)/math.Sqrt(spread) + 1e-300
				output[i] += chance * (at.Clean*(mean+at.Alpha*variance*offset/spread) + at.Noise*at.Sigma*offset/spread)
				total += chance
			}
			output[i] /= total
		}
		return output, nil
	}
	return denoise.Plain{Length: dim, Condition: func(x []float64) ([]float64, error) { return x, nil }, Run: run}
}

// The table holds what diffusers 0.35.2 gives. "make diffusers ARGS=reference" writes it.
func TestEverySettingMatchesDiffusers(t *testing.T) {
	cases := 0
	for line := range bytes.Lines(must(os.ReadFile("testdata/diffusers.jsonl"))) {
		var want struct {
			Config         map[string]any
			Steps, Dim     int
			Eta, Mean, Var float64
			VarSE          float64 `json:"var_se"`
		}
		if err := json.Unmarshal(line, &want); err != nil {
			t.Fatal(err)
		}
		cases++
		s := must(scheduler.New(want.Config))
		s.Eta = want.Eta
		sampler, err := denoise.New(exact(s, want.Dim), 1, s, want.Steps)
		if err != nil {
			t.Errorf("%s%v", line, err)
			continue
		}
		got := must(sampler.Moments(t.Context(), [][]float64{{0.8}}, 0))[0]
		tolerance := 0.002 + 4*want.VarSE/want.Var
		if !(math.Abs(got.Var[0]/want.Var-1) < tolerance && math.Abs(got.Mean[0]-want.Mean) < tolerance*math.Sqrt(want.Var)) {
			t.Errorf("%sgot %+v", line, got)
		}
	}
	if cases < 200 {
		t.Errorf("read only %d cases", cases)
	}
}

func read(t *testing.T, text string) (map[string]any, error) {
	folder := t.TempDir()
	if err := os.WriteFile(filepath.Join(folder, "scheduler_config.json"), []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
	return scheduler.Read(folder)
}

func TestWhatIsNotSupportedIsRefusedByName(t *testing.T) {
	for _, c := range []struct {
		class, settings string
		steps           int
		cause           string
	}{
		{"PNDMScheduler", ``, 10, "PNDMScheduler"},
		{scheduler.DDPM, `"variance_type": "learned_range"`, 10, `"variance_type": "learned_range"`},
		{scheduler.DDPM, `"variance_type": "fixed_large_log"`, 10, "variance_type"},
		{scheduler.DDPM, `"beta_schedule": "laplace"`, 10, "beta_schedule"},
		{scheduler.DDPM, `"beta_end": 20`, 10, "beta_end"},
		{scheduler.DDPM, `"trained_betas": [0.1, 0.2]`, 1, "trained_betas"},
		{scheduler.DDPM, `"clip_sample": "false"`, 10, `"clip_sample": "false"`},
		{scheduler.DDPM, `"snr_shift_scale": 3`, 10, "snr_shift_scale"},
		{scheduler.DDPM, `"num_train_timesteps": 1e12`, 10, "num_train_timesteps"},
		{scheduler.DDPM, `"clip_sample": False`, 10, "not JSON: line 2"},
		{scheduler.DDPM, ``, 1001, "from 1 to 1000 steps"},
		{scheduler.DDIM, `"steps_offset": 1`, 1000, "steps_offset"},
		{scheduler.DDIM, `"timestep_spacing": "trailing"`, 61, "to -1"},
		{scheduler.DDIM, `"rescale_betas_zero_snr": true, "timestep_spacing": "trailing"`, 10, "pure noise"},
		{scheduler.DDIM, `"prediction_type": "flow_prediction"`, 10, "prediction_type"},
		{scheduler.DPMSolver, `"algorithm_type": "dpmsolver"`, 10, "algorithm_type"},
		{scheduler.DPMSolver, `"solver_order": 4`, 10, "solver_order"},
		{scheduler.DPMSolver, `"use_karras_sigmas": true, "use_beta_sigmas": true`, 10, "only one of"},
		{scheduler.DPMSolver, `"lambda_min_clipped": 30`, 10, "lambda_min_clipped"},
		{scheduler.DPMSolver, ``, 1000, "comes twice"},
		{scheduler.UniPC, `"predict_x0": false`, 10, "predict_x0"},
		{scheduler.UniPC, `"solver_p": {"_class_name": "DDIMScheduler"}`, 10, "solver_p"},
		{scheduler.UniPC, `"lower_order_final": false`, 10, "lower_order_final"},
		{scheduler.FlowEuler, `"use_dynamic_shifting": true`, 10, "use_dynamic_shifting"},
	} {
		rest := strings.TrimPrefix(c.settings+`, "_class_name": "`+c.class+`"}`, ",")
		settings, err := read(t, "{\"_diffusers_version\": \"0.35.2\",\n"+rest)
		if err == nil {
			_, err = must(scheduler.New(settings)).Plan(c.steps)
		}
		if err == nil || !strings.Contains(err.Error(), c.cause) {
			t.Errorf("%s with %s: got %v, want %q", c.class, c.settings, err, c.cause)
		}
	}
}

func variance(t *testing.T, s scheduler.Scheduler) float64 {
	return must(must(denoise.New(exact(s, 1), 1, s, 10)).Moments(t.Context(), [][]float64{{0.8}}, 0))[0].Var[0]
}

func TestAFileGivesOneResultHoweverItWasSaved(t *testing.T) {
	const clean = `{"_class_name": "DPMSolverMultistepScheduler", "lambda_min_clipped": -Infinity, "variance_type": null}`
	want := variance(t, must(scheduler.New(map[string]any{"_class_name": scheduler.DPMSolver})))
	for _, text := range []string{
		clean,
		"\ufeff" + strings.ReplaceAll(clean, ", ", ",\r\n"),
		must(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)),
		// A scheduler that was made from another's configuration keeps settings that it does not read.
		strings.Replace(clean, "{", `{"clip_sample": true, "skip_prk_steps": true, "set_alpha_to_one": false, "later": false, `, 1),
	} {
		if got := variance(t, must(scheduler.New(must(read(t, text))))); got != want {
			t.Errorf("%q gives %g, want %g", text, got, want)
		}
	}
}

func TestNullTurnsASwitchOff(t *testing.T) {
	with := func(clip any) float64 {
		return variance(t, must(scheduler.New(map[string]any{"_class_name": scheduler.DDIM, "clip_sample": clip})))
	}
	if with(nil) != with(false) || with(nil) == with(true) {
		t.Errorf("null gives %g, false %g and true %g", with(nil), with(false), with(true))
	}
}

func TestAVariantIsWhatItsLinesGiveInTheFile(t *testing.T) {
	classes := []string{scheduler.DDPM, scheduler.DDIM, scheduler.DPMSolver, scheduler.UniPC, scheduler.Euler, scheduler.FlowEuler}
	for _, class := range classes {
		own := must(scheduler.New(map[string]any{"_class_name": class}))
		if len(own.Variants()) < 2 {
			t.Errorf("%s has %d variants", class, len(own.Variants()))
		}
		for _, method := range own.Variants() {
			variant := method.(scheduler.Scheduler)
			edited := must(scheduler.New(must(read(t, `{"_class_name": "`+class+`", `+variant.Setting()+"}"))))
			if got := variance(t, variant); got != variance(t, edited) || got == variance(t, own) {
				t.Errorf("%s with %s gives %g, the edited file %g, and the original %g",
					class, variant.Setting(), got, variance(t, edited), variance(t, own))
			}
		}
	}
}
