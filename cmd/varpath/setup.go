package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"time"

	"github.com/gomlx/go-xla/pkg/installer"
	"github.com/spf13/cobra"
	"golang.org/x/sys/cpu"

	"github.com/varpath/varpath/internal/backend"
	kernelsetup "github.com/varpath/varpath/kernel-setup"
)

func newSetupCommand() *cobra.Command {
	var useInstaller, cuda bool
	cmd := &cobra.Command{
		Use:   "setup",
		Short: "Install the XLA plugin in the cache directory",
		Long: `Setup gets XLA, which computes at least 15 times faster than the pure Go backend.

It keeps a plugin that loads, and replaces one of its own that is broken or outdated. On Linux
x86-64 it builds the plugin from conda-forge's libtensorflow_cc, which needs a C++ compiler, one
of micromamba, mamba and conda, and about 2 GB of disk. Elsewhere GoMLX's installer downloads one.
It is safe to interrupt and repeat.`,
		Example: "  varpath setup\n  varpath setup --installer\n  varpath setup --cuda",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			var err error
			switch {
			case cuda || useInstaller:
				err = downloadPlugin(cmd.Context(), cuda)
			case outdated(backend.Describe()):
				err = buildPlugin(cmd, "upgrade")
			case backend.Describe().IsXLA:
				_, err = fmt.Fprintf(cmd.OutOrStdout(), "XLA is ready (%s).\n", backend.Describe().Name)
				return err
			case os.Getenv("GOMLX_BACKEND") != "" && backend.Describe().Name != "":
				return errors.New("GOMLX_BACKEND turns XLA off: unset it, then run this again")
			case runtime.GOOS == "darwin" && runtime.GOARCH == "amd64":
				return errors.New("XLA has no plugin for Intel Macs, where varpath computes on the pure Go backend")
			case runtime.GOARCH == "amd64" && (!cpu.X86.HasAVX2 || !cpu.X86.HasBMI2):
				return errors.New("this processor lacks AVX2 or BMI2, which the plugin needs: use the pure Go backend, or try --installer")
			case runtime.GOOS == "linux" && runtime.GOARCH == "amd64":
				err = buildPlugin(cmd)
			default:
				err = downloadPlugin(cmd.Context(), false)
			}
			if err != nil {
				return err
			}
			return verifyPlugin(cmd, cuda)
		},
	}
	cmd.Flags().BoolVar(&useInstaller, "installer", false, "download the CPU plugin with GoMLX's installer instead of building it")
	cmd.Flags().BoolVar(&cuda, "cuda", false, "download the plugin for an NVIDIA GPU with GoMLX's installer")
	return cmd
}

// outdated says that the plugin in use is one that varpath built before it used LIBXSMM.
func outdated(status backend.Status) bool {
	cache, _ := backend.CacheDir() // without one, no plugin is ours
	return status.Plugin == filepath.Join(cache, "xla", "pjrt_c_api_cpu_plugin.so") && status.Product == ""
}

func buildPlugin(cmd *cobra.Command, args ...string) error {
	cache, err := backend.CacheDir()
	if err != nil {
		return err
	}
	scripts, err := os.MkdirTemp("", "varpath-setup-")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(scripts) }()
	if err := os.CopyFS(scripts, kernelsetup.XLA); err != nil {
		return err
	}
	build := exec.CommandContext(cmd.Context(), "bash", append([]string{filepath.Join(scripts, "xla.sh")}, args...)...)
	build.Env = append(os.Environ(), "VARPATH_CACHE="+cache)
	build.Stdout, build.Stderr = cmd.ErrOrStderr(), cmd.ErrOrStderr()
	build.Cancel = func() error { return build.Process.Signal(os.Interrupt) }
	build.WaitDelay = 5 * time.Second
	if err := build.Run(); err != nil {
		return fmt.Errorf("the XLA plugin was not built: %w", err)
	}
	return nil
}

// downloadPlugin runs GoMLX's installer, which takes no context: an interrupt leaves it behind,
// to end with the process.
func downloadPlugin(ctx context.Context, cuda bool) error {
	cache, err := backend.CacheDir()
	if err != nil {
		return err
	}
	if cuda && !installer.HasNvidiaGPU() {
		return errors.New("--cuda needs an NVIDIA GPU on Linux x86-64, and none was found")
	}
	done := make(chan error, 1)
	go func() {
		const keepDownloads = false // The installer would keep an error page too, and never ask again.
		dir := filepath.Join(cache, "xla")
		if cuda {
			done <- installer.AutoInstall(dir, keepDownloads, installer.Normal)
		} else {
			done <- installer.CPUAutoInstall(filepath.Join(dir, "go-xla"), keepDownloads, installer.Normal)
		}
	}()
	select {
	case <-ctx.Done():
		return ctx.Err()
	case err := <-done:
		if err != nil {
			return fmt.Errorf("GoMLX's installer failed: %w\nGitHub limits how often one address may ask, and a class shares its address: "+
				"set GH_TOKEN to a GitHub token, or copy %s from a like machine", err, filepath.Join(cache, "xla"))
		}
		return nil
	}
}

// verifyPlugin asks a new process, because this one may already have chosen its backend.
func verifyPlugin(cmd *cobra.Command, cuda bool) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	doctor := exec.CommandContext(cmd.Context(), self, "doctor")
	doctor.Env = append(os.Environ(), "GOMLX_BACKEND=xla")
	if cuda { // Or the CPU's plugin would answer for it.
		doctor.Env = append(doctor.Env, "GOMLX_BACKEND=xla:cuda")
	}
	if output, err := doctor.CombinedOutput(); err != nil {
		return fmt.Errorf("the new plugin does not work: %w\n%s", err, output)
	}
	_, err = fmt.Fprintln(cmd.OutOrStdout(), "XLA is ready.")
	return err
}
