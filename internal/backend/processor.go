package backend

import (
	"runtime"

	"golang.org/x/sys/cpu"
)

// Instructions names the processor's widest vector instructions, such as "AVX2".
func Instructions() string {
	switch {
	case cpu.X86.HasAVX512F:
		return "AVX-512"
	case cpu.X86.HasAVX2:
		return "AVX2"
	case cpu.ARM64.HasSVE:
		return "SVE"
	case cpu.ARM64.HasASIMD:
		return "Neon"
	}
	return "plain " + runtime.GOARCH
}
