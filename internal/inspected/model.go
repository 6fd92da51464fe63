package inspected

import (
	"context"
	"io"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/varpath/varpath/internal/denoise"
	"github.com/varpath/varpath/internal/remedy"
	"github.com/varpath/varpath/internal/sampler"
	"github.com/varpath/varpath/lib/chart"
	"github.com/varpath/varpath/lib/dataset"
	"github.com/varpath/varpath/lib/regress"
)

// Model is any kind of model, with its samplers.
type Model interface {
	// Read and ReadFile read a table as this model needs it.
	Read(context.Context, io.Reader, regress.Format) (*regress.Table, error)
	ReadFile(context.Context, string, regress.Format) (*regress.Table, error)
	// HeldOut takes rows with their targets, and checks the model's description on them. It prefers the given names for x.
	HeldOut(ctx context.Context, t *regress.Table, names []string) (HeldOut, error)
	// Predict returns each sampler's mean and variance at each row, in the data's units. The repair may be nil.
	// It first checks the description, unless HeldOut has done so.
	Predict(ctx context.Context, t *regress.Table, repair *remedy.Saved) (chart.Table, error)
}

// HeldOut is a model with the rows to judge it on.
type HeldOut struct {
	// Samplers are as the options name them.
	Samplers []sampler.Sampler
	// Rows are in the data's units, and Inputs names the columns of their X.
	Rows   dataset.Set
	Inputs []string
	Scale  dataset.Scale
	// Units says what the response is, and Fitted that the model comes from "varpath fit".
	Units  string
	Fitted bool
}

// IsONNX says that a path names an ONNX file, which needs no backend.
func IsONNX(path string) bool { return strings.EqualFold(filepath.Ext(path), ".onnx") }

// Open reads an ONNX file, a table of scores or a model from "varpath fit", by the ending of its name.
func Open(ctx context.Context, path string, o Options) (Model, error) {
	if o.Steps < 1 || o.Steps > regress.MaxSteps {
		return nil, mistakef("--steps %d must be from 1 to %d", o.Steps, regress.MaxSteps)
	}
	if IsONNX(path) {
		return openONNX(ctx, path, o)
	}
	if err := o.refuse("is only for an ONNX model", onnxFlags...); err != nil {
		return nil, err
	}
	if slices.Contains([]string{".csv", ".tsv", ".txt", ".xlsx", ".npz"}, strings.ToLower(filepath.Ext(path))) {
		return openTable(ctx, path, o)
	}
	return openFitted(path, o)
}

// results lays out moments, which are indexed by sampler and row. A vector has a line for each of its responses.
func results(samplers, responses []string, moments [][]denoise.Moments) chart.Table {
	table := chart.Table{Header: []string{"row", "solver", "mean", "var"}}
	if len(responses) > 1 {
		table.Header = slices.Insert(table.Header, 2, "response")
	}
	for row := range moments[0] {
		for s, name := range samplers {
			for j, response := range responses {
				m := moments[s][row]
				// A mean keeps more digits than a table's other numbers, since it may be large beside the spread.
				line := []any{row + 1, name, strconv.FormatFloat(m.Mean[j], 'g', 10, 64), m.Var[j]}
				if len(responses) > 1 {
					line = slices.Insert(line, 2, any(response))
				}
				table.Rows = append(table.Rows, line)
			}
		}
	}
	return table
}
