package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/varpath/varpath/internal/setup"
)

func newSetupCommand() *cobra.Command {
	var useInstaller, cuda, onlyONNX bool
	cmd := &cobra.Command{
		Use:   "setup",
		Short: "Install XLA and ONNX Runtime in the cache directory",
		Long: `Setup gets XLA, which computes at least 15 times faster than the pure Go backend, and ONNX Runtime,
which runs ONNX files. It keeps what loads, replaces what is broken, and is safe to interrupt and repeat.

ONNX Runtime comes from conda-forge, through one of micromamba, mamba and conda. On Linux x86-64
the XLA plugin is built from conda-forge's libtensorflow_cc, which also needs a C++ compiler and
about 2 GB of disk. Elsewhere GoMLX's installer downloads one.`,
		Example: "  varpath setup\n  varpath setup --onnx\n  varpath setup --cuda",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			ctx, log := cmd.Context(), cmd.ErrOrStderr()
			ready := func(name string, err error) error {
				if err == nil {
					_, err = fmt.Fprintln(cmd.OutOrStdout(), name, "is ready.")
				}
				return err
			}
			switch {
			case cuda || useInstaller:
				return ready("XLA", setup.DownloadXLA(ctx, cuda))
			case onlyONNX:
				return ready("ONNX Runtime", setup.ONNXRuntime(ctx, log))
			}
			// Neither needs the other, so a failure of the first does not stop the second.
			xlaErr := ready("XLA", setup.XLA(ctx, log))
			return errors.Join(xlaErr, ready("ONNX Runtime", setup.ONNXRuntime(ctx, log)))
		},
	}
	cmd.Flags().BoolVar(&onlyONNX, "onnx", false, "only install ONNX Runtime, which is all that inspecting an ONNX file needs")
	cmd.Flags().BoolVar(&useInstaller, "installer", false, "only download XLA's CPU plugin, with GoMLX's installer")
	cmd.Flags().BoolVar(&cuda, "cuda", false, "only download XLA's plugin for an NVIDIA GPU, with GoMLX's installer")
	cmd.MarkFlagsMutuallyExclusive("onnx", "installer")
	cmd.MarkFlagsMutuallyExclusive("onnx", "cuda")
	return cmd
}
