package figure

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/varpath/varpath/internal/atomicfile"
	"github.com/varpath/varpath/lib/progress"
	"github.com/varpath/varpath/lib/study"
)

// allItems returns the paper's figures and tables, those that judge our copy of them, and then ours.
func allItems() []item { return slices.Concat(paper(), replication(), prediction(), beyond()) }

// Names returns the name of every figure and table, in the gallery's order.
func Names() []string {
	var names []string
	for _, item := range allItems() {
		names = append(names, item.name())
	}
	return names
}

// named returns the items with these names, or all if there are none.
func named(lab *study.Lab, names []string) ([]item, error) {
	if lab == nil {
		return nil, errors.New("figures need a lab")
	}
	items := allItems()
	for _, name := range names {
		if !slices.Contains(Names(), name) {
			return nil, fmt.Errorf("there is no figure or table %q: the names are %s", name, strings.Join(Names(), ", "))
		}
	}
	if len(names) > 0 {
		items = slices.DeleteFunc(items, func(i item) bool { return !slices.Contains(names, i.name()) })
	}
	return items, nil
}

// Write saves the named figures and tables in a folder. With no names it saves them all,
// and a README.md that shows them.
func Write(ctx context.Context, lab *study.Lab, dir string, names ...string) error {
	items, err := named(lab, names)
	if err != nil {
		return err
	}
	gallery := []string{fmt.Sprintf(introduction, lab.Budget.Describe(), lab.Budget.Runs)}
	for i, item := range items {
		section, err := item.write(ctx, lab, dir)
		if err != nil {
			return err
		}
		gallery = append(gallery, section)
		progress.Report(ctx, progress.Event{Task: "figures", Done: i + 1, Total: len(items)})
	}
	if len(names) > 0 {
		return nil
	}
	return atomicfile.Write(filepath.Join(dir, "README.md"), []byte(strings.Join(gallery, "\n")))
}

const introduction = `# Figures and tables

` + "`make figures`" + ` writes this folder, this page included. The budget is **%s**, with %d runs of each task.
Numbered items follow the paper's captions. A name that ends in -exact is computed by quadrature, free of
sampling noise. "±" is the standard deviation over runs, which a CSV file has in a column that ends in _sd. Start with the
[verdicts](#verdicts).
The items from [prediction-factors](#prediction-factors) to prediction-table10 are the test of another reading, at the paper's budget.
The items from [cause](#cause) on are experiments of our own, which bring their own recipes and draw fresh data for each run.
`
