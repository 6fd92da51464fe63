// Package table reads tables as people save them and turns them into numbers.
//
// Training takes two calls. [Read], [ReadFile] or [FromColumns] gives a [Table]
// of text cells; [Learn] decides what each column is and returns a [Schema]
// with the encoded [Data]. Keep the Schema in the model file as JSON, and call
// [Schema.Validate] after loading it.
//
// Prediction takes two more. [Schema.Read] or [Schema.ReadFile] reads a file
// with what training taught, so that even one row without a header is read
// rightly. [Schema.Inputs] then encodes every row, and [Schema.Labelled] the
// rows that have their targets.
//
// Whatever was skipped, filled in or recoded is reported in [Data.Notices],
// which callers should show. Whatever is ambiguous is an error that gives the
// line, the column and the option that settles it.
package table

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// Limits on a table. Input past one of them gives an error that wraps [ErrTooLarge].
const (
	MaxFileBytes     = 256 << 20  // a file as saved
	MaxUnpackedBytes = 512 << 20  // all parts of a workbook, unpacked
	MaxRows          = 2_000_000  // lines that are not empty
	MaxColumns       = 2_000      // columns of a file
	MaxCells         = 20_000_000 // rows times columns
	MaxFeatures      = 5_000      // encoded columns
	MaxEncodedCells  = 50_000_000 // rows times encoded columns
)

// ErrTooLarge marks input that is past a limit.
var ErrTooLarge = errors.New("the table is too large")

func tooLarge(limit int, what string) error {
	return fmt.Errorf("%w: the limit is %d %s", ErrTooLarge, limit, what)
}

func checkSize(rows, columns, cells int) error {
	switch {
	case rows > MaxRows:
		return tooLarge(MaxRows, "rows")
	case columns > MaxColumns:
		return tooLarge(MaxColumns, "columns")
	case cells > MaxCells:
		return tooLarge(MaxCells, "cells")
	}
	return nil
}

// Options settle what a file leaves ambiguous. The zero value detects
// everything. Messages call an option by its field's name in lower case
// ("set the decimal option"), so a command's flags should use the same names.
type Options struct {
	Delimiter string   // "comma", "semicolon", "tab", "pipe" or "space", or the character itself
	Decimal   string   // "point" or "comma", or the character itself
	Header    string   // "yes" or "no"
	Sheet     string   // a workbook's sheet, by name or by number from 1
	Dates     string   // "dmy" or "mdy": the order in a date such as 01/02/2024
	Missing   []string // further spellings of a missing value, such as "-999"

	// The rest matter only to Learn. They give columns by name or by number from 1.
	Ignore      []string // columns to leave out
	Categorical []string // columns to read as categories, even if they hold numbers
}

// normalized checks the options and reduces each choice to one spelling.
func (o Options) normalized() (Options, error) {
	for _, choice := range []struct {
		value       *string
		name, valid string
		spellings   map[string]string
	}{
		{&o.Delimiter, "delimiter", "comma, semicolon, tab, pipe or space", map[string]string{
			"comma": ",", ",": ",", "semicolon": ";", ";": ";", "tab": "\t", "\t": "\t", `\t`: "\t",
			"pipe": "|", "|": "|", "space": " ", " ": " "}},
		{&o.Decimal, "decimal", "point or comma", map[string]string{"point": ".", ".": ".", "comma": ",", ",": ","}},
		{&o.Header, "header", "yes or no", map[string]string{"yes": "yes", "true": "yes", "no": "no", "false": "no"}},
		{&o.Dates, "dates", "dmy or mdy", map[string]string{dayFirst: dayFirst, monthFirst: monthFirst}},
	} {
		value, ok := choice.spellings[strings.ToLower(*choice.value)]
		if !ok && *choice.value != "" {
			return o, fmt.Errorf("the %s option is %s, but must be %s", choice.name, quote(*choice.value), choice.valid)
		}
		*choice.value = value
	}
	return o, nil
}

// A Table is a rectangle of text cells, each row with its line in the source.
// It is not changed after it is made, and may be shared between goroutines.
type Table struct {
	names     []string
	columns   [][]string // columns[j][i] is the cell in row i of column j
	lines     []int
	notices   []string
	named     bool     // whether the names come from a header
	repeated  []string // names that the header holds more than once
	delimiter string   // empty for a workbook or columns in memory
	options   Options
}

// Len returns the number of rows.
func (t *Table) Len() int { return len(t.lines) }

// Names returns the columns' names: "column 1", "column 2", … where the file gives none.
func (t *Table) Names() []string { return slices.Clone(t.names) }

// Notices returns what the reader skipped or assumed. [Data.Notices] repeats them.
func (t *Table) Notices() []string { return slices.Clone(t.notices) }

// Select returns a table of the given rows, counted from 0, as for a training
// and test split. The rows keep their line numbers.
func (t *Table) Select(rows []int) (*Table, error) {
	for _, i := range rows {
		if i < 0 || i >= t.Len() {
			return nil, fmt.Errorf("there is no row %d in a table of %s", i, count(t.Len(), "row"))
		}
	}
	return t.subset(rows), nil
}

func (t *Table) subset(rows []int) *Table {
	part := *t
	part.lines = pick(t.lines, rows)
	part.columns = make([][]string, len(t.columns))
	for j, cells := range t.columns {
		part.columns[j] = pick(cells, rows)
	}
	return &part
}

func pick[T any](all []T, indices []int) []T {
	some := make([]T, len(indices))
	for k, i := range indices {
		some[k] = all[i]
	}
	return some
}

func (t *Table) notef(format string, args ...any) {
	t.notices = append(t.notices, fmt.Sprintf(format, args...))
}

// cellError describes what is wrong with the cell in row i of column j.
func (t *Table) cellError(i, j int, problem string) error {
	return fmt.Errorf("line %d, %s: %s %s", t.lines[i], label(t.names[j]), quote(t.columns[j][i]), problem)
}
