// Package overwrite finds out, before a command starts its work, whether it would write over a file that it also uses.
//
// Files are compared by identity and not by name, so hard links, symbolic links and redirected streams are all seen through.
package overwrite

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// File is a file that a command reads or writes.
type File struct {
	// label names it as the user did, such as "--model m.png".
	label string
	// existing is the file itself, or else the nearest folder above it that exists. Then rest is the path from there.
	existing fs.FileInfo
	rest     string
	path     string
}

// AtPath is the file at a path, which need not exist yet.
func AtPath(label, path string) File {
	file := File{label: label, path: path}
	for {
		if info, err := os.Stat(path); err == nil {
			file.existing = info
			return file
		}
		// "missing/../a" names no file until it is cleaned, as joining a name to it would do.
		if clean := filepath.Clean(path); clean != path {
			path = clean
			continue
		}
		if filepath.Dir(path) == path {
			return file
		}
		file.rest = filepath.Join(filepath.Base(path), file.rest)
		path = filepath.Dir(path)
	}
}

// Stream is the plain file that a standard stream is redirected to or from. A terminal or a pipe is no file, and clashes with nothing.
func Stream(label string, stream any) File {
	file := File{label: label}
	if open, ok := stream.(*os.File); ok {
		if info, err := open.Stat(); err == nil && info.Mode().IsRegular() {
			file.existing = info
		}
	}
	return file
}

func (f File) is(other File) bool {
	return f.rest == other.rest && os.SameFile(f.existing, other.existing)
}

// Check returns an error if an output is also an input or another output.
func Check(inputs, outputs []File) error {
	for k, output := range outputs {
		for _, input := range inputs {
			if output.is(input) {
				return fmt.Errorf("%s would overwrite %s: they are the same file", output.label, input.label)
			}
		}
		for _, earlier := range outputs[:k] {
			if output.is(earlier) {
				return fmt.Errorf("%s and %s would both be written to the same file", earlier.label, output.label)
			}
		}
	}
	return nil
}

// Writable returns an error if the file could not be saved. It leaves nothing behind.
func (f File) Writable() error {
	if f.existing != nil && f.rest == "" && !f.existing.Mode().IsRegular() {
		return fmt.Errorf("%s is not a plain file", f.label)
	}
	// Saving makes the folders that are missing, so try the nearest one that is there.
	for folder := filepath.Dir(f.path); ; folder = filepath.Dir(folder) {
		probe, err := os.CreateTemp(folder, ".partial-*")
		if err == nil {
			return errors.Join(probe.Close(), os.Remove(probe.Name()))
		}
		if !errors.Is(err, fs.ErrNotExist) || folder == filepath.Dir(folder) {
			return fmt.Errorf("%s cannot be written in %s: %w", f.label, folder, errors.Unwrap(err))
		}
	}
}
