package main

import (
	"github.com/spf13/cobra"

	"github.com/varpath/varpath/internal/setup"
)

func newDoctorCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "doctor",
		Short: "Show the backend in use and what is missing",
		Long: `Doctor loads the backend and tries a small computation on it. It also loads ONNX Runtime, and looks for
the programs that set-up needs. It fails only if nothing can be computed: the rest are warnings.`,
		Example: "  varpath doctor\n  GOMLX_BACKEND=xla varpath doctor    # fail unless XLA works",
		Args:    cobra.NoArgs,
		RunE:    func(cmd *cobra.Command, _ []string) error { return setup.Doctor(cmd.OutOrStdout(), buildVersion()) },
	}
}
