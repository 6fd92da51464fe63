package e2e_test

import (
	"bytes"
	"cmp"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/go-rod/rod/lib/input"
)

func TestTheFirstNotebookDrawsItsPlots(t *testing.T) {
	paths, _ := filepath.Glob(filepath.Join(course, "01-*.ipynb"))
	if len(paths) != 1 {
		t.Fatalf("want one first notebook, found %q", paths)
	}
	// Without the saved outputs, every picture that is found was drawn by this run.
	cells := readCells(t, paths[0])
	for _, c := range cells {
		if c["cell_type"] == "code" {
			c["outputs"] = []any{}
		}
	}
	// The copy lies outside the checkout, so it is told where the shipped network is.
	// With VARPATH_PRETRAINED=off the test trains that network too.
	shipped, err := filepath.Abs(filepath.Join(course, "pretrained"))
	check(t, err)
	b := openInLab(t, writeNotebook(t, filepath.Join(spaciousDir(t), filepath.Base(paths[0])), cells...),
		"VARPATH_STORE="+t.TempDir(), "VARPATH_PRETRAINED="+cmp.Or(os.Getenv("VARPATH_PRETRAINED"), shipped))
	b.runAll()
	const pictures = "[...document.querySelectorAll('.jp-OutputArea-output img')]"
	b.waitFor(pictures + ".every(img => img.complete)")
	want := max(2, bytes.Count(read(t, paths[0]), []byte(`"image/png": "`)))
	if got := b.number(pictures + ".filter(img => img.naturalWidth > 200).length"); got < want {
		t.Errorf("found %d plots, want %d", got, want)
	}
	b.photographNotebook("run-all")
}

func TestTheServerWantsItsToken(t *testing.T) {
	address, token := startLab(t, t.TempDir())
	for query, want := range map[string]int{"": http.StatusForbidden, "?token=" + token: http.StatusOK} {
		response, err := http.Get(address + "/api/contents" + query)
		check(t, err)
		check(t, response.Body.Close())
		if response.StatusCode != want {
			t.Errorf("with query %q the status is %d, want %d", query, response.StatusCode, want)
		}
	}
}

// moveSlider presses an arrow key on the slider of testdata/slider.gonb and checks what follows.
func (b tab) moveSlider() {
	b.t.Helper()
	picture, err := b.page.Timeout(patience).Element(".varpath-slider img")
	check(b.t, err)
	control, err := b.page.Element(".varpath-slider input")
	check(b.t, err)
	before, err := picture.Resource()
	check(b.t, err)
	check(b.t, control.Type(input.ArrowRight))
	check(b.t, picture.WaitLoad())
	after, err := picture.Resource()
	check(b.t, err)
	if bytes.Equal(before, after) {
		b.t.Error("the picture did not change")
	}
	if got := b.text("document.querySelector('.varpath-slider').textContent"); got != `frequency <k>  "two" <i>` {
		b.t.Errorf("the slider reads %q", got)
	}
}

