// Package overall reports how far a loop over long pieces of work has come, above the pieces' own progress.
package overall

import (
	"context"
	"iter"
	"sync/atomic"

	"github.com/varpath/varpath/lib/progress"
)

// What a loop counts.
const (
	Readings = "readings"
	Tasks    = "tasks"
	Runs     = "runs"
)

// Each returns a context for the items' work, and a range over them that reports under a name how many are done.
// It says nothing until an item reports progress of its own, so results that are only read from the store stay silent.
func Each[T any](ctx context.Context, name string, items []T) (context.Context, iter.Seq2[int, T]) {
	var (
		done    atomic.Int64
		working atomic.Bool
	)
	report := func() {
		progress.Report(ctx, progress.Event{Task: name, Done: int(done.Load()), Total: len(items)})
	}
	watched := progress.With(ctx, func(event progress.Event) {
		if event.Notice == "" && len(items) > 1 && int(done.Load()) < len(items) && !working.Swap(true) {
			report()
		}
		progress.Report(ctx, event)
	})
	return watched, func(yield func(int, T) bool) {
		for i, item := range items {
			if !yield(i, item) {
				return
			}
			if done.Add(1); working.Load() {
				report()
			}
		}
	}
}
