// Package engine is the plumbing between the mathematics and GoMLX: compiled programs that return
// errors, the layers that the networks share, and one resumable training loop.
package engine

import (
	"errors"
	"fmt"

	"github.com/gomlx/gomlx/backends"
	"github.com/gomlx/gomlx/pkg/core/dtypes"
	"github.com/gomlx/gomlx/pkg/core/graph"
	"github.com/gomlx/gomlx/pkg/core/tensors"

	"github.com/varpath/varpath/lib/backend"
)

// Program is a graph that is compiled on first use, once for each shape of its arguments.
// Several goroutines may run it at once.
type Program struct {
	exec   *graph.Exec
	device backends.Backend
}

// NewProgram returns a program for the backend in use.
func NewProgram(build func(args []*graph.Node) []*graph.Node) (*Program, error) {
	device, err := backend.Get()
	if err != nil {
		return nil, err
	}
	return NewProgramOn(device, build)
}

// NewProgramOn returns a program for a given backend.
func NewProgramOn(device backends.Backend, build func(args []*graph.Node) []*graph.Node) (*Program, error) {
	exec, err := graph.NewExec(device, func(args []*graph.Node) []*graph.Node {
		var outputs []*graph.Node
		// GoMLX recovers only panics that carry an error, and a graph may be a user's code.
		if err := Guard(func() error { outputs = build(args); return nil }); err != nil {
			panic(err)
		}
		return outputs
	})
	if err != nil {
		return nil, err
	}
	return &Program{exec, device}, nil
}

// Run runs the program on arguments that the caller keeps, followed by arguments that it frees.
func (p *Program) Run(kept []*tensors.Tensor, spent ...*tensors.Tensor) (outputs []*tensors.Tensor, err error) {
	defer Free(spent...)
	args := make([]any, 0, len(kept)+len(spent))
	for _, group := range [][]*tensors.Tensor{kept, spent} {
		for _, t := range group {
			args = append(args, t)
		}
	}
	err = Guard(func() (err error) {
		if err = p.upload(kept); err == nil {
			outputs, err = p.exec.Exec(args...)
		}
		return err
	})
	return outputs, err
}

// upload puts tensors on the device. GoMLX does that at first use, but it checks a tensor without
// its lock, so another goroutine could find a shared one half moved.
func (p *Program) upload(shared []*tensors.Tensor) error {
	for _, t := range shared {
		if _, err := t.Buffer(p.device, 0); err != nil {
			return err
		}
	}
	return nil
}

// Close frees the compiled code.
func (p *Program) Close() { p.exec.Finalize() }

// Free releases tensors at once. The garbage collector cannot see their memory, and would be late.
func Free(list ...*tensors.Tensor) {
	for _, t := range list {
		if t != nil {
			_ = t.FinalizeAll() // fails only when the backend is gone, and the memory with it
		}
	}
}

// Tensor returns a tensor with a copy of the values.
func Tensor[T dtypes.Supported](values []T, dims ...int) *tensors.Tensor {
	return tensors.FromFlatDataAndDimensions(values, dims...)
}

// Matrix returns a tensor with a copy of the values, cut into the given number of rows.
func Matrix[T dtypes.Supported](values []T, rows int) *tensors.Tensor {
	return Tensor(values, rows, len(values)/rows)
}

// AppendFloats appends values in the networks' precision.
func AppendFloats(dst []float32, values []float64) []float32 {
	for _, v := range values {
		dst = append(dst, float32(v))
	}
	return dst
}

// Take copies a tensor's leading values into dst and frees the tensor.
func Take[T dtypes.Supported](dst []T, t *tensors.Tensor) error {
	defer Free(t)
	return Guard(func() error { return tensors.ConstFlatData(t, func(values []T) { copy(dst, values) }) })
}

// Guard runs work and turns a panic, which is how GoMLX reports most errors, into an error.
func Guard(work func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = errors.New(fmt.Sprint(cause))
		}
	}()
	return work()
}
