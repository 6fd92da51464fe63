// Package figure holds the study's figures and tables, for the notebooks and "varpath figures" alike.
package figure

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/varpath/varpath/internal/atomicfile"
	"github.com/varpath/varpath/lib/chart"
	"github.com/varpath/varpath/lib/progress"
	"github.com/varpath/varpath/lib/study"
)

// item is a Figure or a Table.
type item interface {
	// write saves the item's files in a folder and returns its part of the gallery.
	write(ctx context.Context, lab *study.Lab, dir string) (markdown string, err error)
	// export saves one file, whose name is the stem and an extension.
	export(ctx context.Context, lab *study.Lab, e Export, stem string) error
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
// figures folder. Those stand for the standard budget under the course's reading, and any other lab leaves them alone.
// If they cannot be written, as in a read-only checkout, that is only a notice.
func (f Figure) Update(ctx context.Context, lab *study.Lab) (*chart.Figure, error) {
	picture, err := f.draw(ctx, lab)
	if err == nil {
		rewrite(ctx, lab, f.Name, func(dir string) error { return f.save(picture, dir) })
	}
	return picture, err
}

// Update is Figure.Update for a table.
func (t Table) Update(ctx context.Context, lab *study.Lab) (chart.Table, error) {
	table, err := t.draw(ctx, lab)
	if err == nil {
		rewrite(ctx, lab, t.Name, func(dir string) error { return t.save(table, dir) })
	}
	return table, err
}

// rewrite saves an item among the committed figures, if the lab is the one that they stand for.
func rewrite(ctx context.Context, lab *study.Lab, name string, save func(dir string) error) {
	root := study.Checkout()
	if root == "" {
		return
	}
	ours, saved := labFor(name, lab).Budget, labFor(name, &study.Lab{Budget: study.Standard().Under(study.LogNoise)}).Budget
	if ours.Label() != saved.Label() {
		progress.Notify(ctx, fmt.Sprintf("This %s is not saved in figures/: its budget is %q, and theirs is %q.",
			name, ours.Describe(), saved.Describe()))
	} else if err := save(filepath.Join(root, "figures")); err != nil {
		progress.Notify(ctx, fmt.Sprintf("The new %s could not be saved: %v.", name, err))
	}
}

func (f Figure) draw(ctx context.Context, lab *study.Lab) (*chart.Figure, error) {
	if f.Draw == nil || lab == nil {
		return nil, errors.New("a figure needs a Draw function and a lab")
	}
	lab = labFor(f.Name, lab)
	picture, err := f.Draw(ctx, lab)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", f.Name, err)
	}
	return picture.Note("Budget: " + lab.Budget.Describe() + "."), nil
}

func (t Table) draw(ctx context.Context, lab *study.Lab) (chart.Table, error) {
	if t.Draw == nil || lab == nil {
		return chart.Table{}, errors.New("a table needs a Draw function and a lab")
	}
	lab = labFor(t.Name, lab)
	table, err := t.Draw(ctx, lab)
	if err != nil {
		return chart.Table{}, fmt.Errorf("%s: %w", t.Name, err)
	}
	table.Title += " (budget: " + lab.Budget.Describe() + ")"
	return table, nil
}

// save leaves both files alone if the PDF would not change. It holds every mark to a hundredth of a point,
// whereas a PNG's pixels move with the processor's rounding.
func (f Figure) save(picture *chart.Figure, dir string) error {
	stem := filepath.Join(dir, f.Name)
	pdf, err := picture.PDF()
	if err != nil {
		return err
	}
	if old, _ := os.ReadFile(stem + ".pdf"); bytes.Equal(old, pdf) {
		if _, err := os.Stat(stem + ".png"); err == nil {
			return nil
		}
	}
	if err := picture.Save(stem + ".png"); err != nil {
		return err
	}
	return atomicfile.Write(stem+".pdf", pdf)
}

func (t Table) save(table chart.Table, dir string) error {
	return table.Save(filepath.Join(dir, t.Name+".csv"))
}

func (f Figure) name() string { return f.Name }
func (t Table) name() string  { return t.Name }

func (f Figure) write(ctx context.Context, lab *study.Lab, dir string) (string, error) {
	picture, err := f.draw(ctx, lab)
	if err != nil {
		return "", err
	}
	return fmt.Sprintf("## %[1]s\n\n%[2]s ([PDF](%[1]s.pdf))\n\n![%[1]s](%[1]s.png)\n", f.Name, f.Caption), f.save(picture, dir)
}

func (t Table) write(ctx context.Context, lab *study.Lab, dir string) (string, error) {
	table, err := t.draw(ctx, lab)
	if err != nil {
		return "", err
	}
	return fmt.Sprintf("## %[1]s\n\n%[2]s ([CSV](%[1]s.csv))\n\n%[3]s", t.Name, t.Caption, table.Markdown()), t.save(table, dir)
}
