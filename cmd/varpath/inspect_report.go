package main

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/varpath/varpath/internal/remedy"
	"github.com/varpath/varpath/internal/report"
	"github.com/varpath/varpath/internal/sampler"
	"github.com/varpath/varpath/internal/verdict"
	"github.com/varpath/varpath/lib/dataset"
	"github.com/varpath/varpath/lib/inspect"
	"github.com/varpath/varpath/lib/regress"
)

// heldOutModel is a model with the rows to judge it on.
type heldOutModel struct {
	name, units string
	// fitted says that it comes from "varpath fit".
	fitted bool
	// samplers are as --solver names them. The first is judged, and its variants are tried.
	samplers []sampler.Sampler
	// rows are in the data's units, with one for each row of the table. inputs names the columns of their X.
	table  *regress.Table
	rows   dataset.Set
	inputs []string
	scale  dataset.Scale
}

func (f *inspectFlags) report(cmd *cobra.Command, h heldOutModel) error {
	limitMemory()
	rows, err := f.heldOutRows(h)
	if err != nil {
		return err
	}
	saved, err := f.loadRepair()
	if err != nil {
		return err
	}
	found, err := f.judge(cmd, h, rows, saved)
	if err != nil {
		return err
	}
	about := h.samplers[0].About()
	found.Title = fmt.Sprintf("%s, by %s with %d steps", h.name, about.Name, about.Steps)
	found.Units, found.Fitted = h.units, h.fitted
	found.Settings = []report.Setting{
		{Name: "Sampler", Value: fmt.Sprintf("%s, with %d steps from the time %.4g to %.4g",
			about.Name, about.Steps, about.Levels[len(about.Levels)-1].Time, about.Levels[0].Time)},
		{Name: "Samples", Value: fmt.Sprintf("%s, with the seed %d", sizeOf(found.Samples), f.seed)},
		{Name: "Inputs", Value: strings.Join(h.inputs, ", ")},
	}
	return f.finish(cmd, found, cmd.Flags().Args()...)
}

func (f *inspectFlags) heldOutRows(h heldOutModel) (rows inspect.HeldOut, err error) {
	rows = inspect.HeldOut{Set: h.rows, Scale: h.scale, Inputs: h.inputs, Responses: []string{f.target}}
	if n := rows.Len(); n < inspect.MinRows || n > inspect.MaxRows {
		return rows, fmt.Errorf("--held-out %s has %d rows, and must have %d to %d", f.heldOut, n, inspect.MinRows, inspect.MaxRows)
	}
	dim := len(rows.Y[0])
	if dim > verdict.MaxDim {
		return rows, usageErrorf("--target names %d columns, and the limit is %d", dim, verdict.MaxDim)
	}
	if dim > 1 {
		rows.Responses = strings.Split(f.target, ",")
	}
	if f.group == "" {
		return rows, nil
	}
	if rows.Groups, err = h.table.Labels(f.group); err != nil {
		return rows, fmt.Errorf("--group: %s: %w", f.heldOut, err)
	}
	if len(rows.Groups) != rows.Len() {
		return rows, fmt.Errorf("--group needs every row of %s, and the model can use %d of its %d",
			f.heldOut, rows.Len(), len(rows.Groups))
	}
	return rows, nil
}

func (f *inspectFlags) judge(cmd *cobra.Command, h heldOutModel, rows inspect.HeldOut, saved *remedy.Saved) (report.Report, error) {
	if saved == nil {
		return report.OfSampler(cmd.Context(), h.samplers[0], h.samplers[1:], rows, f.seed)
	}
	found, err := report.OfMendedSampler(cmd.Context(), h.samplers[0], *saved, rows, f.seed)
	if err != nil {
		return found, fmt.Errorf("with --repair %s: %w", f.repair, err)
	}
	return found, nil
}
