package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"runtime"
	"strings"

	"github.com/gomlx/gomlx/backends"
	"github.com/gomlx/gomlx/pkg/core/graph"
	"github.com/spf13/cobra"

	"github.com/varpath/varpath/internal/backend"
)

// prerequisites are the programs that set-up uses. Any one of a row's commands will do.
var prerequisites = []struct {
	name     string
	commands []string
	advice   string
}{
	{"go", []string{"go"}, "the notebooks need Go 1.26 or later, from https://go.dev/dl/"},
	{"make", []string{"make"}, "a checkout needs it; install build-essential, or Xcode's command line tools"},
	{"compiler", []string{os.Getenv("CXX"), "c++"},
		"set-up needs one for C and C++; install build-essential, or Xcode's command line tools"},
	{"conda", []string{"micromamba", os.Getenv("MAMBA_EXE"), "mamba", "conda", os.Getenv("CONDA_EXE")},
		"set-up needs micromamba, mamba or conda; see https://mamba.readthedocs.io"},
}

func newDoctorCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "doctor",
		Short: "Show the backend in use and what is missing",
		Long: `Doctor loads the backend, tries a small computation on it, and looks for the programs that
set-up needs. It fails only if nothing can be computed: the slow backend is a warning.`,
		Example: "  varpath doctor\n  GOMLX_BACKEND=xla varpath doctor    # fail unless XLA works",
		Args:    cobra.NoArgs,
		RunE:    func(cmd *cobra.Command, _ []string) error { return doctor(cmd.OutOrStdout()) },
	}
}

func doctor(out io.Writer) error {
	var report strings.Builder
	row := func(name, value string) {
		if value != "" {
			fmt.Fprintf(&report, "%-9s %s\n", name, value)
		}
	}
	row("varpath", fmt.Sprintf("%s, %s, %s/%s", buildVersion(), runtime.Version(), runtime.GOOS, runtime.GOARCH))
	cache, cacheErr := backend.CacheDir()
	row("cache", cache)

	b, backendErr := backend.Get()
	if backendErr == nil {
		backendErr = tryBackend(b)
	}
	status := backend.Describe()
	row("backend", status.Name)
	row("plugin", status.Plugin)
	row("processor", backend.Instructions())
	row("product", cmp.Or(status.Product, "the backend's own"))
	if outdated(status) {
		row("warning", `An earlier release built this plugin. "varpath setup" builds a quicker one.`)
	}
	row("warning", status.Fallback)

	for _, p := range prerequisites {
		found := "missing: " + p.advice
		for _, command := range p.commands {
			if path, err := exec.LookPath(command); err == nil {
				found = path
				break
			}
		}
		row(p.name, found)
	}
	_, writeErr := io.WriteString(out, report.String())
	return errors.Join(cacheErr, backendErr, writeErr)
}

// tryBackend compiles and runs a graph, since a plugin can load and still be unable to.
func tryBackend(b backends.Backend) error {
	square, err := graph.ExecOnce(b, graph.Square, float32(3))
	if err != nil {
		return fmt.Errorf("the backend cannot compute: %w", err)
	}
	if got := square.Value(); got != float32(9) {
		return fmt.Errorf("the backend computes 3² as %v", got)
	}
	return nil
}
