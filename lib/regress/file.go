package regress

import (
	"bytes"
	"errors"
	"fmt"
	"os"

	"github.com/varpath/varpath/internal/atomicfile"
	"github.com/varpath/varpath/internal/pipeline"
)

// FileVersion is the version of the model files that this release writes. It reads all up to this one.
const FileVersion = pipeline.FileVersion

// Save writes the model to one file. Whatever happens, the path holds its old contents or the new.
func (m *Model) Save(path string) error {
	data, err := m.MarshalBinary()
	if err != nil {
		return err
	}
	if err := atomicfile.Write(path, data); err != nil {
		return fmt.Errorf("saving the model to %s: %w", path, err)
	}
	return nil
}

// Load reads a model that Save wrote.
func Load(path string) (*Model, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	parts, err := pipeline.Decode(file)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return &Model{parts}, nil
}

// MarshalBinary returns the contents of a model file.
func (m *Model) MarshalBinary() ([]byte, error) {
	if m.isEmpty() {
		return nil, errNoModel
	}
	return m.parts.Marshal()
}

// UnmarshalBinary sets the model from the contents of a model file.
func (m *Model) UnmarshalBinary(data []byte) error {
	if m == nil {
		return errors.New("the model to set is nil")
	}
	parts, err := pipeline.Decode(bytes.NewReader(data))
	if err == nil {
		m.parts = parts
	}
	return err
}
