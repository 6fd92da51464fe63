// Package figure holds the study's figures and tables, for the notebooks and "varpath figures" alike.
package figure

import (
	"context"
	"fmt"
	"path/filepath"

	"github.com/varpath/varpath/lib/chart"
	"github.com/varpath/varpath/lib/progress"
	"github.com/varpath/varpath/lib/study"
)

// Item is a Figure or a Table.
type Item interface {
	// write saves the item's files in a folder and returns its part of the gallery.
	write(ctx context.Context, lab *study.Lab, dir string) (markdown string, err error)
	name() string
}

// Figure is a picture that is saved as Name.png and Name.pdf.
type Figure struct {
	Name, Caption string
	// Draw makes the picture from the lab's results. It writes no file.
	Draw func(context.Context, *study.Lab) (*chart.Figure, error)
}

// Table is a table that is saved as Name.csv.
type Table struct {
	Name, Caption string
	// Draw makes the table from the lab's results. It writes no file.
	Draw func(context.Context, *study.Lab) (chart.Table, error)
}

// Update draws the figure, with the budget named under it, and rewrites its files in the checkout's
// figures folder. Under any budget but the unchanged standard one, the files are left alone.
func (f Figure) Update(ctx context.Context, lab *study.Lab) (*chart.Figure, error) {
	return f.save(ctx, lab, committedDir(ctx, lab, f.Name))
}

// Update is Figure.Update for a table.
func (t Table) Update(ctx context.Context, lab *study.Lab) (chart.Table, error) {
	return t.save(ctx, lab, committedDir(ctx, lab, t.Name))
}

// committedDir returns the folder of the committed figures, or "" if the lab must not write there.
func committedDir(ctx context.Context, lab *study.Lab, name string) string {
	root := study.Checkout()
	if root == "" {
		return ""
	}
	if label := lab.Budget.Label(); label != study.Standard().Name {
		progress.Notify(ctx, fmt.Sprintf("The budget is %s, so the saved %s stays as it is.", label, name))
		return ""
	}
	return filepath.Join(root, "figures")
}

func (f Figure) save(ctx context.Context, lab *study.Lab, dir string) (*chart.Figure, error) {
	picture, err := f.Draw(ctx, lab)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", f.Name, err)
	}
	picture.Note("Budget: " + lab.Budget.Label() + ".")
	for _, ending := range []string{".png", ".pdf"} {
		if dir != "" && err == nil {
			err = picture.Save(filepath.Join(dir, f.Name+ending))
		}
	}
	return picture, err
}

func (t Table) save(ctx context.Context, lab *study.Lab, dir string) (chart.Table, error) {
	table, err := t.Draw(ctx, lab)
	if err != nil {
		return chart.Table{}, fmt.Errorf("%s: %w", t.Name, err)
	}
	table.Title += " (budget: " + lab.Budget.Label() + ")"
	if dir != "" {
		err = table.Save(filepath.Join(dir, t.Name+".csv"))
	}
	return table, err
}

func (f Figure) name() string { return f.Name }
func (t Table) name() string  { return t.Name }

func (f Figure) write(ctx context.Context, lab *study.Lab, dir string) (string, error) {
	_, err := f.save(ctx, lab, dir)
	return fmt.Sprintf("## %[1]s\n\n%[2]s ([PDF](%[1]s.pdf))\n\n![%[1]s](%[1]s.png)\n", f.Name, f.Caption), err
}

func (t Table) write(ctx context.Context, lab *study.Lab, dir string) (string, error) {
	table, err := t.save(ctx, lab, dir)
	return fmt.Sprintf("## %[1]s\n\n%[2]s ([CSV](%[1]s.csv))\n\n%[3]s", t.Name, t.Caption, table.Markdown()), err
}
