package table

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
)

var errNoRows = errors.New("the table has no rows of data")

// Read reads delimited text or an xlsx workbook, told apart by their content.
// To read a file for prediction, use [Schema.Read].
func Read(ctx context.Context, r io.Reader, options Options) (*Table, error) {
	return read(ctx, r, options, nil)
}

// ReadFile is [Read] for the file at path.
func ReadFile(ctx context.Context, path string, options Options) (*Table, error) {
	return readFile(ctx, path, options, nil)
}

func readFile(ctx context.Context, path string, options Options, known *expectation) (*Table, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	if info, err := file.Stat(); err == nil && info.IsDir() {
		return nil, fmt.Errorf("%s is a folder, not a table", path)
	} else if err == nil && info.Size() > MaxFileBytes {
		return nil, fmt.Errorf("%s: %w", path, tooLarge(MaxFileBytes>>20, "MiB for a file"))
	}
	t, err := read(ctx, file, options, known)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return t, nil
}

// read reads a table. At training time nothing is known, and known is nil.
func read(ctx context.Context, r io.Reader, options Options, known *expectation) (*Table, error) {
	if r == nil {
		return nil, errors.New("the reader is nil")
	}
	options, err := options.normalized()
	if err != nil {
		return nil, err
	}
	content, err := io.ReadAll(io.LimitReader(r, MaxFileBytes+1))
	if err != nil {
		return nil, fmt.Errorf("reading the table: %w", err)
	}
	if len(content) > MaxFileBytes {
		return nil, tooLarge(MaxFileBytes>>20, "MiB for a file")
	}
	t := &Table{options: options}
	var records []record
	switch {
	case bytes.HasPrefix(content, []byte("\xD0\xCF\x11\xE0")):
		err = errors.New("this is a legacy .xls or password-protected workbook: save as xlsx or CSV, without a password")
	case bytes.HasPrefix(content, []byte("\x1F\x8B")):
		err = errors.New("the file is compressed with gzip: unpack it first")
	case bytes.HasPrefix(content, []byte("PK\x03\x04")):
		records, err = t.readWorkbook(ctx, content, known)
	default:
		records, err = t.readText(ctx, content, known)
	}
	if err != nil {
		return nil, err
	}
	if err := t.arrange(records, known); err != nil {
		return nil, err
	}
	return t, nil
}
