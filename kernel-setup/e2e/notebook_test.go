// Package e2e_test runs notebooks on the real kernel, headless and in a browser.
// The tests need what "make test" installs.
package e2e_test

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"testing"
)

// course is the folder that a student opens.
const course = "../../notebooks"

const importShow = `import "github.com/varpath/varpath/lib/show"` + "\n"

type notebook struct {
	Cells       []cell         `json:"cells"`
	Metadata    map[string]any `json:"metadata"`
	Format      int            `json:"nbformat"`
	FormatMinor int            `json:"nbformat_minor"`
}

type cell map[string]any

func code(source string, tags ...string) cell {
	return cell{"cell_type": "code", "source": source, "outputs": []any{}, "execution_count": nil,
		"metadata": map[string]any{"tags": append([]string{}, tags...)}}
}

func markdown(source string) cell {
	return cell{"cell_type": "markdown", "source": source, "metadata": map[string]any{}}
}

// program returns a cell with the source kept in testdata/NAME.gonb.
func program(t *testing.T, name string) cell {
	t.Helper()
	return code(string(read(t, filepath.Join("testdata", name+".gonb"))))
}

func writeNotebook(t *testing.T, path string, cells ...cell) string {
	t.Helper()
	for i, c := range cells {
		c["id"] = fmt.Sprint("c", i)
	}
	kernel := map[string]any{"name": "varpath", "display_name": "Go (varpath)", "language": "go"}
	content, err := json.Marshal(notebook{cells, map[string]any{"kernelspec": kernel}, 4, 5})
	check(t, err)
	check(t, os.WriteFile(path, content, 0o644))
	return path
}

func readCells(t *testing.T, path string) []cell {
	t.Helper()
	var saved notebook
	check(t, json.Unmarshal(read(t, path), &saved))
	return saved.Cells
}

// spaciousDir is a temporary directory with a space in its name, which everything must cope with.
func spaciousDir(t *testing.T) string {
	t.Helper()
	dir := filepath.Join(t.TempDir(), "a course")
	check(t, os.Mkdir(dir, 0o755))
	return dir
}

func python(args ...string) *exec.Cmd { return exec.Command("../python.sh", args...) }

var kernelInstalled = sync.OnceValue(func() bool { return python("-c", "").Run() == nil })

func needKernel(t *testing.T) {
	t.Helper()
	if !kernelInstalled() {
		skipUnlessRequired(t, "JupyterLab and GoNB are not installed: 'make test' installs them")
	}
}

func skipUnlessRequired(t *testing.T, reason string) {
	t.Helper()
	if os.Getenv("VARPATH_REQUIRE_BROWSER") != "" {
		t.Fatal(reason)
	}
	t.Skip("SKIPPED the browser tests, because " + reason)
}

func read(t *testing.T, path string) []byte {
	t.Helper()
	content, err := os.ReadFile(path)
	check(t, err)
	return content
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
