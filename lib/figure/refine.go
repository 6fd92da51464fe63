package figure

import (
	"context"
	"fmt"
	"sync"
	"sync/atomic"

	"github.com/varpath/varpath/internal/preview"
	"github.com/varpath/varpath/lib/chart"
	"github.com/varpath/varpath/lib/progress"
	"github.com/varpath/varpath/lib/study"
)

// refine draws the figure. If somebody is waiting for it, they see it from one run first, then from two, and so on.
// Results are stored, so each picture adds only its own run's work.
func (f Figure) refine(ctx context.Context, lab *study.Lab) (*chart.Figure, error) {
	screen := preview.From(ctx)
	if screen == nil || lab == nil || f.Name == "" { // a cell's own Draw may print, or store nothing
		return f.draw(ctx, lab)
	}
	var worked, shown atomic.Bool
	// A picture is shown only once the next one starts to compute. So one that is called unfinished always is.
	showLast := func() {}
	watched := progress.With(ctx, func(event progress.Event) {
		if event.Notice == "" {
			worked.Store(true)
			showLast()
		}
		progress.Report(ctx, event)
	})
	for runs := 1; runs < lab.Budget.Runs; runs++ {
		fewer := *lab
		fewer.Budget.Runs = runs
		picture, err := f.draw(watched, &fewer)
		if err != nil {
			break // the whole figure gives the error, unless it only needs more runs
		}
		showLast = sync.OnceFunc(func() {
			screen(picture.Title(unfinished(runs)))
			shown.Store(true)
		})
		if !worked.Swap(false) {
			break // this much was stored, and the rest may be too
		}
	}
	picture, err := f.draw(watched, lab)
	if shown.Load() && err == nil {
		screen(picture)
	}
	return picture, err
}

func unfinished(runs int) string {
	if runs == 1 {
		return "A first picture, from one run. More runs follow."
	}
	return fmt.Sprintf("A picture from %d runs. More runs follow.", runs)
}
