package pipeline

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"slices"
	"sync"

	"github.com/varpath/varpath/internal/engine"
	"github.com/varpath/varpath/internal/store"
)

// fitVersion is part of every checkpoint's key. Raise it when a fit's recipes change.
const fitVersion = 3

// workspace keeps one fit's networks, finished or not, until the fit is done. A nil workspace keeps nothing.
type workspace struct {
	store store.Store
	// fit identifies the data and the settings.
	fit   []any
	mutex sync.Mutex
	keys  []store.Key
}

func newWorkspace(data training, settings Settings) (*workspace, error) {
	if settings.Checkpoints == "" {
		return nil, nil
	}
	digest := sha256.New()
	for _, row := range slices.Concat(data.rows.X, data.y) {
		if err := binary.Write(digest, binary.LittleEndian, row); err != nil {
			return nil, err
		}
	}
	for c := range data.rows.columns { // Subjects that share an indicator differ only in these.
		digest.Write([]byte(fingerprint(data.rows.keys(c))))
	}
	fit := []any{fitVersion, string(digest.Sum(nil)), settings.Seed, settings.Effort, settings.Bounds, data.group}
	return &workspace{store: store.Store{Dir: settings.Checkpoints}, fit: fit}, nil
}

// resumable runs one training, from where an interrupted fit left it.
func resumable[T any](
	ctx context.Context, w *workspace, name string, train func(context.Context) (T, error),
) (result T, err error) {
	if w == nil {
		return train(ctx)
	}
	key, err := store.NewKey("fit", name, append(slices.Clip(w.fit), name)...)
	if err != nil {
		return result, err
	}
	w.mutex.Lock()
	w.keys = append(w.keys, key)
	w.mutex.Unlock()
	return store.Resume(ctx, w.store, key, func(saved store.Slot[engine.Checkpoint]) (T, error) {
		return train(engine.WithCheckpoints(ctx, saved))
	})
}

func (w *workspace) clear() {
	if w != nil {
		for _, key := range w.keys {
			w.store.Delete(key)
		}
	}
}
