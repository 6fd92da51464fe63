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

// pyTorch returns the lines that apply a fitted remedy in the user's own loop. They run in the report's folder.
func (r Report) pyTorch(t remedy.Trial) string {
	if r.Fitted {
		return ""
	}
	switch t.Kind {
	case remedy.OneNumber:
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
	case remedy.ByInput:
		return rescaledPython
	case remedy.Repair:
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
	case remedy.Repair:
		return "In the sampling loop, pass the model's output through this function, with the y and the time that the model was given. " +
			"It holds for this solver and number of steps, and reads repair.csv."
	case remedy.ByInput:
		return fmt.Sprintf("After sampling, pass about %d samples for each row through this function, in %s. It reads %s.",
			r.Verdict.Samples, units, t.File)
	}
	return fmt.Sprintf("After sampling, pass about %d samples for each row through this function.", r.Verdict.Samples)
}
