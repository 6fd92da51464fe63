package adapt

import (
	"cmp"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/gomlx/gomlx/pkg/core/graph"

	"github.com/varpath/varpath/internal/denoise"
	"github.com/varpath/varpath/internal/onnx"
	"github.com/varpath/varpath/lib/dataset"
	"github.com/varpath/varpath/lib/ou"
	"github.com/varpath/varpath/lib/process"
)

// ONNX describes a network in an ONNX file, which ONNX Runtime runs. The file cannot say how it was trained.
// So YScale is required, and Score needs Process and Head too.
type ONNX struct {
	Path    string
	Process process.Process
	Head    process.Head
	// T, Y and X name its inputs for the time, the noisy response and x. They are needed only where the usual names and the
	// shapes do not tell. X may list several inputs, with commas. Output chooses among several outputs.
	T, Y, X, Output string
	// TimeScale multiplies the time, for a network that counts it in other units. The default is 1.
	TimeScale float64
	// XScale standardizes x for the network. Without it, the network gets x in the data's units.
	XScale dataset.Scale
	// YScale is how the network's y was standardized. Results are in those units, so give the oracle the same.
	YScale dataset.Scale
}

// Score reads the file, and returns its network as an OU score. Its slope in y is a central difference.
// A lab stores its results under the file's hash.
func (o ONNX) Score() (ou.Score, error) {
	_, _, headErr := o.Head.Target(1, 1)
	_, _, processErr := o.Process.ToOU(o.Process.End / 2)
	if err := cmp.Or(processErr, headErr); err != nil {
		return ou.Score{}, fmt.Errorf("%s: %w", o.Path, err)
	}
	file, network, err := o.open()
	if err != nil {
		return ou.Score{}, err
	}
	timeScale := cmp.Or(o.TimeScale, 1)
	if file.WholeTime() && o.Process.From*timeScale < 2 {
		return ou.Score{}, fmt.Errorf("%s: its time is a whole number: set TimeScale to the number of timesteps in training", o.Path)
	}
	model := ou.Score{
		Label:     ou.Label{Name: filepath.Base(o.Path)},
		Dim:       file.Dim,
		Condition: network.Condition,
		Graph:     func(q ou.Query) *graph.Node { return q.Plain },
		PlainID:   fmt.Sprintf("%s %q %v", file.Hash, file.Names(), timeScale),
		Plain: func(time float64, _, y []float64, conditions [][]float64) ([]float64, error) {
			return file.Run(timeScale*time, y, conditions)
		},
	}
	return o.Process.Score(o.Head, model), nil
}

// Sampler reads the file, and returns its network under a scheduler, which gives the process and the head.
func (o ONNX) Sampler(s Scheduler, steps int) (Sampler, error) {
	method, err := s.method()
	if err != nil {
		return nil, err
	}
	_, network, err := o.open()
	if err != nil {
		return nil, err
	}
	return asSampler(denoise.New(network, o.TimeScale, method, steps))
}

// fieldNames turns the command's flags in a message into this type's fields.
var fieldNames = strings.NewReplacer("--t-name", "T", "--y-name", "Y", "--x-name", "X", "--output", "Output",
	"--x-mean and --x-sd", "the XScale")

func (o ONNX) open() (*onnx.Network, denoise.Plain, error) {
	fail := func(err error) (*onnx.Network, denoise.Plain, error) {
		return nil, denoise.Plain{}, fmt.Errorf("%s: %s", o.Path, fieldNames.Replace(err.Error()))
	}
	dim := len(o.YScale.Mean)
	if err := o.YScale.Validate(dim); err != nil {
		return fail(fmt.Errorf("it needs the YScale that standardized its y, or dataset.Identity if none did: %w", err))
	}
	names := onnx.Names{Time: o.T, Y: o.Y, Output: o.Output}
	if o.X != "" {
		names.X = strings.Split(o.X, ",")
	}
	file, err := onnx.Open(o.Path, names, dim)
	if err != nil {
		return fail(err)
	}
	if file.Dim != dim {
		return fail(fmt.Errorf("its response has the length %d, and the YScale has %d", file.Dim, dim))
	}
	network, err := file.Standardizing(o.XScale)
	if err != nil {
		return fail(err)
	}
	return file, network, nil
}
