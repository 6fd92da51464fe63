package store

import (
	"context"
	"os"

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

func checkpointOf(key Key) Key {
	return Key{Kind: "checkpoint", Label: "checkpoint of the " + key.Label, Hash: key.Hash}
}

// Choose returns, of some keys for the same work, one that has an entry, or else one that has a checkpoint, or else the first.
func (s Store) Choose(keys []Key) Key {
	exists := func(dir string, key Key) bool {
		_, err := os.Stat(path(dir, key))
		return dir != "" && err == nil
	}
	for _, key := range keys {
		if exists(s.Dir, key) || exists(s.Shipped, key) {
			return key
		}
	}
	for _, key := range keys {
		if exists(s.Dir, checkpointOf(key)) {
			return key
		}
	}
	return keys[0]
}

// Resume is Remember for work that keeps a checkpoint on its way. The checkpoint is deleted once the
// result is stored, and not before: on a full disk it is all that is left of the work.
func Resume[T, Checkpoint any](ctx context.Context, s Store, key Key, compute func(Slot[Checkpoint]) (T, error)) (T, error) {
	slot := Slot[Checkpoint]{ctx, Store{Dir: s.Dir}, checkpointOf(key)}
	value, err := Remember(ctx, s, key, func() (T, error) { return compute(slot) })
	if _, statErr := os.Stat(path(s.Dir, key)); err == nil && statErr == nil {
		s.Delete(slot.Key)
	}
	return value, err
}
