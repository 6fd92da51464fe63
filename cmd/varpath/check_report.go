package main

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime/debug"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/varpath/varpath/internal/remedy"
	"github.com/varpath/varpath/internal/report"
	"github.com/varpath/varpath/internal/verdict"
	"github.com/varpath/varpath/lib/progress"
)

// reportFlags are shared by check and inspect.
type reportFlags struct {
	out, repair string
}

func (f *reportFlags) addReportFlags(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&f.out, "out", "", "the `folder` for the report")
	flags.StringVar(&f.repair, "repair", "", "apply a remedy's `file` from an earlier report")
	flags.Bool("exit-code", false, "exit with 0 for sound, 3 for faulty and 4 for undecided")
	reads(cmd, "repair")
	writesInto(cmd, "out", report.Names()...)
}

// limitMemory makes the collector work before it doubles a heap that holds the largest samples allowed.
func limitMemory() {
	if os.Getenv("GOMEMLIMIT") == "" {
		debug.SetMemoryLimit(800 << 20)
	}
}

// loadRepair returns nil without the flag.
func (f *reportFlags) loadRepair() (*remedy.Saved, error) {
	if f.repair == "" {
		return nil, nil
	}
	saved, err := remedy.Load(f.repair)
	if err != nil {
		return nil, fmt.Errorf("--repair: %w", err)
	}
	return &saved, nil
}

// finish adds the command's flags and files to a report, saves it, and says what it found.
func (f *reportFlags) finish(cmd *cobra.Command, found report.Report, paths ...string) error {
	found.Version = buildVersion()
	cmd.Flags().Visit(func(flag *pflag.Flag) {
		found.Settings = append(found.Settings, report.Setting{Name: "--" + flag.Name, Value: strings.Join(pathsOf(flag), ",")})
		if _, isInput := flag.Annotations[readsFile]; isInput {
			paths = append(paths, pathsOf(flag)...)
		}
	})
	for _, path := range paths {
		source, err := report.SourceOf(path)
		if err != nil {
			return err
		}
		found.Sources = append(found.Sources, source)
	}
	if err := found.Save(f.out); err != nil {
		return fmt.Errorf("--out %s: %w", f.out, err)
	}
	for _, line := range append(found.Summary(f.out), "See "+filepath.Join(f.out, report.PageFile)+".") {
		progress.Notify(cmd.Context(), line)
	}
	cmd.Annotations = map[string]string{savedVerdict: string(found.Verdict.Word)}
	return nil
}

// savedVerdict is the annotation that a command gets when its report is saved. It may then go on to write other results.
const savedVerdict = "saved verdict"

// verdictStatus is the exit status of a command that succeeded.
func verdictStatus(cmd *cobra.Command) int {
	if follow, _ := cmd.Flags().GetBool("exit-code"); !follow {
		return 0
	}
	return map[verdict.Word]int{verdict.Faulty: exitFaulty, verdict.Undecided: exitUndecided}[verdict.Word(cmd.Annotations[savedVerdict])]
}

// sayOlderReport follows a failure, so that nobody takes an earlier run's report for this one's.
func sayOlderReport(cmd *cobra.Command, stderr io.Writer) {
	if cmd == nil || cmd.Flags().Lookup("exit-code") == nil {
		return
	}
	folder := cmd.Flags().Lookup("out").Value.String()
	if _, err := os.Stat(filepath.Join(folder, report.PageFile)); err == nil && folder != "" && cmd.Annotations[savedVerdict] == "" {
		_, _ = fmt.Fprintf(stderr, "varpath: no report was written. The one in %s is from an earlier run.\n", folder)
	}
}
