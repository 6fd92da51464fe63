package figure

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/varpath/varpath/internal/atomicfile"
	"github.com/varpath/varpath/internal/collect"
	"github.com/varpath/varpath/internal/tabletext"
	"github.com/varpath/varpath/lib/chart"
	"github.com/varpath/varpath/lib/progress"
	"github.com/varpath/varpath/lib/study"
)

// Export says how to save figures and tables for a paper or for slides.
type Export struct {
	// Figures is pdf (the default), svg or png. Tables is tex (the default), md or csv.
	Figures, Tables string
	// Width and Height are in inches, and FontSize in points: see [chart.Figure.Column] and [chart.Figure.MaxHeight].
	// The defaults are 6.5, 8 and 9, which fit a page.
	Width, Height, FontSize float64
}

// Check reports a format or a size that cannot be written.
func (e Export) Check() error {
	if !slices.Contains([]string{"", "pdf", "svg", "png"}, e.Figures) || !slices.Contains([]string{"", "tex", "md", "csv"}, e.Tables) {
		return fmt.Errorf("figures are pdf, svg or png and tables are tex, md or csv, not %q and %q", e.Figures, e.Tables)
	}
	_, err := e.sized(chart.New("", "", "").Line("", []float64{0, 1}, []float64{0, 1})).PDF()
	return err
}

func (e Export) sized(picture *chart.Figure) *chart.Figure {
	return picture.Column(e.width(), e.fontSize()).MaxHeight(cmp.Or(e.Height, 8))
}

func (e Export) width() float64    { return cmp.Or(e.Width, 6.5) }
func (e Export) fontSize() float64 { return cmp.Or(e.FontSize, 9) }

// Write saves the named figures and tables, or all of them, in a folder.
func (e Export) Write(ctx context.Context, lab *study.Lab, dir string, names ...string) error {
	items, err := named(lab, names)
	if err = errors.Join(err, e.Check()); err != nil {
		return err
	}
	for i, item := range items {
		if err := item.export(ctx, lab, e, filepath.Join(dir, item.name())); err != nil {
			return fmt.Errorf("exporting %s: %w", item.name(), err)
		}
		progress.Report(ctx, progress.Event{Task: "figures", Done: i + 1, Total: len(items)})
	}
	return nil
}

func (f Figure) export(ctx context.Context, lab *study.Lab, e Export, stem string) error {
	picture, err := f.draw(ctx, lab)
	if err != nil {
		return err
	}
	if strings.HasPrefix(f.Name, "figure") {
		picture.Title("") // the reader's own paper gives it a number and a caption
	}
	return e.sized(picture).Save(stem + "." + cmp.Or(e.Figures, "pdf"))
}

func (t Table) export(ctx context.Context, lab *study.Lab, e Export, stem string) error {
	table, err := t.draw(ctx, lab)
	if err != nil {
		return err
	}
	if cmp.Or(e.Tables, "tex") != "tex" {
		return table.Save(stem + "." + e.Tables)
	}
	title, header, rows := table.Cells()
	if last := len(header) - 1; header[last] == "budget" { // the note has it
		header = header[:last]
		rows = collect.Each(rows, func(row []string) []string { return row[:last] })
	}
	tabular, needed := tabletext.FitLaTeX(header, rows, e.width(), e.fontSize())
	if needed > e.width() {
		progress.Notify(ctx, fmt.Sprintf("%s does not fit %g inches: in type of %g points it needs about %.1f. "+
			"Give it a wider column or smaller type.", t.Name, e.width(), e.fontSize(), needed))
	}
	return atomicfile.Write(stem+".tex", []byte(tabletext.Comment(title)+tabletext.Comment(table.Note)+tabular))
}
