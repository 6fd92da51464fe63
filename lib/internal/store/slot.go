package store

import (
	"context"

	"github.com/varpath/varpath/lib/progress"
)

// Slot is one entry that is written again and again, such as a training run's latest checkpoint.
type Slot[T any] struct {
	// Context receives the notices.
	Context context.Context
	Store   Store
	Key     Key
}

// Load returns the latest value, if there is one.
func (s Slot[T]) Load() (T, bool) { return Load[T](s.Context, s.Store, s.Key) }

// Save replaces the value. A failure is only a notice: the work is worth going on with.
func (s Slot[T]) Save(value T) {
	if err := s.Store.Save(s.Context, s.Key, value); err != nil {
		progress.Notify(s.Context, "An interrupt would lose the latest training steps: "+err.Error()+".")
	}
}
