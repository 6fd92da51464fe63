// Package engine is the plumbing between the mathematics and GoMLX: compiled programs that return
// errors, the layers that the networks share, and one resumable training loop.
package engine

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/gomlx/gomlx/backends"
	"github.com/gomlx/gomlx/pkg/core/dtypes"
	"github.com/gomlx/gomlx/pkg/core/graph"
	"github.com/gomlx/gomlx/pkg/core/shapes"
	"github.com/gomlx/gomlx/pkg/core/tensors"

	"github.com/varpath/varpath/internal/backend"
)

// Program is a graph that is compiled on first use, once for each shape of its arguments.
// Several goroutines may run it at once.
type Program struct {
	device   backends.Backend
	build    builder
	mutex    sync.Mutex
	variants []variant
}

// A builder may be called more than once, and must build the same graph each time.
type builder = func(args []*graph.Node) []*graph.Node

// NewProgram returns a program for the backend in use.
func NewProgram(build builder) (*Program, error) {
	device, err := backend.Get()
	if err != nil {
		return nil, err
	}
	return NewProgramOn(device, build), nil
}

// NewProgramOn returns a program for a given backend.
func NewProgramOn(device backends.Backend, build builder) *Program {
	return &Program{device: device, build: build}
}

// Run runs the program on arguments that the caller keeps, followed by arguments that it frees.
func (p *Program) Run(kept []*tensors.Tensor, spent ...*tensors.Tensor) (outputs []*tensors.Tensor, err error) {
	defer Free(spent...)
	args, arguments := make([]any, 0, len(kept)+len(spent)), make([]shapes.Shape, 0, len(kept)+len(spent))
	for _, t := range slices.Concat(kept, spent) {
		args, arguments = append(args, t), append(arguments, t.Shape())
	}
	err = Guard(func() error {
		exec, err := p.execFor(arguments)
		if err = cmp.Or(err, p.upload(kept), p.upload(spent)); err == nil {
			outputs, err = exec.Exec(args...)
		}
		return err
	})
	return outputs, err
}

func (p *Program) execFor(arguments []shapes.Shape) (*graph.Exec, error) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	for _, v := range p.variants {
		if slices.EqualFunc(v.shapes, arguments, shapes.Shape.Equal) {
			return v.exec, nil
		}
	}
	v, err := newVariant(p.device, p.build, arguments)
	if err == nil {
		p.variants = append(p.variants, v)
	}
	return v.exec, err
}

// upload puts tensors on the device. GoMLX does that at first use, but it checks a tensor without
// its lock, so another goroutine could find a shared one half moved. It also records a stack trace for each.
func (p *Program) upload(list []*tensors.Tensor) error {
	for _, t := range list {
		if _, err := t.Buffer(p.device, 0); err != nil {
			return err
		}
	}
	return nil
}

// Close frees the compiled code that no other program can use.
func (p *Program) Close() {
	for _, v := range p.variants {
		if !v.shared {
			v.exec.Finalize()
		}
	}
}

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
