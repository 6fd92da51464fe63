package main

import "testing"

func TestDoctorSaysWhatIsMissing(t *testing.T) {
	cmd := withoutXLA(t, "doctor")
	cmd.Env = append(cmd.Env, "PATH="+t.TempDir(), "MAMBA_EXE=", "CONDA_EXE=")
	expectExit(t, cmd, 0, "backend   go", "15 times slower", "conda     missing", "onnx      missing", `run "varpath setup"`)
}

func TestDoctorFailsIfNothingCanBeComputed(t *testing.T) {
	cmd := withoutXLA(t, "doctor")
	cmd.Env = append(cmd.Env, "GOMLX_BACKEND=xla")
	expectExit(t, cmd, exitFailure, "no XLA plugin is installed")
}
