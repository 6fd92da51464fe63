package e2e_test

import (
	"bytes"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

func TestAMiddleCellSaysWhatToRunAndStopEndsRunAll(t *testing.T) {
	b := openInLab(t, writeNotebook(t, filepath.Join(spaciousDir(t), "order.ipynb"),
		code(importShow+"var answer = 6 * 7"),
		code("%%\nshow.Textf(\"waiting for %d\", answer)\n<-show.Context().Done()"),
		code("%%\nfmt.Println(\"went\", \"on\")")))
	b.eval("{ (" + panel + ").content.activeCellIndex = 1 }")
	b.start("notebook:run-cell")
	b.finish()
	if text := strings.TrimSpace(b.text(outputs)); !strings.Contains(text, "Run All Above") || strings.Contains(text, "\n") {
		t.Errorf("want one line of advice:\n%s", text)
	}

	b.start("notebook:run-all-cells")
	b.waitFor(outputs + ".includes('waiting for 42')")
	b.eval("jupyterapp.commands.execute('notebook:interrupt-kernel')")
	b.finish()
	b.waitFor(panel + ".sessionContext.session.kernel.status == 'idle'")
	if text := b.text(outputs); strings.Contains(text, "went on") {
		t.Errorf("Run All went on:\n%s", text)
	}
}

func TestRunAllStopsAtAnyError(t *testing.T) {
	b := openInLab(t, writeNotebook(t, filepath.Join(spaciousDir(t), "errors.ipynb"),
		code("%%\nfmt.Println(1)"), code("%%\nfmt.Println(\"went\", \"on\")")))
	for source, says := range map[string]string{"nowhere()": "undefined: nowhere", "os.Exit(3)": "exit status 3"} {
		b.eval(panel + ".content.widgets[0].model.sharedModel.setSource('%%\\n" + source + "')")
		b.eval("jupyterapp.commands.execute('notebook:run-all-cells').then(() => true, () => true)")
		b.waitFor(outputs + ".includes('" + says + "')")
		b.waitFor(panel + ".content.widgets.every(cell => cell.model.executionState == 'idle')")
		if text := b.text(outputs); strings.Contains(text, "went on") {
			t.Errorf("want Run All to end at %s:\n%s", source, text)
		}
	}
}

func TestASlipGetsItsOwnAdviceFirst(t *testing.T) {
	b := openInLab(t, writeNotebook(t, filepath.Join(spaciousDir(t), "slips.ipynb"),
		code(`import "github.com/varpath/varpath/lib/ou"`+"\nfunc network() float64 { return ou.Decay(1) }"), code("")))
	b.runAll()
	for source, advice := range map[string]string{
		`%%\nprintln(ou.Noise(1))`:                    "Did you mean ou.NoiseSD?",
		`%%\nprintln(netwrok())`:                      "Did you mean network?",
		`%%\nprintln(sin(1))`:                         "Write math.Sin.",
		`x := 1\n%%\nprintln(x)`:                      "must stand below",
		`%%\ngrid := ou.Schedule{}.Grid(4); _ = grid`: "show.Must",
		`%%\nprintln(network()^2)`:                    "not a power",
		`%%\nprintln(somethingElse)`:                  "Run All Above",
	} {
		b.eval("{ (" + panel + ").content.activeCellIndex = 1 }")
		b.eval(panel + ".content.widgets[1].model.sharedModel.setSource('" + source + "')")
		b.eval("jupyterapp.commands.execute('notebook:run-cell').then(() => true, () => true)")
		if first, _, _ := strings.Cut(strings.TrimSpace(b.text(outputs)), "\n"); !strings.Contains(first, advice) {
			t.Errorf("%s: want %q first:\n%s", source, advice, b.text(outputs))
		}
	}
}

// The window is a small laptop's, with the file browser open. The test saves nothing.
func TestTheSavedCourseFitsAWindowAndOpensUnchanged(t *testing.T) {
	browserPath(t)
	root, err := filepath.Abs(filepath.Dir(course))
	check(t, err)
	address, token := startLab(t, root)
	b := openTab(t, address+"/lab?token="+token)
	b.resize(1024)
	b.waitFor("window.jupyterapp")
	b.eval("jupyterapp.restored.then(() => true)")
	paths, _ := filepath.Glob(filepath.Join(course, "[0-9]*.ipynb"))
	for _, path := range paths {
		name := filepath.Base(path)
		b.eval("jupyterapp.commands.execute('docmanager:open', {path: 'notebooks/" + name + "'}).then(() => true)")
		b.waitFor(panel + "?.context?.path.endsWith('" + name + "') && " + panel + ".sessionContext.session?.kernel")
		b.eval(panel + ".sessionContext.session.kernel.info.then(() => true)")
		b.waitFor(panel + ".content.widgets.every(cell => cell.node.isConnected && !cell.isPlaceholder())")
		b.waitFor("![..." + panel + ".node.querySelectorAll('.jp-RenderedMarkdown')].some(n => n.textContent.includes('$$'))")
		const tooWide = `.node.querySelectorAll('.jp-OutputArea-output, .jp-RenderedMarkdown, mjx-container[display]')]
			.filter(n => n.scrollWidth > n.clientWidth + 2).map(n => n.scrollWidth + ' px: ' + n.textContent.slice(0, 60)).join('\n')`
		if wide := b.text("[..." + panel + tooWide); wide != "" {
			t.Errorf("%s: cut off at 1024 px:\n%s", name, wide)
		}
		if b.eval(panel + ".context.model.dirty").Value.Bool() {
			t.Errorf("%s: opening it marked it as changed", name)
		}
		committed, _ := exec.Command("git", "show", "HEAD:./"+path).Output()
		if bytes.Equal(committed, read(t, path)) && b.count(".varpath-slider:not(:has([oninput]))") > 0 {
			t.Errorf("%s: a slider is dead", name)
		}
		b.photograph("narrow-" + name[:2])
		b.eval("(p => p.sessionContext.shutdown().then(() => p.dispose()))(" + panel + ")")
	}
}

func TestTheSiteHasNoDeadLinkAndFitsAPhone(t *testing.T) {
	needKernel(t)
	browserPath(t)
	site := t.TempDir()
	// "make site" writes the explorer first. This stands in for it, with an anchor for each of its steps.
	steps := `id="step=1" id="step=2" id="step=3" id="step=4" id="step=5" id="step=6"`
	check(t, os.Mkdir(filepath.Join(site, "explorer"), 0o755))
	check(t, os.WriteFile(filepath.Join(site, "explorer", "index.html"), []byte(steps), 0o644))
	if output, err := python("../export_site.py", course, site).CombinedOutput(); err != nil {
		t.Fatalf("%v:\n%s", err, output)
	}
	read(t, filepath.Join(site, "docs-teaching.md.html"))
	pages, _ := filepath.Glob(filepath.Join(site, "*.html"))
	link := regexp.MustCompile(`<a(?: href="([^":#]*)(?:#([^"]*))?")?>`)
	b := openTab(t, "about:blank")
	b.resize(390)
	for _, page := range pages {
		name := filepath.Base(page)
		for _, found := range link.FindAllStringSubmatch(string(read(t, page)), -1) {
			target := filepath.Join(site, found[1])
			if found[1] == "" && found[2] != "" {
				target = page
			}
			if content, err := os.ReadFile(target); err != nil || found[2] != "" && !bytes.Contains(content, []byte(`id="`+found[2]+`"`)) {
				t.Errorf("%s: %s is dead", name, found[0])
			}
		}
		b.visit((&url.URL{Scheme: "file", Path: page}).String())
		b.eval("Promise.resolve(MathJax.startup?.promise).then(() => document.querySelectorAll('details').forEach(d => d.open = true))")
		if width := b.number("document.documentElement.scrollWidth"); width > 390 {
			t.Errorf("%s is %d px wide", name, width)
		}
	}
}

func TestTheKernelInstallsInTheUsersFolderAndComesOutAgain(t *testing.T) {
	needKernel(t)
	data := spaciousDir(t)
	t.Setenv("JUPYTER_DATA_DIR", data)
	check(t, exec.Command("../install-kernel.sh").Run())
	// Of python.sh only the interpreter is wanted: another Jupyter has none of its variables.
	interpreter, err := python("-c", "import sys; print(sys.executable, end='')").Output()
	check(t, err)
	path := writeNotebook(t, filepath.Join(data, "own.ipynb"), code(importShow+"%%\nshow.Textf(\"answer %d\", 6*7)"))
	other := exec.Command(string(interpreter), "-m", "nbconvert", "--execute", "--to", "notebook", "--stdout", path)
	other.Env = []string{"PATH=/usr/bin:/bin", "JUPYTER_DATA_DIR=" + data}
	for _, variable := range os.Environ() {
		if strings.HasPrefix(variable, "HOME=") || strings.HasPrefix(variable, "GO") {
			other.Env = append(other.Env, variable)
		}
	}
	if output, err := other.CombinedOutput(); err != nil || !bytes.Contains(output, []byte("answer 42")) {
		t.Errorf("%v:\n%s", err, output)
	}
	check(t, exec.Command("../install-kernel.sh", "--remove").Run())
	if _, err := os.Stat(filepath.Join(data, "kernels", "varpath")); err == nil {
		t.Error("the kernel is still there")
	}
}

func TestTheHandoutKeepsTheExercisesAndLacksTheSolutions(t *testing.T) {
	needKernel(t)
	out := filepath.Join(t.TempDir(), "handout")
	check(t, python("../handout.py", course, out).Run())
	page := read(t, filepath.Join(out, "02-forward-process.ipynb"))
	if bytes.Contains(bytes.ToLower(page), []byte("solution")) || !bytes.Contains(page, []byte("exercise.Forward")) {
		t.Error("notebook 02 has a solution, or lacks its exercise")
	}
	if blanks := bytes.Count(page, []byte("// Your answer")); blanks != 3 {
		t.Errorf("notebook 02 has %d places for an answer, and 3 exercises", blanks)
	}
	if python("../handout.py", course, out).Run() == nil {
		t.Error("a second run wrote over the first, which may hold answers")
	}
}

func TestTheHandoutsSlidersMove(t *testing.T) {
	needKernel(t)
	browserPath(t)
	dir := spaciousDir(t)
	check(t, os.Mkdir(filepath.Join(dir, "data"), 0o755))
	path := writeNotebook(t, filepath.Join(dir, "01-waves.ipynb"), markdown("Waves"), program(t, "slider"))
	if output, err := runNotebooks("--save", path); err != nil {
		t.Fatalf("%v:\n%s", err, output)
	}
	check(t, python("../handout.py", dir, filepath.Join(dir, "handout")).Run())
	openInLab(t, filepath.Join(dir, "handout", "01-waves.ipynb")).moveSlider()
}
