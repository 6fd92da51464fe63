package regress

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/varpath/varpath/internal/pipeline"
	"github.com/varpath/varpath/lib/dataset"
)

// Limits on a fit.
const (
	MinRows    = 10
	MaxTargets = 16
	MaxEffort  = 10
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

	// Group is the column that names each row's subject, and Time the one that orders the rows. They decide which rows are held out
	// together, so set at most one. Without either, Fit looks for a subject's column and for repeated rows.
	Group, Time string
	// Weight is a column of row weights, which is then no input.
	Weight string
	// Bounds, if it is set, holds the least and greatest value of every target. Either may be infinite.
	Bounds []float64
	// KeepWild keeps the few targets that lie so far from all others that Fit would leave their rows out.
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
	settings.Effort = cmp.Or(settings.Effort, 1)
	if !(settings.Effort > 0 && settings.Effort <= MaxEffort) {
		return nil, fmt.Errorf("the effort %g must be above 0 and at most %d", settings.Effort, MaxEffort)
	}
	if len(settings.Targets) < 1 || len(settings.Targets) > MaxTargets {
		return nil, fmt.Errorf("there are %d targets, and a fit takes 1 to %d", len(settings.Targets), MaxTargets)
	}
	parts, training, err := prepare(ctx, t, settings)
	if err != nil {
		return nil, err
	}
	parts, err = pipeline.Fit(ctx, parts, training, pipeline.Settings{
		Seed: settings.Seed, Effort: settings.Effort, Checkpoints: settings.Checkpoints, Bounds: settings.Bounds,
	})
	if err != nil {
		return nil, err
	}
	return &Model{parts}, nil
}

func checkTargets(names []string, y [][]float64) error {
	if len(y) < MinRows {
		return fmt.Errorf("only %d rows have a target, and a fit needs at least %d", len(y), MinRows)
	}
	for t, name := range names {
		if column := dataset.Column(y, t); slices.Min(column) == slices.Max(column) {
			return fmt.Errorf("the target %q is %g on every row, so there is nothing to learn", name, column[0])
		}
	}
	return nil
}
