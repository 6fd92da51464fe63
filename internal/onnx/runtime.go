// Package onnx runs a denoising network from an ONNX file, with ONNX Runtime.
package onnx

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"sync"

	ort "github.com/yalue/onnxruntime_go"

	"github.com/varpath/varpath/internal/backend"
)

// Version is the release that kernel-setup/onnxruntime.sh installs. The Go binding in go.mod needs its API or a later one.
const Version = "1.24.2"

// LibraryVariable names a library to use in place of the one that set-up installs.
const LibraryVariable = "VARPATH_ONNXRUNTIME"

// Runtime is the library in use.
type Runtime struct{ Path, Version string }

// Load loads ONNX Runtime, once for the process. Its error says how to get it.
var Load = sync.OnceValues(func() (Runtime, error) {
	advice := `run "varpath setup" ("make setup" in a checkout) to install it from conda-forge`
	if os.Getenv(LibraryVariable) != "" {
		advice = "point " + LibraryVariable + " at version " + Version + " or later, or unset it and " + advice
	}
	path, err := libraryPath()
	if err != nil {
		return Runtime{}, err
	}
	if _, err := os.Stat(path); err != nil {
		return Runtime{}, fmt.Errorf("ONNX files need ONNX Runtime, which is not at %s: %s", path, advice)
	}
	if err = backend.CheckWhole(path); err == nil {
		ort.SetSharedLibraryPath(path)
		err = ort.InitializeEnvironment(ort.WithLogLevelFatal()) // it would print the errors that it also returns
	}
	if err != nil {
		return Runtime{}, fmt.Errorf("ONNX Runtime at %s does not load (%w): %s", path, err, advice)
	}
	return Runtime{Path: path, Version: ort.GetVersion()}, ort.DisableTelemetry()
})

func libraryPath() (string, error) {
	if path := os.Getenv(LibraryVariable); path != "" {
		return filepath.Abs(path)
	}
	name := "libonnxruntime.so"
	if runtime.GOOS == "darwin" {
		name = "libonnxruntime.dylib"
	}
	cache, err := backend.CacheDir()
	return filepath.Join(cache, "onnxruntime-"+Version, "lib", name), err
}
