// Package store keeps trained networks and results on disk, addressed by what was computed.
// Each notebook cell is a new process, so this is how one cell's work reaches the next.
package store

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
	"time"

	"github.com/gofrs/flock"

	"github.com/varpath/varpath/internal/atomicfile"
	"github.com/varpath/varpath/lib/progress"
)

// Store is a folder of entries that several processes may share.
type Store struct {
	// Dir receives new entries.
	Dir string
	// Shipped, if set, is a read-only folder that is searched after Dir.
	Shipped string
	// Export, if set, receives a copy of every entry that is used.
	Export string
}

func path(dir string, key Key) string { return filepath.Join(dir, key.Kind, key.Hash+".entry") }

// Load reads an entry. One that cannot be read is reported to the context and counts as missing.
func Load[T any](ctx context.Context, s Store, key Key) (value T, found bool) {
	value, found, _ = load[T](ctx, s, key)
	return value, found
}

func load[T any](ctx context.Context, s Store, key Key) (value T, found, newer bool) {
	for _, dir := range []string{s.Dir, s.Shipped} {
		if dir == "" {
			continue
		}
		data, err := os.ReadFile(path(dir, key))
		if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) {
			continue
		}
		var candidate T
		if err == nil {
			err = decode(data, key, &candidate)
		}
		if err == nil {
			s.export(ctx, key, data)
			return candidate, true, newer
		}
		newer = newer || errors.Is(err, errNewer)
		progress.Notify(ctx, fmt.Sprintf("The stored %s (%s) is not used, because %v.", key.Label, path("", key), err))
	}
	return value, false, newer
}

// Save writes an entry, whole or not at all.
func (s Store) Save(ctx context.Context, key Key, value any) error {
	data, err := encode(key, value)
	if err == nil {
		err = atomicfile.Write(path(s.Dir, key), data)
	}
	if err != nil {
		return fmt.Errorf("the %s could not be stored: %w", key.Label, err)
	}
	s.export(ctx, key, data)
	return nil
}

func (s Store) export(ctx context.Context, key Key, data []byte) {
	if s.Export == "" {
		return
	}
	if err := atomicfile.Write(path(s.Export, key), data); err != nil {
		progress.Notify(ctx, fmt.Sprintf("The %s could not be exported: %v.", key.Label, err))
	}
}

// Delete removes an entry from Dir, if it is there.
func (s Store) Delete(key Key) {
	_ = os.Remove(path(s.Dir, key)) // what is left behind only takes space
}

// Remember returns the stored value, or computes and stores it. A second process that wants the same
// value waits for the first. If the value cannot be stored it is still returned, with a notice.
func Remember[T any](ctx context.Context, s Store, key Key, compute func() (T, error)) (T, error) {
	value, found, newer := load[T](ctx, s, key)
	if found {
		return value, nil
	}
	unlock, err := s.lock(ctx, key)
	if err != nil {
		return value, err
	}
	defer unlock()
	if value, found = Load[T](progress.With(ctx, nil), s, key); found {
		return value, nil
	}
	if value, err = compute(); err != nil || newer {
		return value, err
	}
	if err := s.Save(ctx, key, value); err != nil {
		progress.Notify(ctx, fmt.Sprintf("It will be computed again next time: %v.", err))
	}
	return value, nil
}

// lock waits until no other process is computing the entry. The system frees the lock of a killed one.
func (s Store) lock(ctx context.Context, key Key) (unlock func(), err error) {
	dir := filepath.Join(s.Dir, "locks")
	lock := flock.New(filepath.Join(dir, key.Hash))
	unlock = func() { _ = lock.Close() }
	_ = os.MkdirAll(dir, 0o755)
	// Where no lock can be had, the worst outcome is work done twice: writes are atomic.
	if held, err := lock.TryLock(); held || err != nil {
		return unlock, nil
	}
	progress.Notify(ctx, fmt.Sprintf("Waiting for another process, which is computing the %s.", key.Label))
	if _, err := lock.TryLockContext(ctx, 100*time.Millisecond); err != nil {
		unlock()
		return nil, err
	}
	return unlock, nil
}
