package chart

import (
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/varpath/varpath/internal/atomicfile"
	"github.com/varpath/varpath/internal/render"
)

// PNG renders the figure, of at most 50 megapixels, or returns the first mistake made in building it.
func (f *Figure) PNG() ([]byte, error) { return f.encode(render.Page.PNG) }

// PDF renders the figure as vectors with its font embedded. The same figure gives the same bytes.
func (f *Figure) PDF() ([]byte, error) { return f.encode(render.Page.PDF) }

// SVG renders the figure as vectors. Its text stays text, and the whole font is embedded, which takes 1 MB.
func (f *Figure) SVG() ([]byte, error) { return f.encode(render.Page.SVG) }

func (f *Figure) encode(format func(render.Page) ([]byte, error)) ([]byte, error) {
	if f != nil && f.err != nil {
		return nil, fmt.Errorf("chart: %w", f.err)
	}
	if f == nil || len(f.page.Panels) == 0 {
		return nil, errors.New("chart: the figure is empty: start one with New or Grid")
	}
	data, err := format(f.page)
	if err != nil {
		return nil, fmt.Errorf("chart: %w", err)
	}
	return data, nil
}

// Save writes the figure as PNG, PDF or SVG, by the path's extension, and makes its folder if need be.
// The file is replaced atomically, and left alone if it already holds the same bytes.
func (f *Figure) Save(path string) error {
	switch strings.ToLower(filepath.Ext(path)) {
	case ".png":
		return save(path, f.PNG)
	case ".pdf":
		return save(path, f.PDF)
	case ".svg":
		return save(path, f.SVG)
	}
	return fmt.Errorf("chart: cannot save %q: a figure's name must end in .svg, .png or .pdf", path)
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
