package report

import (
	_ "embed"
	"fmt"
	"strconv"
	"strings"

	"github.com/varpath/varpath/internal/remedy"
)

var (
	//go:embed python/repaired.py
	repairedPython string
	//go:embed python/rescaled.py
	rescaledPython string
)

// inSchedulerFile says that a setting is a part of a scheduler's JSON, and no flag.
func inSchedulerFile(setting string) bool { return strings.HasPrefix(setting, `"`) }

// hasScheduler says that the sampler is one of diffusers'. Ours are selected by a flag.
func (r Report) hasScheduler() bool {
	return r.hasSampler() && !strings.HasPrefix(r.about.Setting, "--")
}

// pyTorch returns the lines that apply a remedy in the user's own loop. They run in the report's folder.
// There are none for a solver or steps in a loop that we know nothing of.
func (r Report) pyTorch(t remedy.Trial) string {
	if r.Fitted {
		return ""
	}
	switch {
	case t.Kind == remedy.Steps && r.hasScheduler():
		return fmt.Sprintf("scheduler.set_timesteps(%s)\n", strings.TrimPrefix(t.Setting, "--steps "))
	case inSchedulerFile(t.Setting):
		return fmt.Sprintf(`import json

import diffusers

changes = json.loads('{%s}')
kind = getattr(diffusers, changes.pop("_class_name", type(scheduler).__name__))
scheduler = kind.from_config(scheduler.config, **changes)
`, t.Setting)
	case t.Kind == remedy.OneNumber:
		var factors []string
		for _, stretch := range r.OneNumber {
			factors = append(factors, strconv.FormatFloat(stretch.Factor, 'g', 6, 64))
		}
		return fmt.Sprintf(`import torch


def rescaled(samples: torch.Tensor) -> torch.Tensor:
    """Rescale samples of the shape [rows, M, d]."""
    mean = samples.mean(1, keepdim=True)
    return mean + samples.new_tensor([%s]) * (samples - mean)
`, strings.Join(factors, ", "))
	case t.Kind == remedy.ByInput:
		return rescaledPython
	case t.Kind == remedy.Repair:
		return repairedPython
	}
	return ""
}

// use says where those lines go.
func (r Report) use(t remedy.Trial) string {
	units := "the units of the file's samples"
	if r.hasSampler() {
		units = "the model's standardized units, with x in the data's"
	}
	switch t.Kind {
	case remedy.Variant, remedy.Steps:
		return "Do this before the sampling loop."
	case remedy.Repair:
		return "In the sampling loop, pass the model's output through this function, with the y and the time that the model was given. " +
			"It holds for this solver and number of steps, and reads repair.csv."
	case remedy.ByInput:
		return fmt.Sprintf("After sampling, pass about %d samples for each row through this function, in %s. It reads %s.",
			r.Verdict.Samples, units, t.File)
	}
	return fmt.Sprintf("After sampling, pass about %d samples for each row through this function.", r.Verdict.Samples)
}
