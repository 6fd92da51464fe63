package backend

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gomlx/gomlx/backends/xla"
)

const pluginName = "pjrt_c_api_cpu_plugin.so"

type outcome struct {
	Status
	Err string
}

// The choice is made once per process, so each case starts the test binary again.
func TestMain(m *testing.M) {
	if os.Getenv("BACKEND_TEST_CHILD") == "" {
		os.Exit(m.Run())
	}
	result := outcome{Status: Describe()}
	if _, err := Get(); err != nil {
		result.Err = err.Error()
	}
	encoded, _ := json.Marshal(result)
	fmt.Printf("%s", encoded)
}

// chooseWith reports the choice on a machine with no plugin, changed by env.
func chooseWith(t *testing.T, env ...string) (result outcome) {
	t.Helper()
	child := exec.Command(os.Args[0])
	child.Env = append(os.Environ(), "BACKEND_TEST_CHILD=1", "GOMLX_BACKEND=", "VARPATH_CACHE="+t.TempDir(),
		"PJRT_PLUGIN_LIBRARY_PATH="+t.TempDir())
	child.Env = append(child.Env, env...)
	var stderr bytes.Buffer
	child.Stderr = &stderr
	stdout, err := child.Output()
	if err != nil || stderr.Len() > 0 || json.Unmarshal(stdout, &result) != nil {
		t.Fatalf("the process was not quiet and well: %v\n%s%s", err, stdout, &stderr)
	}
	return result
}

// cacheHolding makes a cache directory whose plugin has this content.
func cacheHolding(t *testing.T, content []byte) string {
	t.Helper()
	cache := t.TempDir()
	if err := os.Mkdir(filepath.Join(cache, "xla"), 0o755); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(filepath.Join(cache, "xla", pluginName), content, 0o755); err != nil {
		t.Fatal(err)
	}
	return cache
}

func workingPlugin(t *testing.T) string {
	t.Helper()
	if Describe().Name != "xla:cpu" || Describe().Plugin == "" {
		t.Skip("needs XLA's CPU plugin")
	}
	return Describe().Plugin
}

func TestTheTestsRunOnXLA(t *testing.T) {
	if os.Getenv("VARPATH_REQUIRE_XLA") == "" {
		t.Skip("'make test' requires XLA unless GOMLX_BACKEND is set")
	}
	b, err := Get()
	if _, isXLA := b.(*xla.Backend); !isXLA || !Describe().IsXLA {
		t.Fatalf("the backend is %T (%v). %s", b, err, Describe().Fallback)
	}
	if Describe().Name == "xla:cpu" && !b.HasSharedBuffers() {
		t.Error("every tensor is copied to and from XLA")
	}
}

func TestWithoutAPluginPureGoTakesOver(t *testing.T) {
	got := chooseWith(t)
	if got.Name != "go" || got.IsXLA || got.Err != "" || !strings.Contains(got.Fallback, "no XLA plugin is installed") {
		t.Errorf("got %+v", got)
	}
}

func TestABrokenPluginIsNamedAndPureGoTakesOver(t *testing.T) {
	expectFallback := func(t *testing.T, env string) {
		if got := chooseWith(t, env); got.Name != "go" || !strings.Contains(got.Fallback, "does not load") {
			t.Errorf("got %+v", got)
		}
	}
	junk := cacheHolding(t, []byte("not a library"))
	t.Run("in the cache", func(t *testing.T) { expectFallback(t, "VARPATH_CACHE="+junk) })
	t.Run("on the search path", func(t *testing.T) { expectFallback(t, "PJRT_PLUGIN_LIBRARY_PATH="+filepath.Join(junk, "xla")) })
	t.Run("cut short", func(t *testing.T) {
		whole, err := os.ReadFile(workingPlugin(t))
		if err != nil {
			t.Fatal(err)
		}
		expectFallback(t, "VARPATH_CACHE="+cacheHolding(t, whole[:len(whole)/2]))
	})
}

func TestAWorkingPluginIsFoundBesideABrokenOne(t *testing.T) {
	good := filepath.Dir(workingPlugin(t))
	junk := cacheHolding(t, nil)
	cache := filepath.Join(t.TempDir(), "my [cache]")
	if err := os.Mkdir(cache, 0o755); err != nil {
		t.Fatal(err)
	}
	if err := os.Symlink(good, filepath.Join(cache, "xla")); err != nil {
		t.Fatal(err)
	}
	for _, env := range [][]string{
		{"PJRT_PLUGIN_LIBRARY_PATH=" + good, "VARPATH_CACHE=" + junk},
		{"PJRT_PLUGIN_LIBRARY_PATH=" + filepath.Join(junk, "xla"), "VARPATH_CACHE=" + cache},
		{"GOMLX_BACKEND=xla:cpu", "VARPATH_CACHE=" + cache},
	} {
		if got := chooseWith(t, env...); !got.IsXLA || got.Fallback != "" {
			t.Errorf("with %q got %+v", env, got)
		}
	}
}

func TestAnOverrideNeverFallsBack(t *testing.T) {
	if got := chooseWith(t, "GOMLX_BACKEND=go"); got != (outcome{Status: Status{Name: "go"}}) {
		t.Errorf("got %+v", got)
	}
	for _, config := range []string{"xla", "xla:tpu", "abacus"} {
		if got := chooseWith(t, "GOMLX_BACKEND="+config); got.Name != "" || !strings.HasPrefix(got.Err, "GOMLX_BACKEND="+config) {
			t.Errorf("with %s got %+v", config, got)
		}
	}
}