func TestASliderIsStillWhenSavedAndMovesWhenRunOrExported(t *testing.T) {
	needKernel(t)
	browserPath(t)
	dir := spaciousDir(t)
	path := writeNotebook(t, filepath.Join(dir, "01-waves.ipynb"),
		markdown("# Waves & ripples\n\nWhat is $\\sin(k x_0)$ for $k<3$?\n\n$$\\int_0^1 \\boldsymbol{y}\\,dy$$\n\n"+
			"[Again](01-waves.ipynb), and [notes](notes.txt)."),
		program(t, "slider"), code("// Solution\n%%\nshow.Textf(\"answer %d\", 6*7)", "solution"))
	check(t, os.WriteFile(filepath.Join(dir, "notes.txt"), []byte("notes"), 0o644))
	if output, err := runNotebooks("--save", path); err != nil {
		t.Fatalf("%v:\n%s", err, output)
	}

	t.Run("site", func(t *testing.T) {
		site := filepath.Join(t.TempDir(), "site")
		if output, err := python("../export_site.py", dir, site).CombinedOutput(); err != nil {
			t.Fatalf("%v:\n%s", err, output)
		}
		b := openTab(t, (&url.URL{Scheme: "file", Path: filepath.Join(site, "index.html")}).String())
		check(t, b.page.Navigate(b.text("document.querySelector('main a').href")))
		b.waitFor("document.querySelector('.varpath-slider') && window.MathJax?.startup?.promise")
		b.eval("MathJax.startup.promise.then(() => true)")
		if formulas, broken := b.count("mjx-container"), b.count("[data-mjx-error]"); formulas != 3 || broken != 0 {
			t.Errorf("%d formulas are typeset and %d are broken, want 3 and 0", formulas, broken)
		}
		if b.count("details:not([open])") != 1 ||
			!strings.Contains(b.text("document.querySelector('details').textContent"), "answer 42") {
			t.Error("the solution is not folded away with its answer")
		}
		for _, link := range b.eval("[...document.querySelectorAll('main p a')].map(a => decodeURI(a.pathname))").Value.Arr() {
			read(t, link.Str())
		}
		b.moveSlider()
		b.photograph("site")
	})

	t.Run("lab", func(t *testing.T) {
		b := openInLab(t, path)
		b.waitFor("document.querySelector('.varpath-slider img')?.naturalWidth > 200")
		if b.count(".varpath-slider [oninput]") != 0 {
			t.Fatal("the saved notebook is trusted, though it is not one of the commit's")
		}
		const answerShows = panel + ".content.widgets[2].node.innerText.includes('answer 42')"
		if b.eval(answerShows).Value.Bool() {
			t.Error("the solution is not folded away")
		}
		b.eval("document.querySelector('.jp-InputPlaceholder .jp-Placeholder-content').click()")
		b.waitFor(answerShows)
		b.photographNotebook("slider-saved")
		b.runAll()
		b.eval("{ (" + panel + ").content.activeCellIndex = 1 }") // as a click on the slider does
		b.moveSlider()
		if text := b.text(outputs); !strings.Contains(text, "<b>$a$</b>") || !strings.Contains(text, "answer 42") {
			t.Errorf("want the table's text as it was given, and the solution's answer:\n%s", text)
		}
		// The slider still has the focus.
		check(t, b.page.KeyActions().Press(input.ControlLeft).Type(input.KeyS).Do())
		b.waitFor("!" + panel + ".context.model.dirty")
		runs := panel + ".content.widgets[1].model.executionCount"
		before := b.number(runs)
		check(t, b.page.KeyActions().Press(input.ShiftLeft).Type(input.Enter).Do())
		b.waitFor(fmt.Sprint(runs, " > ", before))
		b.photographNotebook("slider-moved")
	})
}

func TestAnInterruptedTrainingCellResumes(t *testing.T) {
	path := writeNotebook(t, filepath.Join(spaciousDir(t), "training.ipynb"), program(t, "training"))
	b := openInLab(t, path, "VARPATH_STORE="+t.TempDir())
	b.start("notebook:run-all-cells")
	const atHalf = "document.querySelector('.varpath-progress:has(img) progress')?.value == 100"
	b.waitFor(atHalf + " || document.querySelector(`" + failures + "`)")
	b.photographNotebook("training-live")

	b.eval("jupyterapp.commands.execute('notebook:interrupt-kernel')")
	b.finish()
	if text := b.text(outputs); !strings.Contains(text, "Run the cell again to resume") || strings.Contains(text, "goroutine") {
		t.Fatalf("want a plain word about the interrupt:\n%s", text)
	}

	b.runAll()
	if text := b.text(outputs); !strings.Contains(text, "at step 100 of 200") || !strings.Contains(text, "same weights: true") {
		t.Errorf("want the training to go on from step 100 to the weights of an unbroken run:\n%s", text)
	}
	b.photographNotebook("training-resumed")
}

func TestASlowFigureIsRedrawnInThePlaceOfItsFirstPicture(t *testing.T) {
	dir := spaciousDir(t)
	b := openInLab(t, writeNotebook(t, filepath.Join(dir, "refining.ipynb"), program(t, "refining")))
	b.start("notebook:run-all-cells")
	pictures := panel + ".content.widgets[0].model.outputs.toJSON().filter(o => o.data?.['image/png']).map(o => o.data['text/plain'])"
	b.waitFor(pictures + ".length > 0 || document.querySelector(`" + failures + "`)")
	if words := b.text(pictures + ".join()"); !strings.Contains(words, "A first picture") || !strings.Contains(words, "runs: 1") {
		t.Errorf("the first picture says %q", words)
	}
	b.photographNotebook("refining-first")

	check(t, os.WriteFile(filepath.Join(dir, "seen"), nil, 0o644))
	b.finish()
	words := b.text(pictures + ".join()")
	if b.count(".jp-OutputArea-output img") != 1 || strings.Contains(words, "first picture") || !strings.Contains(words, "runs: 2") {
		t.Errorf("want the finished picture alone, and found %q", words)
	}
}
