// Package export writes the explorer as a folder that a browser can open: the page, its engine and the shipped networks.
package export

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/varpath/varpath/internal/explorer"
	"github.com/varpath/varpath/lib/oracle"
	"github.com/varpath/varpath/lib/progress"
	"github.com/varpath/varpath/lib/study"
)

// Score is a kind of shipped network that the page offers.
type Score struct {
	// ID stands in the page's address, and Label in its menu.
	ID, Label string
	// Budget and Reading name the lab that holds the networks. Calibrated takes the calibrated recipe in place of the study's.
	Budget, Reading string
	Calibrated      bool
	Tasks           []oracle.Task
}

// Scores lists the networks in the order of the menu. A line here is all that another needs.
// The true score of a task is standardized as its first network is.
var Scores = []Score{
	{"log-noise", "Network: rare large t", "standard", "log-noise", false, oracle.PaperTasks()},
	{"dropout", "Network: dropout", "standard", "dropout", false, oracle.PaperTasks()},
	{"calibrated", "Network: calibrated", "standard", "dropout", true, append(oracle.PaperTasks(), oracle.Bimodal)},
}

// TaskID is a task's name in the page's address.
func TaskID(task oracle.Task) string {
	return strings.TrimSuffix(strings.ToLower(task.Name), "-hetero")
}

var errNotShipped = errors.New("it is not in notebooks/pretrained, and the explorer trains nothing")

// Run returns the first run of a task, from the store that a checkout ships.
func (s Score) Run(ctx context.Context, checkout string, task oracle.Task) (study.Run, error) {
	// With an empty store of its own, the page is the same whatever its builder has trained.
	empty, err := os.MkdirTemp("", "varpath-explorer-")
	if err != nil {
		return study.Run{}, err
	}
	defer func() { _ = os.RemoveAll(empty) }()
	shipped := filepath.Join(checkout, "notebooks", "pretrained")
	lab, err := study.Options{Budget: s.Budget, Reading: s.Reading, Store: empty, Pretrained: shipped}.Open()
	if err != nil {
		return study.Run{}, err
	}

	// Reading a network reports no progress, so a report means that training has begun.
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	ctx = progress.With(ctx, func(progress.Event) { stop(errNotShipped) })
	var run study.Run
	if s.Calibrated {
		run, err = lab.RunWith(ctx, task, 1, lab.Budget.Calibrated)
	} else {
		run, err = lab.Run(ctx, task, 1)
	}
	if ctx.Err() != nil {
		err = context.Cause(ctx)
	}
	if err != nil {
		return study.Run{}, fmt.Errorf("the %s network of %s: %w", s.ID, task.Name, err)
	}
	return run, nil
}

// Model returns a run's network as the page loads it.
func Model(run study.Run) (explorer.Model, error) {
	network, recipe := run.Network, run.Network.Recipe
	weights, err := binary.Append(nil, binary.LittleEndian, []float32(network.Weights))
	if err != nil {
		return explorer.Model{}, err
	}
	return explorer.Model{
		Task: run.Task.Name, XScale: network.XScale, YScale: network.YScale,
		Network: &explorer.Network{
			Width: recipe.Width, Depth: recipe.Depth, Frequencies: recipe.Frequencies,
			Head: recipe.Objective.Head, Weights: weights,
		},
	}, nil
}
