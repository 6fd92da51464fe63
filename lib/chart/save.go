package chart

import (
	"fmt"
	"path/filepath"
	"strings"

	"github.com/varpath/varpath/lib/internal/atomicfile"
)

// Save writes the figure as PNG or PDF, by the path's extension, and makes its folder if need be.
// The file is replaced atomically, and left alone if it already holds the same bytes.
func (f *Figure) Save(path string) error {
	switch strings.ToLower(filepath.Ext(path)) {
	case ".png":
		return save(path, f.PNG)
	case ".pdf":
		return save(path, f.PDF)
	}
	return fmt.Errorf("chart: cannot save %q: a figure's name must end in .png or .pdf", path)
}

func save(path string, encode func() ([]byte, error)) error {
	data, err := encode()
	if err != nil {
		return err
	}
	if err := atomicfile.Write(path, data); err != nil {
		return fmt.Errorf("chart: cannot save %q: %w", path, err)
	}
	return nil
}
