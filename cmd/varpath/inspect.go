package main

import (
	"github.com/spf13/cobra"

	"github.com/varpath/varpath/lib/regress"
)

type inspectFlags struct {
	samplerFlags
	reportFlags
	heldOut, target, group string
	seed                   uint64
	format                 regress.Format
}

func newInspectCommand() *cobra.Command {
	var f inspectFlags
	cmd := &cobra.Command{
		Use:   "inspect MODEL",
		Short: "See what a sampler does to a model's variance, and mend it",
		Long: `Inspect runs samplers on an ONNX file (.onnx), a table of scores (.csv, .tsv, .txt, .xlsx, .npz) or a model from fit.

With --inputs it writes CSV to standard output: row,solver,mean,var, in the data's units. Rows count from 1.
A vector has a line for each response. Give --scheduler for a model from diffusers, and otherwise --process and --head.
With --held-out, --target and --out it writes report.html and verdict.json into a folder. They say whether the first solver
is sound, faulty or undecided, at which steps it goes wrong, and which setting or --repair mends it.
To judge samples that you already have, use check.`,
		Example: `  varpath inspect model.onnx --scheduler scheduler_config.json --steps 20 --y-mean 50 --y-sd 3.4 --inputs x.csv
  varpath inspect flow.onnx --process flow --head velocity --y-mean 1.15 --y-sd 0.85 --inputs x.csv --solver euler
  varpath inspect penguins.model --held-out new.csv --target body_mass_g --out report`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error { return f.run(cmd, args[0]) },
	}
	flags := cmd.Flags()
	f.addSamplerFlags(cmd)
	flags.StringVar(&f.heldOut, "held-out", "", "a `file` of rows that the model was not trained on: its inputs and the target")
	flags.StringVar(&f.target, "target", "", "the response's `column`, or several with commas")
	flags.StringVar(&f.group, "group", "", "the `column` of --held-out that labels subjects or sites, whose rows may depend on each other")
	f.addReportFlags(cmd)
	flags.Uint64Var(&f.seed, "seed", 0, "decides the random draws of the report")
	addFormatFlags(cmd, &f.format)
	cmd.MarkFlagsOneRequired("inputs", "held-out")
	cmd.MarkFlagsRequiredTogether("held-out", "out")
	reads(cmd, "inputs", "held-out")
	return cmd
}
