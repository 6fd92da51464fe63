package regress

import (
	"context"
	"errors"
	"io"

	"github.com/varpath/varpath/internal/misuse"
	"github.com/varpath/varpath/internal/pipeline"
	"github.com/varpath/varpath/internal/table"
	"github.com/varpath/varpath/lib/dataset"
)

// Table is rows of cells under named columns. It never changes, and goroutines may share it.
type Table struct{ cells *table.Table }

// Format settles what a file leaves ambiguous. The zero value detects everything.
// docs/reading-files.md has the rules and the limits.
type Format struct {
	Delimiter string   // "comma", "semicolon", "tab", "pipe" or "space", or the character itself
	Decimal   string   // "point" or "comma"
	Header    string   // "yes" or "no"
	Sheet     string   // a workbook's sheet, by name or by number from 1
	Dates     string   // "dmy" or "mdy": the order in a date such as 01/02/2024
	Missing   []string // further spellings of a missing value, such as "-999"

	// The rest matter only to Fit. They give columns by name or by number from 1.
	Ignore      []string // columns to leave out
	Categorical []string // columns to read as categories, even if they hold numbers
}

// Column is a column in memory. Set its Name, and either Numbers, in which NaN marks a missing value,
// or Text, which holds categories or dates as a file's cells would.
type Column = table.Column

func wrap(cells *table.Table, err error) (*Table, error) {
	if err != nil {
		return nil, err
	}
	return &Table{cells}, nil
}

// Read reads delimited text or an xlsx workbook.
func Read(ctx context.Context, r io.Reader, format Format) (*Table, error) {
	return wrap(table.Read(ctx, r, table.Options(format)))
}

// ReadFile is Read for the file at a path.
func ReadFile(ctx context.Context, path string, format Format) (*Table, error) {
	return wrap(table.ReadFile(ctx, path, table.Options(format)))
}

// Read reads a table to predict from. Unlike the function Read it knows the training table's columns,
// so that even one row without a header is read rightly.
func (m *Model) Read(ctx context.Context, r io.Reader, format Format) (*Table, error) {
	if m.isEmpty() {
		return nil, errNoModel
	}
	return wrap(m.parts.Schema.Read(ctx, r, table.Options(format)))
}

// ReadFile is [Model.Read] for the file at a path.
func (m *Model) ReadFile(ctx context.Context, path string, format Format) (*Table, error) {
	if m.isEmpty() {
		return nil, errNoModel
	}
	return wrap(m.parts.Schema.ReadFile(ctx, path, table.Options(format)))
}

// FromColumns builds a table from columns of equal length.
func FromColumns(format Format, columns ...Column) (*Table, error) {
	return wrap(table.FromColumns(columns, table.Options(format)))
}

// Len returns the number of rows.
func (t *Table) Len() int {
	misuse.Check(t.check())
	return t.cells.Len()
}

// Names returns the columns' names: "column 1", "column 2", … where the file gives none.
func (t *Table) Names() []string {
	misuse.Check(t.check())
	return t.cells.Names()
}

// Numbers returns some columns, by name or by number from 1, with a row for each of the table's. Every cell must be a number.
func (t *Table) Numbers(columns ...string) ([][]float64, error) {
	if err := t.check(); err != nil {
		return nil, err
	}
	values, err := t.cells.Numbers(columns...)
	if err != nil {
		return nil, err
	}
	rows := make([][]float64, t.Len())
	for i := range rows {
		rows[i] = dataset.Column(values, i)
	}
	return rows, nil
}

// Labels returns a column's cells as categories, so that 2 and 2.0, or Male and MALE, are one. A missing value is "".
func (t *Table) Labels(column string) ([]string, error) {
	if err := t.check(); err != nil {
		return nil, err
	}
	return t.cells.Keys(column)
}

// Select returns a table of some rows, counted from 0.
func (t *Table) Select(rows []int) (*Table, error) {
	if err := t.check(); err != nil {
		return nil, err
	}
	return wrap(t.cells.Select(rows))
}

func (t *Table) check() error {
	if t == nil || t.cells == nil {
		return errors.New("there is no table: get one from Read, ReadFile or FromColumns")
	}
	return nil
}

// encode returns a table's rows as the learners take them.
func (m *Model) encode(
	ctx context.Context, t *Table, encoder func(*table.Schema, *table.Table) (*table.Data, error),
) (*table.Data, pipeline.Rows, error) {
	if m.isEmpty() {
		return nil, pipeline.Rows{}, errNoModel
	}
	if err := t.check(); err != nil {
		return nil, pipeline.Rows{}, err
	}
	return m.parts.Encode(ctx, t.cells, encoder)
}
