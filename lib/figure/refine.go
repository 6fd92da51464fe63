package figure

import (
	"context"
	"fmt"
	"time"

	"github.com/varpath/varpath/internal/preview"
	"github.com/varpath/varpath/lib/chart"
	"github.com/varpath/varpath/lib/study"
)

// refine draws the figure. If somebody is waiting for it, they see it from one run first, then from two, and so on.
// Results are stored, so each picture adds only its own run's work.
func (f Figure) refine(ctx context.Context, lab *study.Lab) (*chart.Figure, error) {
	screen := preview.From(ctx)
	if screen == nil || lab == nil || f.Name == "" { // a cell's own Draw may print, or store nothing
		return f.draw(ctx, lab)
	}
	shown := false
	for runs := 1; runs < lab.Budget.Runs; runs++ {
		fewer := *lab
		fewer.Budget.Runs = runs
		start := time.Now()
		picture, err := f.draw(ctx, &fewer)
		if err != nil {
			break // the whole figure gives the error, unless it only needs more runs
		}
		if shown || time.Since(start) > patience {
			screen(picture.Title(fmt.Sprintf("A first picture, from %d of %d runs", runs, lab.Budget.Runs)))
			shown = true
		}
	}
	picture, err := f.draw(ctx, lab)
	if shown && err == nil {
		screen(picture)
	}
	return picture, err
}

// patience is how long a picture may take before it is worth showing unfinished.
var patience = 2 * time.Second
