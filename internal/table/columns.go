package table

import (
	"cmp"
	"errors"
	"fmt"
	"strconv"
	"strings"
)

// A Column is a named column in memory. Set either Numbers or Text.
type Column struct {
	Name    string
	Numbers []float64 // NaN marks a missing value
	Text    []string  // categories or dates, read as a file's cells are; "" marks a missing value
}

// FromColumns builds a table from columns of equal length. Its rows count as
// lines 1, 2, …. If no column has a name, it is a table without a header.
func FromColumns(columns []Column, options Options) (*Table, error) {
	options, err := options.normalized()
	if err != nil {
		return nil, err
	}
	if len(columns) == 0 {
		return nil, errors.New("the table has no columns")
	}
	rows := len(columns[0].Numbers) + len(columns[0].Text)
	if rows == 0 {
		return nil, errNoRows
	}
	if err := checkSize(rows, len(columns), rows*len(columns)); err != nil {
		return nil, err
	}
	t := &Table{options: options}
	var names []string
	for j, column := range columns {
		name := label(cmp.Or(column.Name, numberedName(j)))
		if len(column.Numbers) > 0 && len(column.Text) > 0 {
			return nil, fmt.Errorf("%s has both numbers and text: set only one", name)
		}
		if n := len(column.Numbers) + len(column.Text); n != rows {
			return nil, fmt.Errorf("%s has %s, but the first column has %d", name, count(n, "value"), rows)
		}
		cells := make([]string, 0, rows)
		for _, number := range column.Numbers {
			// The exponent form is exact, and cannot be taken for grouped thousands.
			cells = append(cells, strconv.FormatFloat(number, 'e', -1, 64))
		}
		for _, text := range column.Text {
			cells = append(cells, strings.TrimSpace(strings.ToValidUTF8(text, "\uFFFD")))
		}
		t.columns = append(t.columns, cells)
		t.named = t.named || column.Name != ""
		names = append(names, column.Name)
	}
	for i := range rows {
		t.lines = append(t.lines, i+1)
	}
	t.setNames(names)
	return t, nil
}
