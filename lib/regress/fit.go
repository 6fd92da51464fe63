package regress

import (
	"context"
	"errors"

	"github.com/varpath/varpath/internal/pipeline"
)

// Limits on a fit.
const (
	MinRows   = pipeline.MinRows
	MaxEffort = pipeline.MaxEffort
)

// Settings are those of Fit. Only Targets is required.
type Settings struct {
	// Targets are the columns to predict, by name in any letter case or by number from 1.
	Targets []string
	// Seed decides everything that is random. The same table and settings give the same model.
	Seed uint64
	// Effort multiplies the numbers of trees and of training steps. The default is 1.
	Effort float64
	// Checkpoints, if set, is a folder from which an interrupted fit resumes. A finished fit removes its entries.
	Checkpoints string
	// Weight is a column of row weights, which is then no input.
	Weight string
	// Bounds, if it is set, holds the least and greatest value of every target. Either may be infinite.
	// Without them, only a limit that the rows pile against is never passed.
	Bounds []float64
	// KeepWild keeps the few targets that lie far from all others even if no input explains them.
	KeepWild bool
}

// Model is a fitted table. It comes from Fit or Load and never changes, so goroutines may share it.
type Model struct{ parts pipeline.Model }

var errNoModel = errors.New("the model is empty: get one from Fit or Load")

func (m *Model) isEmpty() bool { return m == nil || m.parts.Schema == nil }

// Targets returns the names of the columns that the model predicts.
func (m *Model) Targets() []string {
	if m.isEmpty() {
		return nil
	}
	return m.parts.Schema.TargetNames()
}

// Fit learns the law of the targets given the table's other columns.
func Fit(ctx context.Context, t *Table, settings Settings) (*Model, error) {
	if err := t.check(); err != nil {
		return nil, err
	}
	parts, err := pipeline.Fit(ctx, t.cells, pipeline.Settings(settings))
	if err != nil {
		return nil, err
	}
	return &Model{parts}, nil
}
