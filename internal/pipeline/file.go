package pipeline

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
)

// A model file is the line "varpath model N", then the model's parts as gzipped JSON.
// Gzip's checksum catches a file that is cut short or damaged.
const (
	magic = "varpath model "
	// FileVersion is the version that is written. All up to it are read.
	FileVersion = 3
	// maxModelBytes bounds a file, both packed and unpacked.
	maxModelBytes = 512 << 20
)

var errTooLarge = fmt.Errorf("the model is larger than the limit of %d MiB", maxModelBytes>>20)

// Marshal returns the contents of a model file.
func (m *Model) Marshal() ([]byte, error) {
	text, err := json.Marshal(m)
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

// Decode reads a model file of any version up to the newest.
func Decode(r io.Reader) (Model, error) {
	if err := readVersion(r); err != nil {
		return Model{}, err
	}
	damaged := func(cause error) error {
		if errors.Is(cause, io.EOF) || errors.Is(cause, io.ErrUnexpectedEOF) {
			return errors.New("the model file is cut short: copy it again, or fit again")
		}
		return fmt.Errorf("the model file is damaged (%w): copy it again, or fit again", cause)
	}
	unpacker, err := gzip.NewReader(io.LimitReader(r, maxModelBytes))
	if err != nil {
		return Model{}, damaged(err)
	}
	text, err := io.ReadAll(io.LimitReader(unpacker, maxModelBytes+1))
	if err != nil {
		return Model{}, damaged(err)
	}
	if len(text) > maxModelBytes {
		return Model{}, errTooLarge
	}
	var m Model
	if err := json.Unmarshal(text, &m); err != nil {
		return Model{}, damaged(err)
	}
	if err := m.validate(); err != nil {
		return Model{}, damaged(err)
	}
	return m, nil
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

func (m *Model) validate() error {
	if m.Schema == nil {
		return errors.New("it describes no columns")
	}
	if err := m.Schema.Validate(); err != nil {
		return err
	}
	inputs, targets := len(m.Inputs), len(m.Targets)
	if inputs != len(m.Schema.Features()) || targets != len(m.Schema.Targets) || (m.Joint != nil) != (targets > 1) {
		return errors.New("its parts do not fit its columns")
	}
	var err error
	for _, w := range m.Inputs {
		err = cmp.Or(err, w.validate())
	}
	if m.Ranges != nil && len(m.Ranges) != inputs || slices.ContainsFunc(m.Donors, func(row []float64) bool { return len(row) != inputs }) {
		return errors.New("its ranges do not fit its columns")
	}
	for t := range m.Targets {
		err = cmp.Or(err, m.Targets[t].validate(inputs, len(m.Ranges), m.Schema.InputColumns()))
	}
	if m.Joint != nil {
		err = cmp.Or(err, validateDiffusion(m.Joint, inputs, targets))
	}
	return err
}

func (g *Marginal) validate(inputs, ranges, columns int) error {
	err := cmp.Or(g.Axis.validate(), g.Means.validate(inputs), g.Blend.validate(inputs), validateDiffusion(g.Diffusion, inputs, 1),
		g.Shape.validate(), g.Size.validate(inputs))
	if len(g.Trends) != ranges || g.Subjects != nil && ranges == 0 {
		return errors.New("its trends do not fit its columns")
	}
	for _, s := range g.Subjects {
		if s.Column < 0 || s.Column >= columns || s.Stranger == nil && !(s.Widening >= 1) {
			return errors.New("its subjects do not fit its columns")
		}
		if s.Stranger != nil {
			err = cmp.Or(err, s.Stranger.Means.validate(inputs), s.Stranger.Blend.validate(inputs))
		}
	}
	for _, known := range g.Known {
		if !(known.Share > 0) {
			return errors.New("a subject's spread is not positive")
		}
	}
	return err
}
