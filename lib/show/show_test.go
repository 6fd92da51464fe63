package show

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/varpath/varpath/internal/tabletext"
	"github.com/varpath/varpath/lib/chart"
)

// capture stands in for the notebook, and collects what is shown.
func capture(t *testing.T) *[]output {
	t.Helper()
	var shown []output
	notebook := display
	display = func(o output) { shown = append(shown, o) }
	t.Cleanup(func() { display = notebook })
	return &shown
}

func TestCheckEndsTheCellReadably(t *testing.T) {
	cases := map[string]struct {
		err    error
		status int
		says   string
	}{
		"failure": {errors.New("no samples"), 1, "Error: no samples\n"},
		"interrupt": {fmt.Errorf("training: %w", context.Canceled), 130,
			"Interrupted. Run the cell again to resume from what was saved.\n"},
	}
	if name := os.Getenv("SHOW_TEST_CASE"); name != "" {
		Must(0, cases[name].err)
	}
	for name, c := range cases {
		cell := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
		cell.Env = append(os.Environ(), "SHOW_TEST_CASE="+name)
		said, _ := cell.CombinedOutput()
		if status := cell.ProcessState.ExitCode(); status != c.status || string(said) != c.says {
			t.Errorf("%s: exit status %d with %q, want %d with %q", name, status, said, c.status, c.says)
		}
	}
}

func TestTextStaysText(t *testing.T) {
	const markup = `"><script>`
	shown := capture(t)
	Textf("%s", markup)
	note(markup, true)
	showCells(markup, []string{markup}, [][]string{{markup}}, markup)
	Slider(markup, []string{markup}, []Picture{blank()})
	for _, o := range *shown {
		if strings.Contains(o.html, "<script") || !strings.Contains(o.html, "&#34;&gt;&lt;script&gt;") {
			t.Errorf("not escaped: %.300s", o.html)
		}
	}
}

func TestTheBudgetIsNamedOnceUnderATable(t *testing.T) {
	shown := capture(t)
	for _, note := range []string{"Budget: smoke.", ""} {
		Table(chart.Table{Header: []string{"rmse", "budget"}, Rows: [][]any{{1, "smoke"}}, Note: note})
		if page := (*shown)[len(*shown)-1].html; strings.Count(page, "smoke") != 1 {
			t.Errorf("want the budget once:\n%s", page)
		}
	}
}

func TestAWideTableIsShownInPartsThatEachNameTheRows(t *testing.T) {
	header, row := []string{"name"}, []string{"first"}
	for range 12 {
		header, row = append(header, "x"), append(row, "0.12345678")
	}
	page := tabletext.HTML("", header, [][]string{row})
	if strings.Count(page, "<table") != 3 || strings.Count(page, "first") != 3 || strings.Count(page, "0.12345678") != 12 {
		t.Errorf("want three parts that hold each number once:\n%s", page)
	}
}
