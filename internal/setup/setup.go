// Package setup installs XLA and ONNX Runtime in the cache directory, and reports what is installed.
package setup

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"github.com/gomlx/go-xla/pkg/installer"
	"golang.org/x/sys/cpu"

	"github.com/varpath/varpath/internal/backend"
	"github.com/varpath/varpath/internal/onnx"
	kernelsetup "github.com/varpath/varpath/kernel-setup"
)

// XLA keeps a plugin that loads, and otherwise gets one in the way that suits the machine. Its scripts write to log.
func XLA(ctx context.Context, log io.Writer) error {
	switch status := backend.Describe(); {
	case status.IsXLA:
		return nil
	case os.Getenv("GOMLX_BACKEND") != "" && status.Name != "":
		return errors.New("GOMLX_BACKEND turns XLA off: unset it, then run this again")
	case runtime.GOOS == "darwin" && runtime.GOARCH == "amd64":
		return errors.New("XLA has no plugin for Intel Macs, where varpath computes on the pure Go backend")
	case runtime.GOARCH == "amd64" && (!cpu.X86.HasAVX2 || !cpu.X86.HasBMI2):
		return errors.New("this processor lacks AVX2 or BMI2, which the plugin needs: use the pure Go backend, or try --installer")
	case runtime.GOOS != "linux" || runtime.GOARCH != "amd64":
		return DownloadXLA(ctx, false)
	}
	if err := runScript(ctx, log, "xla.sh"); err != nil {
		return fmt.Errorf("the XLA plugin was not built: %w", err)
	}
	return verifyPlugin(ctx, "xla")
}

// DownloadXLA runs GoMLX's installer, which takes no context: an interrupt leaves it behind, to end with the process.
func DownloadXLA(ctx context.Context, cuda bool) error {
	cache, err := backend.CacheDir()
	if err != nil {
		return err
	}
	if cuda && !installer.HasNvidiaGPU() {
		return errors.New("--cuda needs an NVIDIA GPU on Linux x86-64, and none was found")
	}
	dir := filepath.Join(cache, "xla")
	done := make(chan error, 1)
	go func() {
		const keepDownloads = false // The installer would keep an error page too, and never ask again.
		if cuda {
			done <- installer.AutoInstall(dir, keepDownloads, installer.Normal)
		} else {
			done <- installer.CPUAutoInstall(filepath.Join(dir, "go-xla"), keepDownloads, installer.Normal)
		}
	}()
	select {
	case <-ctx.Done():
		return ctx.Err()
	case err = <-done:
	}
	if err != nil {
		return fmt.Errorf("GoMLX's installer failed: %w\nGitHub limits how often one address may ask, and a class shares its address: "+
			"set GH_TOKEN to a GitHub token, or copy %s from a like machine", err, dir)
	}
	if cuda { // Or the CPU's plugin would answer for it.
		return verifyPlugin(ctx, "xla:cuda")
	}
	return verifyPlugin(ctx, "xla")
}

// ONNXRuntime keeps a library that loads, and otherwise installs conda-forge's.
func ONNXRuntime(ctx context.Context, log io.Writer) error {
	_, err := onnx.Load()
	if err == nil {
		return nil
	}
	if os.Getenv(onnx.LibraryVariable) != "" {
		return err
	}
	if err := runScript(ctx, log, "onnxruntime.sh", "again"); err != nil {
		return fmt.Errorf("ONNX Runtime was not installed, so ONNX files cannot be run: %w", err)
	}
	report, err := askDoctor(ctx, "go")
	if err != nil || !strings.Contains(report, "ONNX Runtime "+onnx.Version) {
		return errors.Join(fmt.Errorf("the new ONNX Runtime does not work:\n%s", report), err)
	}
	return nil
}

// runScript runs one of the scripts that the command carries.
func runScript(ctx context.Context, log io.Writer, name string, args ...string) error {
	cache, err := backend.CacheDir()
	if err != nil {
		return err
	}
	scripts, err := os.MkdirTemp("", "varpath-setup-")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(scripts) }()
	if err := os.CopyFS(scripts, kernelsetup.Scripts); err != nil {
		return err
	}
	script := exec.CommandContext(ctx, "bash", append([]string{filepath.Join(scripts, name)}, args...)...)
	script.Env = append(os.Environ(), "VARPATH_CACHE="+cache)
	script.Stdout, script.Stderr = log, log
	script.Cancel = func() error { return script.Process.Signal(os.Interrupt) }
	script.WaitDelay = 5 * time.Second
	return script.Run()
}

func verifyPlugin(ctx context.Context, config string) error {
	if report, err := askDoctor(ctx, config); err != nil {
		return fmt.Errorf("the new plugin does not work: %w\n%s", err, report)
	}
	return nil
}

// askDoctor asks a new process, because this one has already tried its libraries.
func askDoctor(ctx context.Context, config string) (string, error) {
	self, err := os.Executable()
	if err != nil {
		return "", err
	}
	doctor := exec.CommandContext(ctx, self, "doctor")
	doctor.Env = append(os.Environ(), "GOMLX_BACKEND="+config)
	report, err := doctor.CombinedOutput()
	return string(report), err
}
