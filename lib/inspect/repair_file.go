package inspect

import (
	"encoding/json"
	"fmt"
	"io"
	"os"

	"github.com/varpath/varpath/internal/atomicfile"
)

const repairFormat, maxRepairBytes = 1, 16 << 20

type repairFile struct {
	Format int `json:"varpath_repair"`
	Repair
}

// JSON returns the repair's file.
func (r Repair) JSON() ([]byte, error) {
	if err := r.Validate(); err != nil {
		return nil, err
	}
	data, err := json.Marshal(repairFile{repairFormat, r})
	return append(data, '\n'), err
}

// Save writes that file, whole or not at all.
func (r Repair) Save(path string) error {
	data, err := r.JSON()
	if err != nil {
		return err
	}
	return atomicfile.Write(path, data)
}

// Load reads what Save wrote.
func Load(path string) (Repair, error) {
	file, err := os.Open(path)
	if err != nil {
		return Repair{}, err
	}
	defer func() { _ = file.Close() }()
	var saved repairFile
	err = json.NewDecoder(io.LimitReader(file, maxRepairBytes)).Decode(&saved)
	switch {
	case saved.Format > repairFormat:
		return Repair{}, fmt.Errorf("%s was written by a newer varpath", path)
	case err != nil:
		return Repair{}, fmt.Errorf("%s is no repair, or is damaged or over %d MiB: %w", path, maxRepairBytes>>20, err)
	case saved.Format < 1:
		return Repair{}, fmt.Errorf("%s is no repair: it lacks the field varpath_repair", path)
	}
	if err := saved.Validate(); err != nil {
		return Repair{}, fmt.Errorf("%s: %w", path, err)
	}
	return saved.Repair, nil
}
