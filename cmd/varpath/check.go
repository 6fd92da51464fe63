package main

import (
	"fmt"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/varpath/varpath/internal/remedy"
	"github.com/varpath/varpath/internal/report"
	"github.com/varpath/varpath/internal/samplefile"
	"github.com/varpath/varpath/lib/inspect"
)

func newCheckCommand() *cobra.Command {
	var f reportFlags
	cmd := &cobra.Command{
		Use:   "check FILE.npz",
		Short: "Judge any model by its samples at held-out rows",
		Long: `Check says whether a model's samples are sound, faulty or undecided, and writes report.html and verdict.json into a folder.
It needs no model, so it takes any generative regressor or ensemble. Write the file with numpy.savez:

  y         [rows, d]        the responses of rows that the model was not trained on
  samples   [rows, M, d]     the model's samples at each row; 100 to 200 are plenty
  x         [rows, p]        optional: the inputs, along which errors are sought
  group     [rows]           optional: labels of subjects or sites, whose rows may depend on each other
  restarts  [rows, K, R, d]  optional: where the sampler ends from y noised to each of K times, R times each
  times     [K]              those times

A last axis of 1 may be left out.`,
		Example: `  varpath check samples.npz --out report
  varpath check new.npz --repair report/rescale.json --out again --exit-code`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error { return f.check(cmd, args[0]) },
	}
	f.addReportFlags(cmd)
	cobra.CheckErr(cmd.MarkFlagRequired("out"))
	return cmd
}

func (f *reportFlags) check(cmd *cobra.Command, path string) error {
	limitMemory()
	saved, err := f.loadRepair()
	if err != nil {
		return err
	}
	if saved != nil && saved.Rescaling == nil {
		return usageErrorf("--repair %s changes a score, and check has only samples: give a rescaling, or use inspect", f.repair)
	}
	file, err := samplefile.Read(cmd.Context(), path)
	if err != nil {
		return err
	}
	found, err := judgeFile(cmd, file, saved)
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	found.Title, found.Units = filepath.Base(path), "the file's units"
	found.Settings = []report.Setting{{Name: "Samples", Value: sizeOf(file.Data)}}
	return f.finish(cmd, found, path)
}

// judgeFile uses no restarts with a rescaling, since they were made without it.
func judgeFile(cmd *cobra.Command, file samplefile.File, saved *remedy.Saved) (report.Report, error) {
	if saved != nil {
		return report.OfRescaledSamples(cmd.Context(), file.Data, saved.Rescaling)
	}
	return report.OfSamples(cmd.Context(), file.Data, file.Times, file.Restarts)
}

func sizeOf(s inspect.Samples) string {
	dim := len(s.Y[0])
	text := fmt.Sprintf("%d rows × %d samples × %d", len(s.Y), len(s.Samples[0])/dim, dim)
	if s.Groups != nil {
		text += ", in groups"
	}
	return text
}
