package backend

import (
	"debug/elf"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"

	"github.com/gomlx/go-xla/pkg/installer"
	"github.com/gomlx/go-xla/pkg/pjrt"
	"github.com/gomlx/gomlx/backends"
	"github.com/gomlx/gomlx/backends/xla"
)

// plugin is a shared library that holds XLA for one kind of device, "cpu" or "cuda".
type plugin struct{ device, path string }

var pluginFile = regexp.MustCompile(`^pjrt_c_api_(cpu|cuda)(_v.*)?_plugin\.(so|dylib|dll)$`)

// findPlugins lists the plugins to try: a GPU's before a CPU's, and the system's before our own.
// The error says why a place could not be searched; the list still holds the other places.
func findPlugins() ([]plugin, error) {
	plugins, searchErr := systemPlugins()
	cache, cacheErr := CacheDir()
	if cacheErr == nil {
		// Our own build, then where GoMLX's installer puts the CPU and CUDA plugins.
		for _, dir := range []string{"xla", "xla/go-xla", "xla/go-xla/nvidia"} {
			plugins = append(plugins, pluginsIn(filepath.Join(cache, dir))...)
		}
	}
	plugins = slices.DeleteFunc(plugins, func(p plugin) bool { return p.device == "cuda" && !installer.HasNvidiaGPU() })
	slices.SortStableFunc(plugins, func(a, b plugin) int { return strings.Compare(b.device, a.device) })
	return plugins, errors.Join(searchErr, cacheErr)
}

func systemPlugins() (plugins []plugin, err error) {
	// GoMLX's search panics on a file that has a plugin's name and does not load.
	defer func() {
		if recover() != nil {
			err = fmt.Errorf("an XLA plugin on GoMLX's search path (%s, or else ~/.local/lib/go-xla) does not load",
				pjrt.PJRTPluginPathsEnv)
		}
	}()
	for _, path := range slices.Sorted(maps.Values(pjrt.AvailablePlugins())) {
		match := pluginFile.FindStringSubmatch(filepath.Base(path))
		if path, err := filepath.Abs(path); err == nil && match != nil {
			plugins = append(plugins, plugin{match[1], path})
		}
	}
	return plugins, nil
}

func pluginsIn(dir string) (plugins []plugin) {
	entries, _ := os.ReadDir(dir) // A directory that cannot be read offers no plugin.
	for _, entry := range entries {
		if match := pluginFile.FindStringSubmatch(entry.Name()); match != nil {
			plugins = append(plugins, plugin{match[1], filepath.Join(dir, entry.Name())})
		}
	}
	return plugins
}

func (p plugin) open() choice {
	if strings.Contains(p.path, ",") {
		return choice{err: errors.New("GoMLX cannot take a path with a comma: set VARPATH_CACHE to another directory")}
	}
	if err := CheckWhole(p.path); err != nil {
		return choice{err: err}
	}
	var c choice
	if p.device == "cuda" {
		c = openCUDA(p.path)
	} else {
		// GoMLX assumes shared buffers only for a plugin opened by name, and its search path is fixed before main runs.
		c = open("xla:" + p.path + ",shared_buffers")
	}
	if c.err == nil {
		c.status.Name, c.status.Plugin, c.status.Product = "xla:"+p.device, p.path, p.product()
	}
	return c
}

// openCUDA takes the GPU's memory as it is needed, so that two kernels can share it, and keeps products in float32.
func openCUDA(path string) choice {
	turnOffTF32()
	return guarded("", func() (backends.Backend, error) {
		return xla.NewWithOptions(path, pjrt.NamedValuesMap{"preallocate": false})
	})
}

// turnOffTF32 guards against TF32, whose three digits are the size of the errors that we measure.
// Only a setting of the user's that is about the same thing comes first.
func turnOffTF32() {
	const override, flag = "NVIDIA_TF32_OVERRIDE", "xla_gpu_enable_triton_gemm"
	if _, set := os.LookupEnv(override); !set {
		_ = os.Setenv(override, "0") // It fails only on a malformed name.
	}
	if flags := os.Getenv("XLA_FLAGS"); !strings.Contains(flags, flag) {
		_ = os.Setenv("XLA_FLAGS", strings.TrimSpace(flags+" --"+flag+"=false"))
	}
}

// CheckWhole refuses a library that was cut short, on which Linux's loader kills the process.
func CheckWhole(path string) error {
	if runtime.GOOS != "linux" {
		return nil
	}
	// The section table comes last in the file, and Open reads it.
	library, err := elf.Open(path)
	if err != nil {
		return fmt.Errorf("it is not a whole shared library: %w", err)
	}
	return library.Close()
}
