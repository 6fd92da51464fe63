package regress

import (
	"context"
	"fmt"
	"math"
	"path/filepath"

	"github.com/varpath/varpath/internal/pipeline"
	"github.com/varpath/varpath/internal/table"
	"github.com/varpath/varpath/lib/dataset"
)

// MaxSplit is the greatest index of a split.
const MaxSplit = 999

// Split deals the rows at random into nine tenths for training and a tenth for testing. Indices 0 to 19 give
// the standard splits of the UCI regression benchmark: NumPy's successive permutations under the seed 1.
func (t *Table) Split(index int) (train, test *Table, err error) {
	if err := t.check(); err != nil {
		return nil, nil, err
	}
	if index < 0 || index > MaxSplit {
		return nil, nil, fmt.Errorf("the split %d must be from 0 to %d", index, MaxSplit)
	}
	if t.Len() < MinRows {
		return nil, nil, fmt.Errorf("the table has %d rows, and a split needs at least %d", t.Len(), MinRows)
	}
	rows := table.StandardOrder(t.Len(), index)
	cut := int(math.RoundToEven(0.9 * float64(len(rows))))
	if train, err = t.Select(rows[:cut]); err != nil {
		return nil, nil, err
	}
	test, err = t.Select(rows[cut:])
	return train, test, err
}

// ReadSplits is [ReadFile] and then [Table.Splits], for split 0.
func ReadSplits(ctx context.Context, path string, format Format, targets ...string) (dataset.Splits, error) {
	whole, err := ReadFile(ctx, path, format)
	if err != nil {
		return dataset.Splits{}, err
	}
	data, err := whole.Splits(ctx, 0, targets...)
	if err != nil {
		return dataset.Splits{}, fmt.Errorf("%s: %w", path, err)
	}
	data.Name = filepath.Base(path)
	return data, nil
}

// Splits returns the table as data for a network of your own. The test set is that of [Table.Split], and a tenth of
// the other rows is for validation. Categories, dates and missing values are encoded as Fit would learn from the training rows.
func (t *Table) Splits(ctx context.Context, index int, targets ...string) (dataset.Splits, error) {
	rest, test, err := t.Split(index)
	if err != nil {
		return dataset.Splits{}, err
	}
	train, validation, err := rest.Split(0)
	if err != nil {
		return dataset.Splits{}, fmt.Errorf("without its test rows, %w", err)
	}
	sets, err := pipeline.Sets(ctx, targets, train.cells, validation.cells, test.cells)
	if err != nil {
		return dataset.Splits{}, err
	}
	return dataset.New("", sets[0], sets[1], sets[2])
}
