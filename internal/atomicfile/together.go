package atomicfile

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
)

// WriteAll writes several files into a folder, and removes some stale ones. If any of that fails, the folder is left as it was.
func WriteAll(folder string, files map[string][]byte, stale []string) error {
	if err := os.MkdirAll(folder, 0o755); err != nil {
		return err
	}
	staging, err := os.MkdirTemp(folder, ".partial-*")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(staging) }()
	names := slices.Sorted(maps.Keys(files))
	for _, name := range names {
		if err := Write(filepath.Join(staging, name), files[name]); err != nil {
			return err
		}
	}
	// All old files move aside before a new one moves in, so the folder never holds a mixture.
	var moves []move
	for _, name := range slices.Compact(slices.Sorted(slices.Values(slices.Concat(names, stale)))) {
		path := filepath.Join(folder, name)
		switch info, err := os.Lstat(path); {
		case errors.Is(err, fs.ErrNotExist):
		case err != nil:
			return err
		case info.IsDir():
			return fmt.Errorf("%s is a folder", path)
		default:
			moves = append(moves, move{path, filepath.Join(staging, "old-"+name)})
		}
	}
	for _, name := range names {
		moves = append(moves, move{filepath.Join(staging, name), filepath.Join(folder, name)})
	}
	return moveAll(moves)
}

type move struct{ from, to string }

// moveAll undoes its moves if one fails.
func moveAll(moves []move) error {
	for n, m := range moves {
		if err := os.Rename(m.from, m.to); err != nil {
			for _, done := range slices.Backward(moves[:n]) {
				err = errors.Join(err, os.Rename(done.to, done.from))
			}
			return err
		}
	}
	return nil
}
