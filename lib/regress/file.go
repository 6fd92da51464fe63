package regress

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"strconv"

	"github.com/varpath/varpath/lib/internal/atomicfile"
)

// A model file is the line "varpath model N", then the model's parts as gzipped JSON.
// Gzip's checksum catches a file that is cut short or damaged.
const (
	// FileVersion is the version of the model files that this release writes. It reads all up to this one.
	FileVersion = 1
	magic       = "varpath model "
	// maxModelBytes bounds a file, both packed and unpacked.
	maxModelBytes = 512 << 20
)

var errTooLarge = fmt.Errorf("the model is larger than the limit of %d MiB", maxModelBytes>>20)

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
	m := &Model{}
	if err := m.decode(file); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return m, nil
}

// MarshalBinary returns the contents of a model file.
func (m *Model) MarshalBinary() ([]byte, error) {
	if m.parts.Schema == nil {
		return nil, errNoModel
	}
	text, err := json.Marshal(m.parts)
	if err != nil {
		return nil, err
	}
	if len(text) > maxModelBytes {
		return nil, errTooLarge
	}
	file := bytes.NewBufferString(magic + strconv.Itoa(FileVersion) + "\n")
	packer := gzip.NewWriter(file)
	_, err = packer.Write(text)
	err = errors.Join(err, packer.Close())
	return file.Bytes(), err
}

// UnmarshalBinary sets the model from the contents of a model file.
func (m *Model) UnmarshalBinary(data []byte) error { return m.decode(bytes.NewReader(data)) }

func (m *Model) decode(r io.Reader) error {
	if err := readVersion(r); err != nil {
		return err
	}
	damaged := func(cause error) error {
		if errors.Is(cause, io.EOF) || errors.Is(cause, io.ErrUnexpectedEOF) {
			return errors.New("the model file is cut short: copy it again, or fit again")
		}
		return fmt.Errorf("the model file is damaged (%w): copy it again, or fit again", cause)
	}
	unpacker, err := gzip.NewReader(io.LimitReader(r, maxModelBytes))
	if err != nil {
		return damaged(err)
	}
	text, err := io.ReadAll(io.LimitReader(unpacker, maxModelBytes+1))
	if err != nil {
		return damaged(err)
	}
	if len(text) > maxModelBytes {
		return errTooLarge
	}
	var p parts
	if err := json.Unmarshal(text, &p); err != nil {
		return damaged(err)
	}
	if err := p.validate(); err != nil {
		return damaged(err)
	}
	m.parts = p
	return nil
}

// readVersion reads the first line, and no further.
func readVersion(r io.Reader) error {
	var line []byte
	for next := []byte{0}; len(line) < len(magic)+10 && next[0] != '\n'; line = append(line, next[0]) {
		if _, err := io.ReadFull(r, next); errors.Is(err, io.EOF) {
			if bytes.HasPrefix([]byte(magic), line) || bytes.HasPrefix(line, []byte(magic)) {
				return errors.New("the model file is empty or cut short: copy it again, or fit again")
			}
			break
		} else if err != nil {
			return err
		}
	}
	number, isModel := bytes.CutPrefix(bytes.TrimSpace(line), []byte(magic))
	switch version, err := strconv.Atoi(string(number)); {
	case !isModel || err != nil || version < 1:
		return errors.New(`this is not a model file: "varpath fit" writes one`)
	case version > FileVersion:
		return fmt.Errorf("the model file has version %d, and this varpath reads up to %d: use a newer varpath", version, FileVersion)
	}
	return nil
}

func (p parts) validate() error {
	if p.Schema == nil {
		return errors.New("it describes no columns")
	}
	if err := p.Schema.Validate(); err != nil {
		return err
	}
	inputs, targets := len(p.Inputs), len(p.Targets)
	if inputs != len(p.Schema.Features()) || targets != len(p.Schema.Targets) || (p.Joint != nil) != (targets > 1) {
		return errors.New("its parts do not fit its columns")
	}
	var err error
	for _, w := range p.Inputs {
		err = cmp.Or(err, w.validate())
	}
	for _, g := range p.Targets {
		err = cmp.Or(err, g.Axis.validate(), g.Means.validate(inputs), g.Blend.validate(inputs), validateDiffusion(g.Diffusion, inputs, 1))
	}
	if p.Joint != nil {
		err = cmp.Or(err, validateDiffusion(p.Joint, inputs, targets))
	}
	return err
}
