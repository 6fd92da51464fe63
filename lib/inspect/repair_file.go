package inspect

import (
	"encoding/json"
	"fmt"
	"io"
	"os"

	"github.com/varpath/varpath/internal/atomicfile"
	"github.com/varpath/varpath/lib/chart"
	"github.com/varpath/varpath/lib/process"
)

const repairFormat, maxRepairBytes = 1, 16 << 20

type repairFile struct {
	Format int `json:"varpath_repair"`
	Repair
}

// Save writes the repair as JSON, whole or not at all.
func (r Repair) Save(path string) error {
	if err := r.Validate(); err != nil {
		return err
	}
	data, err := json.Marshal(repairFile{repairFormat, r})
	if err != nil {
		return err
	}
	return atomicfile.Write(path, append(data, '\n'))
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

// Table returns the three curves for use outside varpath, in a process's own coordinates: at its time s,
// replace the score of Y_s by a·score + b·Y_s + c. The column t is the OU time.
func (r Repair) Table(on process.Process) (chart.Table, error) {
	if err := r.Validate(); err != nil {
		return chart.Table{}, err
	}
	table := chart.Table{Title: "The repair", Header: []string{"coordinate", "s", "t", "a", "b", "c"}}
	for j := range r.A {
		for n, t := range r.Time {
			s, scale, err := on.FromOU(t)
			if err != nil {
				return chart.Table{}, err
			}
			table.Rows = append(table.Rows, []any{j, s, t, r.A[j][n], r.B[j][n] / scale / scale, r.C[j][n] / scale})
		}
	}
	return table, nil
}
