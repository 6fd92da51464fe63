package backend

import (
	"os"
	"testing"
)

func TestTF32StaysOffUnlessTheUsersFlagsNameIt(t *testing.T) {
	const ours = "--xla_gpu_enable_triton_gemm=false"
	for given, want := range map[string]string{
		"":                                  ours,
		"--xla_dump_to=dump":                "--xla_dump_to=dump " + ours,
		"--xla_gpu_enable_triton_gemm=true": "--xla_gpu_enable_triton_gemm=true",
	} {
		t.Setenv("XLA_FLAGS", given)
		t.Setenv("NVIDIA_TF32_OVERRIDE", "1")
		turnOffTF32()
		if got := os.Getenv("XLA_FLAGS"); got != want || os.Getenv("NVIDIA_TF32_OVERRIDE") != "1" {
			t.Errorf("from %q, XLA_FLAGS became %q, want %q", given, got, want)
		}
	}
}
