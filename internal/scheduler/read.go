package scheduler

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// maxFileBytes leaves room for the longest list of trained_betas.
const maxFileBytes = 64 << 20

// infinity matches the value that Python writes, and that JSON does not have.
var infinity = regexp.MustCompile(`(:\s*-?)Infinity`)

// File returns the path of the settings: the given one, or the file in the folder that save_pretrained wrote.
func File(path string) string {
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		return filepath.Join(path, "scheduler_config.json")
	}
	return path
}

// Read returns the settings in a file, once they have passed the checks of [New].
func Read(path string) (map[string]any, error) {
	path = File(path)
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	settings, err := parse(file)
	if err == nil {
		_, err = newConfig(settings)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return settings, nil
}

func parse(r io.Reader) (map[string]any, error) {
	// An editor on Windows may have saved the file with a byte order mark, or as UTF-16.
	decoded := transform.NewReader(r, unicode.BOMOverride(unicode.UTF8.NewDecoder()))
	text, err := io.ReadAll(io.LimitReader(decoded, maxFileBytes+1))
	if err != nil {
		return nil, err
	}
	if len(text) > maxFileBytes {
		return nil, fmt.Errorf("it is past the limit of %d MiB", maxFileBytes>>20)
	}
	text = infinity.ReplaceAll(text, []byte("${1}1e308"))
	var settings map[string]any
	var syntax *json.SyntaxError
	switch err := json.Unmarshal(text, &settings); {
	case errors.As(err, &syntax):
		return nil, fmt.Errorf("it is not JSON: line %d: %w", 1+bytes.Count(text[:syntax.Offset], []byte("\n")), err)
	case err != nil:
		return nil, errors.New("it must hold one JSON object, as scheduler.save_pretrained writes it")
	}
	return settings, nil
}
