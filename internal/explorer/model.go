// Package explorer computes what the explorer's page shows. It needs no XLA, and is compiled to WebAssembly.
//
// The solvers, the true score and the attribution are the library's own. This package adds what only the page needs:
// a network's forward pass in plain Go, the paint, and the pictures' arrays.
package explorer

import (
	"errors"
	"fmt"

	"github.com/varpath/varpath/lib/dataset"
	"github.com/varpath/varpath/lib/oracle"
)

// Model is a task with a score, as the page loads it.
type Model struct {
	// Task is a name that oracle.Named knows.
	Task string
	// XScale and YScale standardize the input and the response.
	XScale, YScale dataset.Scale
	// Network is nil for the true score.
	Network *Network
}

// Engine draws the frames of one model.
type Engine struct {
	model   Model
	task    oracle.Task
	forward *forward
	// table is the network at the last input. A stroke of paint leaves it as it is.
	table *table
}

// NewEngine checks a model and prepares it.
func NewEngine(model Model) (*Engine, error) {
	task, err := oracle.Named(model.Task)
	if err != nil {
		return nil, err
	}
	if err := errors.Join(model.XScale.Validate(1), model.YScale.Validate(1)); err != nil {
		return nil, fmt.Errorf("the model of %s is damaged: %w", task.Name, err)
	}
	engine := &Engine{model: model, task: task}
	if model.Network == nil {
		return engine, nil
	}
	engine.forward, err = newForward(*model.Network)
	if err != nil {
		return nil, fmt.Errorf("the network of %s is damaged: %w", task.Name, err)
	}
	return engine, nil
}
