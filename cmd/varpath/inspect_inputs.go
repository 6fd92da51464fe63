package main

import (
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/varpath/varpath/internal/inspected"
	"github.com/varpath/varpath/lib/regress"
)

func (f *inspectFlags) run(cmd *cobra.Command, path string) error {
	err := f.inspect(cmd, path)
	if errors.As(err, new(inspected.Mistake)) {
		return usageError{err}
	}
	return err
}

// inspect reads and checks everything before the long work starts.
func (f *inspectFlags) inspect(cmd *cobra.Command, path string) error {
	if !inspected.IsONNX(path) {
		if err := useBackend(cmd, nil); err != nil {
			return err
		}
	}
	f.options.Group, f.options.Seed = f.group, f.seed
	if f.target != "" {
		f.options.Targets = strings.Split(f.target, ",")
	}
	model, err := inspected.Open(cmd.Context(), path, f.options)
	if err != nil {
		return err
	}
	var inputs *regress.Table
	var names []string
	if f.inputs != "" {
		if inputs, err = readTable(cmd, f.inputs, f.format, model.Read, model.ReadFile); err != nil {
			return err
		}
		names = inputs.Names()
	}
	var judged heldOutModel
	if f.heldOut != "" {
		if judged, err = f.readHeldOut(cmd, model, names); err != nil {
			return err
		}
		judged.name = filepath.Base(path)
	}
	if f.inputs != "" {
		if err := f.writeMoments(cmd, model, inputs); err != nil {
			return err
		}
	}
	if f.heldOut == "" {
		return nil
	}
	return f.report(cmd, judged)
}

func (f *inspectFlags) readHeldOut(cmd *cobra.Command, model inspected.Model, names []string) (heldOutModel, error) {
	table, err := readTable(cmd, f.heldOut, f.format, model.Read, model.ReadFile)
	if err != nil {
		return heldOutModel{}, err
	}
	h, err := model.HeldOut(cmd.Context(), table, names)
	if err != nil {
		return heldOutModel{}, fmt.Errorf("with %s: %w", f.heldOut, err)
	}
	return heldOutModel{units: h.Units, fitted: h.Fitted, samplers: h.Samplers, table: table, rows: h.Rows, inputs: h.Inputs,
		scale: h.Scale}, nil
}

func (f *inspectFlags) writeMoments(cmd *cobra.Command, model inspected.Model, inputs *regress.Table) error {
	repair, err := f.loadRepair()
	if err != nil {
		return err
	}
	results, err := model.Predict(cmd.Context(), inputs, repair)
	if err != nil {
		return fmt.Errorf("with %s: %w", f.inputs, err)
	}
	text, err := results.CSV()
	if err != nil {
		return err
	}
	_, err = cmd.OutOrStdout().Write(text)
	return err
}
