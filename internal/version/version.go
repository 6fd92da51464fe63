// Package version says which varpath a program was built from.
package version

import (
	"os/exec"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"strings"
	"sync"
)

// String returns the module's version. A cell or a test is built from a checkout and has none, so git describes the checkout.
var String = sync.OnceValue(func() string {
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, m := range append(info.Deps, &info.Main) {
			if m.Path == "github.com/varpath/varpath" && m.Replace == nil && strings.HasPrefix(m.Version, "v") {
				return m.Version
			}
		}
	}
	_, source, _, _ := runtime.Caller(0)
	described, err := exec.Command("git", "-C", filepath.Dir(source), "describe", "--tags", "--always", "--dirty").Output()
	if err != nil {
		return "devel"
	}
	return strings.TrimSpace(string(described))
})
