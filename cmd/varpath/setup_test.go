package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/varpath/varpath/internal/onnx"
)

// setupWithConda prepares "varpath setup", away from any checkout, with a script in micromamba's place.
func setupWithConda(t *testing.T, script string) *exec.Cmd {
	t.Helper()
	if runtime.GOOS != "linux" || runtime.GOARCH != "amd64" {
		t.Skip("here setup would download a plugin")
	}
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "micromamba"), []byte("#!/bin/sh\n"+script), 0o755); err != nil {
		t.Fatal(err)
	}
	cmd := withoutXLA(t, "setup")
	cmd.Dir, cmd.Env = dir, append(cmd.Env, "PATH="+dir+":"+os.Getenv("PATH"))
	return cmd
}

func TestSetupRunsItsEmbeddedScriptsAndReportsFailure(t *testing.T) {
	expectExit(t, setupWithConda(t, `echo "asked to $*"; exit 1`), exitFailure,
		"--channel conda-forge libtensorflow_cc", "could not install", "the XLA plugin was not built",
		"--channel conda-forge onnxruntime-cpp="+onnx.Version, "ONNX Runtime was not installed")
}

func TestAnInterruptedSetupExitsWith130(t *testing.T) {
	// The script's parent is bash, and bash's is the command.
	expectExit(t, setupWithConda(t, `kill -INT $(cut -d' ' -f4 /proc/$PPID/stat); sleep 1; exit 1`), exitInterrupted, "interrupted")
}

func TestAnONNXFileWithoutTheRuntimeSaysHowToGetIt(t *testing.T) {
	cmd := withoutXLA(t, append(flowFlags, "--inputs", saved(t, "x.csv", "x\n1\n"))...)
	expectExit(t, cmd, exitFailure, "need ONNX Runtime", `run "varpath setup"`)
}

func TestADamagedRuntimeIsNamed(t *testing.T) {
	cmd := withoutXLA(t, "doctor")
	cmd.Env = append(cmd.Env, onnx.LibraryVariable+"="+saved(t, "libonnxruntime.so", "cut short"))
	expectExit(t, cmd, 0, "does not load", onnx.LibraryVariable)
}
