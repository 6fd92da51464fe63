package e2e_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/go-rod/rod/lib/proto"
)

const explorerLink = "[Paint an error](/static/explorer/index.html#step=4)"

func TestTheSiteTitlesItsPagesLinksTheExplorerAndMissesNoFigure(t *testing.T) {
	needKernel(t)
	project := spaciousDir(t)
	write := func(name, text string) {
		check(t, os.MkdirAll(filepath.Dir(filepath.Join(project, name)), 0o755))
		check(t, os.WriteFile(filepath.Join(project, name), []byte(text), 0o644))
	}
	write("README.md", "# The project\n\n[Open it](site/explorer/index.html#step=1), or read [a page](docs/page.md).")
	write("docs/page.md", "# Waves & ripples\n\n<img src=\"../figures/wave.png\">")
	write("site/explorer/index.html", "the explorer")
	write("notebooks/notes.txt", "")
	writeNotebook(t, filepath.Join(project, "notebooks", "01-tour.ipynb"), markdown("# Tour\n\n"+explorerLink))
	site := filepath.Join(project, "site")
	export := func() ([]byte, error) {
		return python("../export_site.py", filepath.Join(project, "notebooks"), site).CombinedOutput()
	}

	if output, err := export(); err == nil || !strings.Contains(string(output), "../figures/wave.png (in docs/page.md)") {
		t.Fatalf("with a figure missing, the export gave %v:\n%s", err, output)
	}
	write("figures/wave.png", "a figure")
	if output, err := export(); err != nil {
		t.Fatalf("%v:\n%s", err, output)
	}
	for page, want := range map[string]string{
		"docs-page.md.html": "<title>Waves &amp; ripples</title>",
		"index.html":        `href="explorer/index.html#step=1"`,
		"README.md.html":    `href="explorer/index.html#step=1"`,
		"01-tour.html":      `href="explorer/index.html#step=4"`,
	} {
		if !strings.Contains(string(read(t, filepath.Join(site, page))), want) {
			t.Errorf("%s lacks %s", page, want)
		}
	}
}

func TestANotebooksLinkOpensTheExplorerInJupyterLab(t *testing.T) {
	needKernel(t)
	browserPath(t)
	if output, err := exec.Command("make", "-C", "../..", "lab-explorer").CombinedOutput(); err != nil {
		t.Fatalf("%v:\n%s", err, output)
	}
	b := openInLab(t, writeNotebook(t, filepath.Join(spaciousDir(t), "link.ipynb"), markdown(explorerLink)))
	link, err := b.page.Timeout(patience).Element(".jp-RenderedMarkdown a")
	check(t, err)
	opened := b.page.Timeout(patience).WaitOpen()
	check(t, link.Click(proto.InputMouseButtonLeft, 1))
	page, err := opened()
	check(t, err)
	explorer := tab{t, page}
	explorer.waitFor("document.querySelector('main')?.ariaBusy === 'false'")
	if text := explorer.text("document.body.innerText"); !strings.Contains(text, "early error") || !strings.Contains(text, "1.00×") {
		t.Errorf("want the fourth step, with its numbers:\n%s", text)
	}
}
