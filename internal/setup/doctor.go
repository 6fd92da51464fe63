package setup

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

	"github.com/varpath/varpath/internal/backend"
	"github.com/varpath/varpath/internal/onnx"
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

// Doctor writes what is in use and what is missing. It returns an error only if nothing can be computed.
func Doctor(out io.Writer, version string) error {
	var report strings.Builder
	row := func(name, value string) {
		if value != "" {
			fmt.Fprintf(&report, "%-9s %s\n", name, value)
		}
	}
	row("varpath", fmt.Sprintf("%s, %s, %s/%s", version, runtime.Version(), runtime.GOOS, runtime.GOARCH))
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
	row("warning", status.Fallback)

	if library, err := onnx.Load(); err != nil {
		row("onnx", "missing: "+err.Error())
	} else {
		row("onnx", fmt.Sprintf("ONNX Runtime %s, from %s", library.Version, library.Path))
	}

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
