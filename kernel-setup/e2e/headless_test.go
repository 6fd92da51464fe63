package e2e_test

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// runNotebooks does what "make notebooks" does, to other files.
func runNotebooks(args ...string) (string, error) {
	output, err := python(append([]string{"../run_notebooks.py"}, args...)...).CombinedOutput()
	return string(output), err
}

func TestAFailingCellFailsTheRun(t *testing.T) {
	needKernel(t)
	for name, c := range map[string]struct{ source, timeout, want string }{
		"panic":         {"%%\npanic(\"boom\")", "300", "panic: boom"},
		"silent exit":   {"%%\nos.Exit(3)", "300", "exit status 3"},
		"stderr":        {"%%\nprintln(6 * 7)", "300", "42"},
		"compile error": {"%%\nnowhere()", "300", "undefined: nowhere"},
		"timeout":       {"%%\ntime.Sleep(time.Minute)", "1", "still running after 1 s"},
		"show.Check":    {importShow + "%%\nshow.Check(errors.New(\"no luck\"))", "300", "Error: no luck"},
	} {
		t.Run(name, func(t *testing.T) {
			path := writeNotebook(t, filepath.Join(spaciousDir(t), "bad.ipynb"), code(c.source))
			before := read(t, path)
			output, err := runNotebooks("--save", "--timeout", c.timeout, path)
			if err == nil || !strings.Contains(output, c.want) {
				t.Errorf("want a failure that says %q, got %v:\n%s", c.want, err, output)
			}
			if !bytes.Equal(read(t, path), before) {
				t.Error("the failed run was saved")
			}
		})
	}
}

func TestARefusalIsOneLineAndABugKeepsItsStack(t *testing.T) {
	needKernel(t)
	t.Setenv("GOTRACEBACK", "")
	const start = importShow + `import "github.com/varpath/varpath/lib/dataset"` + "\n%%\n"
	for _, c := range []struct {
		expression, want string
		stack            bool
	}{
		{"dataset.Column(dataset.Rows(1), 2)", "panic: there is no column 2 in row 0", false},
		{"dataset.Rows(1)[2]", "index out of range", true},
	} {
		source := start + `show.Textf("%v", ` + c.expression + ")"
		output, err := runNotebooks(writeNotebook(t, filepath.Join(spaciousDir(t), "bad.ipynb"), code(source)))
		if err == nil || !strings.Contains(output, c.want) || strings.Contains(output, "goroutine") != c.stack {
			t.Errorf("want a failure that says %q (with a stack: %t), got %v:\n%s", c.want, c.stack, err, output)
		}
		t.Log(output)
	}
}

func TestSavingIsAskedForAndRepeatable(t *testing.T) {
	needKernel(t)
	path := writeNotebook(t, filepath.Join(spaciousDir(t), "good.ipynb"),
		program(t, "progress"), code("%%\nshow.Textf(\"answer %d\", 6*7)", "solution"))
	run := func(args ...string) []byte {
		output, err := runNotebooks(append(args, path)...)
		if err != nil || !strings.Contains(output, "slowest is cell") {
			t.Fatalf("%v:\n%s", err, output)
		}
		return read(t, path)
	}
	if written := read(t, path); !bytes.Equal(run(), written) {
		t.Error("a run without --save changed the file")
	}
	saved := run("--save")
	for text, want := range map[string]bool{"answer 42": true, `"source_hidden": true`: true, "Finished": false, "iopub": false} {
		if bytes.Contains(saved, []byte(text)) != want {
			t.Errorf("%q is in the saved file: %t, want %t", text, !want, want)
		}
	}
	if !bytes.Equal(run("--save"), saved) {
		t.Error("two saves differ")
	}
}

func TestACellSaysThatItIsOnTheSlowBackend(t *testing.T) {
	needKernel(t)
	empty := t.TempDir()
	path := writeNotebook(t, filepath.Join(spaciousDir(t), "slow.ipynb"),
		code("%env GOMLX_BACKEND="+"\n%env VARPATH_CACHE="+empty+"\n%env PJRT_PLUGIN_LIBRARY_PATH="+empty), program(t, "progress"))
	if output, err := runNotebooks("--save", path); err != nil {
		t.Fatalf("%v:\n%s", err, output)
	}
	if !bytes.Contains(read(t, path), []byte("15 times slower")) {
		t.Error("the notebook does not mention the slow backend")
	}
}

func TestTheSiteRefusesANotebookThatWasNeverRun(t *testing.T) {
	needKernel(t)
	dir := spaciousDir(t)
	writeNotebook(t, filepath.Join(dir, "01-new.ipynb"), code("%%\nfmt.Println(1)"))
	output, err := python("../export_site.py", dir, filepath.Join(dir, "site")).CombinedOutput()
	if err == nil || !bytes.Contains(output, []byte("SAVE=1")) {
		t.Errorf("got %v:\n%s", err, output)
	}
	if _, err := os.Stat(filepath.Join(dir, "site")); err == nil {
		t.Error("half a site was written")
	}
}

// A module that the cells' go.mod does not list would come at its newest version.
func TestCellsHaveTheCheckoutsVersionsEvenAfterAReset(t *testing.T) {
	needKernel(t)
	list := code("!*grep -E 'gomlx/gomlx |v1/gonum ' go.mod")
	path := writeNotebook(t, filepath.Join(spaciousDir(t), "versions.ipynb"),
		list, code("%reset"), list, code(importShow+"%%\nshow.Textf(\"answer %d\", 6*7)"))
	if output, err := runNotebooks("--save", path); err != nil {
		t.Fatalf("%v:\n%s", err, output)
	}
	saved := string(read(t, path))
	versions, err := exec.Command("go", "list", "-m", "github.com/gomlx/gomlx", "gonum.org/v1/gonum").Output()
	check(t, err)
	for version := range strings.Lines(string(versions)) {
		if strings.Count(saved, strings.TrimSpace(version)) != 2 || !strings.Contains(saved, "answer 42") {
			t.Errorf("want the answer, and %s before and after the reset:\n%s", version, saved)
		}
	}
}
