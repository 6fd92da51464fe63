// Package figure holds the study's figures and tables, for the notebooks and "varpath figures" alike.
package figure

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/varpath/varpath/internal/atomicfile"
	"github.com/varpath/varpath/internal/collect"
	"github.com/varpath/varpath/internal/origin"
	"github.com/varpath/varpath/internal/render"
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

// Figure is a picture that is saved as Name.png and Name.pdf. One without a Name is only drawn.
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

// Update draws the figure, with a footer that names the tasks, networks, solvers and steps that ran. In a notebook, a slow
// figure first appears with fewer runs.
//
// It also rewrites the figure's files in the checkout's figures folder. Those stand for the standard budget under the course's
// reading, and any other lab leaves them alone. If they cannot be written, as in a read-only checkout, that is only a notice.
func (f Figure) Update(ctx context.Context, lab *study.Lab) (*chart.Figure, error) {
	picture, err := f.refine(ctx, lab)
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
	if root == "" || name == "" {
		return
	}
	ours, saved := labFor(name, lab).Budget, labFor(name, &study.Lab{Budget: study.Standard()}).Budget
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
	ctx, ran := origin.Watch(ctx)
	picture, err := f.Draw(ctx, lab)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", f.Name, err)
	}
	return picture.Note(footer(f.Name, ran, lab.Budget)), nil
}

// footer takes the solvers, steps and tasks from the experiments that ran, and only the other settings from the budget.
func footer(name string, ran *origin.Origin, b study.Budget) string {
	b.Solvers, b.Tasks, b.Steps = nil, nil, 0
	settings := b.Describe()
	if bringsRecipes(name) {
		settings = strings.Replace(settings, ", "+b.Reading+" reading", "", 1) // its networks are not the reading's
	}
	return strings.TrimSpace(ran.String() + " Budget: " + settings + ".")
}

func (t Table) draw(ctx context.Context, lab *study.Lab) (chart.Table, error) {
	if t.Draw == nil || lab == nil {
		return chart.Table{}, errors.New("a table needs a Draw function and a lab")
	}
	lab = labFor(t.Name, lab)
	ctx, ran := origin.Watch(ctx)
	table, err := t.Draw(ctx, lab)
	if err != nil {
		return chart.Table{}, fmt.Errorf("%s: %w", t.Name, err)
	}
	table.Labels = collect.Labels
	table.Note = footer(t.Name, ran, lab.Budget)
	return table, nil
}

// save leaves a file alone if it already shows the picture. A PDF holds every mark to a hundredth of a point,
// whereas a PNG's pixels move with the processor's rounding.
func (f Figure) save(picture *chart.Figure, dir string) error {
	stem := filepath.Join(dir, f.Name)
	png, pngErr := picture.PNG()
	pdf, pdfErr := picture.PDF()
	if err := cmp.Or(pngErr, pdfErr); err != nil {
		return err
	}
	oldPNG, _ := os.ReadFile(stem + ".png") // a missing file is written
	oldPDF, _ := os.ReadFile(stem + ".pdf")
	if bytes.Equal(oldPDF, pdf) && render.LookAlike(oldPNG, png) {
		return nil
	}
	return cmp.Or(atomicfile.Write(stem+".png", png), atomicfile.Write(stem+".pdf", pdf))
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
