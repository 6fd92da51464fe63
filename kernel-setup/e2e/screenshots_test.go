package e2e_test

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

var (
	screenshotDir = flag.String("screenshots", "", "write screenshots to this directory")
	prefixes      = flag.String("prefixes", "", "photograph only the notebooks whose names begin with one of these words")
)

// TestScreenshots is "make screenshots": the saved notebooks as a reader first sees them.
func TestScreenshots(t *testing.T) {
	if *screenshotDir == "" {
		t.Skip("only with -screenshots")
	}
	wanted := strings.Fields(*prefixes)
	if len(wanted) == 0 {
		wanted = []string{"[0-9]"}
	}
	for _, prefix := range wanted {
		paths, err := filepath.Glob(filepath.Join(course, prefix+"*.ipynb"))
		if err != nil || len(paths) == 0 {
			t.Fatalf("no notebook begins with %s", prefix)
		}
		for _, path := range paths {
			name := filepath.Base(path)
			t.Run(name, func(t *testing.T) {
				// A copy, so that JupyterLab's autosave cannot touch the real one.
				copied := writeNotebook(t, filepath.Join(spaciousDir(t), name), readCells(t, path)...)
				openInLab(t, copied).photographNotebook(strings.TrimSuffix(name, ".ipynb"))
			})
		}
	}
}

// photographNotebook scrolls through the notebook and writes NAME-01.png, NAME-02.png and so on.
func (b tab) photographNotebook(name string) {
	if *screenshotDir == "" {
		return
	}
	stale, _ := filepath.Glob(filepath.Join(*screenshotDir, name+"-[0-9][0-9].png"))
	for _, path := range stale {
		check(b.t, os.Remove(path))
	}
	b.waitFor(panel + ".content.widgets.every(cell => cell.node.isConnected && !cell.isPlaceholder())")
	const scroller = panel + ".content.outerNode"
	b.eval(scroller + ".scrollTo(0, 0)")
	for page := 1; ; page++ {
		time.Sleep(time.Second) // Editors and formulas are drawn when they come into sight.
		b.photograph(fmt.Sprintf("%s-%02d", name, page))
		// Pages overlap a little, so that no line is cut in both.
		const scroll = "(n => { const top = n.scrollTop; n.scrollBy(0, n.clientHeight - 60); return n.scrollTop - top | 0 })"
		if b.number(scroll+"("+scroller+")") == 0 {
			return
		}
	}
}

// photograph writes the window to NAME.png.
func (b tab) photograph(name string) {
	if *screenshotDir == "" {
		return
	}
	png, err := b.page.Timeout(patience).Screenshot(false, nil)
	check(b.t, err)
	check(b.t, os.MkdirAll(*screenshotDir, 0o755))
	path := filepath.Join(*screenshotDir, name+".png")
	check(b.t, os.WriteFile(path, png, 0o644))
	b.t.Log(path)
}
