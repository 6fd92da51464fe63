package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"runtime/debug"

	"github.com/spf13/cobra"

	"github.com/varpath/varpath/internal/backend"
	"github.com/varpath/varpath/lib/progress"
)

const (
	exitFailure     = 1
	exitUsage       = 2
	exitFaulty      = 3
	exitUndecided   = 4
	exitInterrupted = 130
)

// version is set by the Makefile. "go install" records one in the build information instead.
var version string

func newRootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "varpath",
		Short: "A laboratory for conditional diffusion regression",
		Long: `varpath is a laboratory for conditional diffusion regression.

Results go to standard output, progress and notices to standard error.
The exit status is 0 on success, 1 on failure, 2 for a wrong command line and 130 after Ctrl-C.`,
		Example: `  varpath setup     # get XLA, once
  varpath doctor    # see which backend is in use`,
		Version:       buildVersion(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.AddCommand(newDoctorCommand())
	root.AddCommand(newSetupCommand())
	root.AddCommand(newFiguresCommand(), newStudyCommand(), newRetrainCommand())
	root.AddCommand(newFitCommand(), newPredictCommand(), newEvaluateCommand(), newBenchmarkCommand())
	root.AddCommand(newCheckCommand(), newInspectCommand(), newSurveyCommand())
	return root
}

// usageError marks a mistake in the command line that only a command's RunE can see.
type usageError struct{ error }

func usageErrorf(format string, args ...any) error {
	return usageError{fmt.Errorf(format, args...)}
}

// useBackend is the PreRunE of every command that computes: it loads the backend, and says so
// if that is the slow one.
func useBackend(cmd *cobra.Command, _ []string) error {
	if _, err := backend.Get(); err != nil {
		return err
	}
	if fallback := backend.Describe().Fallback; fallback != "" {
		progress.Notify(cmd.Context(), fallback)
	}
	return nil
}

// execute runs a command line and returns its exit status.
func execute(ctx context.Context, args []string, stdout, stderr io.Writer) int {
	root := newRootCommand()
	root.SetArgs(append([]string{}, args...)) // Given nil, cobra would read os.Args.
	root.SetOut(stdout)
	root.SetErr(stderr)

	// Cobra's errors have no type. Those that come before a command starts are about its usage.
	started := false
	root.PersistentPreRunE = func(cmd *cobra.Command, args []string) error {
		if err := errors.Join(cmd.ValidateRequiredFlags(), cmd.ValidateFlagGroups()); err != nil {
			return err
		}
		started = true
		return checkFiles(cmd, args)
	}

	meter := newMeter(stderr)
	cmd, err := root.ExecuteContextC(progress.With(ctx, meter.report))
	meter.clear()
	if err == nil {
		return verdictStatus(cmd)
	}
	defer sayOlderReport(cmd, stderr)
	switch {
	case ctx.Err() != nil:
		_, _ = fmt.Fprintln(stderr, "varpath: interrupted")
		return exitInterrupted
	case !started || errors.As(err, new(usageError)):
		_, _ = fmt.Fprintf(stderr, "varpath: %v\nRun '%s --help' for usage.\n", err, cmd.CommandPath())
		return exitUsage
	default:
		_, _ = fmt.Fprintf(stderr, "varpath: %v\n", err)
		return exitFailure
	}
}

func buildVersion() string {
	if version != "" {
		return version
	}
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}
