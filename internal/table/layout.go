package table

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// A layout is the shape of the table that lies somewhere in a file's records.
type layout struct {
	width  int    // cells in a usual row
	reach  int    // cells up to the last column that is ever filled
	used   int    // columns that are filled in most rows
	valued []bool // columns of numbers or dates, in which a word stands out
}

func measure(records []record) layout {
	l := layout{width: usualWidth(records)}
	var full []record
	for _, r := range records {
		if len(r.cells) == l.width && !r.comment {
			full = append(full, r)
		}
	}
	// Titles and headers come first, so the later rows show what data looks like.
	later := full[len(full)/2:]
	later = later[:min(len(later), probeRows)]
	l.valued = make([]bool, l.width)
	for j := range l.width {
		values, words, filled := 0, 0, 0
		for _, r := range later {
			if isValue(r.cells[j]) {
				values++
			} else if !isMissing(r.cells[j]) {
				words++
			}
			if r.cells[j] != "" {
				filled++
			}
		}
		l.valued[j] = values > 0 && values >= words
		if 2*filled >= len(later) {
			l.used++
		}
		if slices.ContainsFunc(full, func(r record) bool { return r.cells[j] != "" }) {
			l.reach = j + 1
		}
	}
	return l
}

// fits reports whether a record is as wide as the table, give or take empty cells at its end.
func (l layout) fits(r record) bool {
	return len(r.cells) >= l.reach && record{cells: r.cells[min(l.width, len(r.cells)):]}.filled() == 0
}

// tally counts what a record holds in the columns of numbers and dates.
func (l layout) tally(r record) (values, words int) {
	for j, cell := range r.cells[:min(len(r.cells), l.width)] {
		if l.valued[j] && isValue(cell) {
			values++
		} else if l.valued[j] && !isMissing(cell) {
			words++
		}
	}
	return values, words
}

// arrange finds the header and the data among the records and fills the table.
func (t *Table) arrange(records []record, known *expectation) error {
	if len(records) == 0 {
		return errors.New("the file is empty")
	}
	l := measure(records)
	at, start, err := l.findHeader(records, t.options.Header, t.delimiter, known)
	if err != nil {
		return err
	}
	var titles []int
	for i, r := range records[:start] {
		if i != at {
			titles = append(titles, r.line)
		}
	}
	t.noteSkipped(titles, "titles, comments or units above the data")
	var header []string
	if t.named = at >= 0; t.named {
		header = records[at].cells
	}
	rows, err := t.dataRows(records[start:], header, l)
	if err != nil {
		return err
	}
	t.columns = make([][]string, l.width)
	for j := range t.columns {
		t.columns[j] = make([]string, len(rows))
	}
	for i, r := range rows {
		t.lines = append(t.lines, r.line)
		for j, cell := range r.cells[:min(len(r.cells), l.width)] {
			t.columns[j][i] = cell
		}
	}
	if !t.named {
		t.trimUnnamed(known)
		return nil
	}
	if !l.fits(records[at]) {
		// R's write.table gives its column of row names no place in the header.
		if len(header) != l.reach-1 || !isRowNames(t.columns[0]) {
			return widthError(records[at], l.reach)
		}
		header = append([]string{""}, header...)
	}
	if last := min(len(header), l.reach) - 1; known == nil && header[last] == "" && l.valued[last] &&
		!slices.Contains(t.columns[last], "") {
		return fmt.Errorf("line %d: the rows have %s, and the header's names end before that, so they may sit over the wrong columns: "+
			"name every column, or quote values that hold the delimiter", records[at].line, count(l.reach, "value"))
	}
	t.trimNamed(header)
	return nil
}

func widthError(r record, width int) error {
	return fmt.Errorf("line %d, column %d: the line has %s, but the table has %s; "+
		"put quotes around values that hold the delimiter, "+
		"start the line with \"# \" if it is a comment, or set the delimiter option",
		r.line, min(len(r.cells), width)+1, count(len(r.cells), "field"), count(width, "column"))
}

func (t *Table) noteSkipped(lines []int, what string) {
	if len(lines) > 0 {
		t.notef("Skipped %s: %s.", lineList(lines), what)
	}
}

