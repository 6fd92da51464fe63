package remedy

import (
	"encoding/json"
	"fmt"
	"io"
	"os"

	"github.com/varpath/varpath/internal/sampler"
	"github.com/varpath/varpath/lib/inspect"
)

// The files of the fitted remedies.
const (
	RepairFile     = "repair.json"
	RescaleFile    = "rescale.json"
	RescaleByXFile = "rescale-by-x.json"
)

const rescaleFormat, maxFileBytes = 1, 16 << 20

type rescaleFile struct {
	Format      int       `json:"varpath_rescale"`
	Coordinates Rescaling `json:"coordinates"`
}

// JSON returns the rescaling's file.
func (r Rescaling) JSON() ([]byte, error) {
	data, err := json.MarshalIndent(rescaleFile{rescaleFormat, r}, "", "  ")
	return append(data, '\n'), err
}

// Saved is a fitted remedy from a file. It has either a Rescaling or a Repair.
type Saved struct {
	Rescaling Rescaling
	Repair    inspect.Repair
}

// Load reads either kind of file.
func Load(path string) (Saved, error) {
	file, err := os.Open(path)
	if err != nil {
		return Saved{}, err
	}
	defer func() { _ = file.Close() }()
	var saved rescaleFile
	err = json.NewDecoder(io.LimitReader(file, maxFileBytes)).Decode(&saved)
	switch {
	case saved.Format < 1:
		repair, err := inspect.Load(path)
		return Saved{Repair: repair}, err
	case saved.Format > rescaleFormat:
		return Saved{}, fmt.Errorf("%s was written by a newer varpath", path)
	case err == nil:
		err = saved.Coordinates.validate()
	}
	if err != nil {
		return Saved{}, fmt.Errorf("%s: %w", path, err)
	}
	return Saved{Rescaling: saved.Coordinates}, nil
}

// Apply returns the mended sampler.
func (f Saved) Apply(s sampler.Sampler, inputs int) (sampler.Sampler, error) {
	dim := s.About().Dim
	if f.Rescaling != nil {
		return rescaled{s, f.Rescaling}, f.Rescaling.Fits(dim, inputs)
	}
	if len(f.Repair.A) != dim {
		return nil, fmt.Errorf("the repair is for a response of %d numbers, and this one has %d", len(f.Repair.A), dim)
	}
	return s.Corrected(f.Repair)
}

// Suits says that the remedy was fitted at every time at which a sampler calls its model. Between its times a repair is a guess.
func (f Saved) Suits(s sampler.Sampler) bool {
	if !f.Repair.Changed() {
		return true
	}
	times := f.Repair.Time
	for _, level := range s.About().Asked {
		t := level.OU().T
		for len(times) > 0 && times[0] < t*(1-1e-6) {
			times = times[1:]
		}
		if len(times) == 0 || times[0] > t*(1+1e-6) {
			return false
		}
	}
	return true
}
