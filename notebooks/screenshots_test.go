package notebooks_test

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/go-rod/rod/lib/proto"
)

const pageWidth, pageHeight = 1100, 1500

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
		paths, err := filepath.Glob(prefix + "*.ipynb")
		if err != nil || len(paths) == 0 {
			t.Fatalf("no notebook begins with %s", prefix)
		}
		for _, path := range paths {
			t.Run(path, func(t *testing.T) {
				openInLab(t, copyNotebook(t, path)).photographNotebook(strings.TrimSuffix(path, ".ipynb"))
			})
		}
	}
}

func (b tab) photographNotebook(name string) {
	if *screenshotDir == "" {
		return
	}
	b.waitFor(panel + ".content.widgets.every(cell => cell.node.isConnected && !cell.isPlaceholder())")
	// A window as tall as the notebook shows all of it. Formulas and editors then change its height.
	const bottom = panel + ".content.widgets.at(-1).node.getBoundingClientRect().bottom + 120 | 0"
	height := 0
	for range 3 {
		b.eval(panel + ".content.outerNode.scrollTo(0, 0)")
		height = b.number(bottom)
		b.resize(height)
		time.Sleep(time.Second)
	}
	b.photograph(name, height)
}

// photograph writes the page's top, down to height, as NAME-01.png, NAME-02.png and so on.
func (b tab) photograph(name string, height int) {
	if *screenshotDir == "" {
		return
	}
	check(b.t, os.MkdirAll(*screenshotDir, 0o755))
	stale, _ := filepath.Glob(filepath.Join(*screenshotDir, name+"-[0-9][0-9].png"))
	for _, path := range stale {
		check(b.t, os.Remove(path))
	}
	for top := 0; top < height; top += pageHeight {
		clip := &proto.PageViewport{Y: float64(top), Width: pageWidth, Height: float64(min(pageHeight, height-top)), Scale: 1}
		png, err := b.page.Screenshot(false, &proto.PageCaptureScreenshot{Clip: clip})
		check(b.t, err)
		path := filepath.Join(*screenshotDir, fmt.Sprintf("%s-%02d.png", name, top/pageHeight+1))
		check(b.t, os.WriteFile(path, png, 0o644))
		b.t.Log(path)
	}
}
