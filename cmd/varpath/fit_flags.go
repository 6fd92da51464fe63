package main

import (
	"context"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/varpath/varpath/lib/regress"
	"github.com/varpath/varpath/lib/solver"
)

// This file holds what fit, predict and evaluate share.

func addFormatFlags(cmd *cobra.Command, format *regress.Format) {
	flags := cmd.Flags()
	flags.StringVar(&format.Delimiter, "delimiter", "", "comma, semicolon, tab, pipe or space (default: detected)")
	flags.StringVar(&format.Decimal, "decimal", "", "point or comma (default: detected)")
	flags.StringVar(&format.Header, "header", "", "yes or no: whether the first row holds names (default: detected)")
	flags.StringVar(&format.Sheet, "sheet", "", "a workbook's sheet, by name or by number from 1")
	flags.StringVar(&format.Dates, "dates", "", "dmy or mdy: the order in a date such as 01/02/2024")
	flags.StringSliceVar(&format.Missing, "missing", nil, "further `spellings` of a missing value, such as -999")
}

func requireFlags(cmd *cobra.Command, names ...string) {
	for _, name := range names {
		cobra.CheckErr(cmd.MarkFlagRequired(name))
	}
}

// readTable reads the file at a path, or standard input if the path is "-".
func readTable(cmd *cobra.Command, path string, format regress.Format,
	read func(context.Context, io.Reader, regress.Format) (*regress.Table, error),
	readFile func(context.Context, string, regress.Format) (*regress.Table, error),
) (*regress.Table, error) {
	if path == "-" {
		return read(cmd.Context(), cmd.InOrStdin(), format)
	}
	return readFile(cmd.Context(), path, format)
}

// modelFlags are those of a command that applies a model to a table.
type modelFlags struct {
	model, solver string
	format        regress.Format
	solving       regress.Solving
}

func (f *modelFlags) addTo(cmd *cobra.Command) {
	var names []string
	for _, s := range solver.All() {
		names = append(names, s.Name)
	}
	flags := cmd.Flags()
	flags.StringVar(&f.model, "model", "", "the model `file` that fit wrote")
	flags.StringVar(&f.solver, "solver", solver.PFODE.Name, "one of "+strings.Join(names, ", "))
	flags.IntVar(&f.solving.Steps, "steps", 0, "the solver's number of steps (default: as many as make 64 evaluations of the score)")
	flags.Uint64Var(&f.solving.Seed, "seed", 0, "decides the random draws")
	addFormatFlags(cmd, &f.format)
	requireFlags(cmd, "model")
	reads(cmd, "model")
}

// open checks the flags, and reads the model and the table.
func (f *modelFlags) open(cmd *cobra.Command, path string) (model *regress.Model, table *regress.Table, err error) {
	if f.solving.Solver, err = solver.Named(f.solver); err != nil {
		return nil, nil, usageError{err}
	}
	if cmd.Flags().Changed("steps") && f.solving.Steps < 1 || f.solving.Steps > regress.MaxSteps {
		return nil, nil, usageErrorf("--steps %d must be from 1 to %d", f.solving.Steps, regress.MaxSteps)
	}
	if model, err = regress.Load(f.model); err != nil {
		return nil, nil, err
	}
	table, err = readTable(cmd, path, f.format, model.Read, model.ReadFile)
	return model, table, err
}