// dataRows leaves out comments, repeated headers and footers.
func (t *Table) dataRows(records []record, header []string, l layout) ([]record, error) {
	var rows []record
	var comments, repeats, footers, gaps []int
	for _, r := range records {
		first, _ := r.first()
		marked := strings.HasPrefix(first, "#") && !isMissing(first) && (!l.fits(r) || r.filled() == 1 && l.used > 1)
		switch {
		case r.comment || marked:
			comments = append(comments, r.line)
		case slices.Equal(r.cells, header):
			repeats = append(repeats, r.line)
		default:
			rows = append(rows, r)
		}
	}
	for len(rows) > 1 && len(footers) < maxTitleLines && l.isFooter(rows) {
		footers = slices.Insert(footers, 0, rows[len(rows)-1].line)
		rows = rows[:len(rows)-1]
	}
	if len(rows) == 0 {
		return nil, errNoRows
	}
	for i, r := range rows {
		if !l.fits(r) {
			return nil, widthError(r, l.width)
		}
		if r.gap && i > 0 {
			gaps = append(gaps, r.line)
		}
	}
	if len(gaps) > 0 {
		t.notef("Skipped empty rows before %s.", lineList(gaps))
	}
	t.noteSkipped(comments, "comments")
	t.noteSkipped(repeats, "the header again")
	t.noteSkipped(footers, "totals or notes below the data")
	return rows, checkSize(len(rows), l.width, len(rows)*l.width)
}

var (
	totalLabel   = regexp.MustCompile(`(?i)^((grand |sub)?totals?|sum|summe|gesamt):?$`)
	summaryLabel = regexp.MustCompile(`(?i)^(mean|average|median|min|max|sd|count)$|:$`)
)

// isFooter reports whether the last row is a total or a note rather than data.
func (l layout) isFooter(rows []record) bool {
	last := rows[len(rows)-1]
	first, j := last.first()
	if isValue(first) || isMissing(first) {
		return false
	}
	values, words := l.tally(last)
	outOfPlace := last.gap || j < l.width && l.valued[j]
	sentence := strings.Contains(first, ":") || len(strings.Fields(first)) > 2
	switch {
	case totalLabel.MatchString(first):
	case summaryLabel.MatchString(first) && (outOfPlace || !l.fits(last)):
	case !l.fits(last) && (values == 0 || values <= words || last.gap):
	case last.filled() == 1 && l.used > 1 && (last.gap || sentence):
	default:
		return false
	}
	// A label that other rows have too is a category.
	return !slices.ContainsFunc(rows[:len(rows)-1], func(r record) bool { return j < len(r.cells) && r.cells[j] == first })
}

func isEmpty(cells []string) bool { return record{cells: cells}.filled() == 0 }

// trimUnnamed drops the empty margins of a table without a header. Empty
// columns further in stay, since the others are known only by their position.
func (t *Table) trimUnnamed(known *expectation) {
	before := len(t.columns)
	spare := func() bool { return known == nil || len(t.columns) > slices.Max(known.widths) }
	for spare() && isEmpty(t.columns[len(t.columns)-1]) && len(t.columns) > 1 {
		t.columns = t.columns[:len(t.columns)-1]
	}
	for spare() && isEmpty(t.columns[0]) && len(t.columns) > 1 && (t.delimiter == "" || t.delimiter == "|") {
		t.columns = t.columns[1:]
	}
	t.noteEmptyColumns(before - len(t.columns))
	t.notef("Found no header: line %d is the first row of data, and the columns are numbered 1 to %d.", t.lines[0], len(t.columns))
	t.setNames(make([]string, len(t.columns)))
}

var unnamedByPandas = regexp.MustCompile(`^Unnamed: \d+$`)

// trimNamed drops columns with neither name nor content, and row names.
func (t *Table) trimNamed(header []string) {
	var names []string
	var columns [][]string
	for j, cells := range t.columns {
		name := ""
		if j < len(header) && !unnamedByPandas.MatchString(header[j]) {
			name = header[j]
		}
		if name != "" || !isEmpty(cells) {
			names, columns = append(names, name), append(columns, cells)
		}
	}
	t.noteEmptyColumns(len(t.columns) - len(columns))
	if len(names) > 1 && names[0] == "" && isRowNames(columns[0]) {
		names, columns = names[1:], columns[1:]
		t.notef("Dropped the first column, which has no name and holds row names. Column numbers start after it.")
	}
	t.columns = columns
	t.setNames(names)
}

func (t *Table) noteEmptyColumns(n int) {
	if n > 0 {
		t.notef("Skipped %s.", count(n, "empty column"))
	}
}

// isRowNames reports whether the cells are row numbers, or labels that all differ.
func isRowNames(cells []string) bool {
	if !slices.ContainsFunc(cells, func(cell string) bool { return !allDigits(cell) }) {
		return true
	}
	seen := map[string]bool{}
	for _, cell := range cells {
		if seen[cell] || isValue(cell) && !allDigits(cell) {
			return false
		}
		seen[cell] = true
	}
	return true
}
