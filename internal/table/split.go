package table

import (
	"fmt"
	"slices"
	"strings"
)

// A record is a line of text or a row of a sheet, before it is known to be data.
type record struct {
	line    int
	cells   []string
	comment bool // the line began with a comment mark, which cells leaves out
	gap     bool // an empty line comes before it
}

func (r record) filled() int {
	n := 0
	for _, cell := range r.cells {
		if cell != "" {
			n++
		}
	}
	return n
}

// first returns the first filled cell and its column. Every record has one.
func (r record) first() (string, int) {
	j := slices.IndexFunc(r.cells, func(cell string) bool { return cell != "" })
	return r.cells[j], j
}

// A splitter cuts text into records. Unlike encoding/csv it splits on runs of
// spaces too, and allows stray quotes without letting them swallow later rows.
type splitter struct {
	rest      string
	line      int
	delimiter byte // ' ' stands for any run of spaces and tabs
}

// commentMarks begin lines that are never data. A bare "#" may begin a value, as in #N/A.
var commentMarks = []string{"# ", "#\t", "#\n", "## ", "// ", "% ", "```"}

// next returns the next record that is not empty, or one without cells at the end.
func (s *splitter) next() (record, error) {
	for gap := false; s.rest != ""; gap = true {
		s.line++
		r := record{line: s.line, gap: gap}
		var err error
		start := strings.TrimLeft(s.rest, " ")
		if k := slices.IndexFunc(commentMarks, func(mark string) bool { return strings.HasPrefix(start, mark) }); k >= 0 {
			var line string
			line, s.rest, _ = strings.Cut(start, "\n")
			// A comment may hold the header. If it does not split, it is just a comment.
			inner := splitter{rest: line[len(commentMarks[k])-1:], delimiter: s.delimiter}
			r.cells, _ = inner.fields()
			if r.comment = true; r.filled() == 0 {
				r.cells = []string{line}
			}
		} else if strings.HasPrefix(start, "\"\"\n") {
			// This is how pandas writes a missing value in a table of one column.
			s.rest, r.cells = start[3:], []string{"NA"}
		} else if r.cells, err = s.fields(); err != nil {
			return r, err
		}
		if r.filled() > 0 {
			return r, nil
		}
	}
	return record{}, nil
}

// fields reads up to the end of the line. It stops one field past the limit on columns.
func (s *splitter) fields() ([]string, error) {
	padding, stops := " \t", string(s.delimiter)+"\n"
	switch s.delimiter {
	case '\t':
		padding = " "
	case ' ':
		stops += "\t"
	}
	var cells []string
	for len(cells) <= MaxColumns {
		s.rest = strings.TrimLeft(s.rest, padding)
		cell, isQuoted, err := s.quoted(padding, stops)
		if err != nil {
			return nil, fmt.Errorf("line %d, column %d: %w", s.line, len(cells)+1, err)
		}
		if !isQuoted {
			end := strings.IndexAny(s.rest, stops)
			if end < 0 {
				end = len(s.rest)
			}
			cell, s.rest = s.rest[:end], s.rest[end:]
		}
		cells = append(cells, strings.TrimSpace(cell))
		s.rest = strings.TrimLeft(s.rest, padding)
		if s.rest == "" || s.rest[0] == '\n' {
			s.rest = strings.TrimPrefix(s.rest, "\n")
			break
		}
		if s.delimiter != ' ' {
			s.rest = s.rest[1:]
		}
	}
	return cells, nil
}

// quoted reads a field in double quotes, if one comes next.
func (s *splitter) quoted(padding, stops string) (cell string, ok bool, err error) {
	if !strings.HasPrefix(s.rest, `"`) {
		return "", false, nil
	}
	for end := 1; ; end++ {
		distance := strings.IndexByte(s.rest[end:], '"')
		if distance < 0 {
			return "", false, errOpenQuote
		}
		end += distance + 1
		if strings.HasPrefix(s.rest[end:], `"`) {
			continue // a doubled quote stands for itself
		}
		cell, after := s.rest[1:end-1], s.rest[end:]
		if s.delimiter != ' ' {
			after = strings.TrimLeft(after, padding)
		}
		breaks := strings.Count(cell, "\n")
		switch {
		case after == "" || strings.IndexByte(stops, after[0]) >= 0:
			s.rest, s.line = after, s.line+breaks
			return strings.ReplaceAll(cell, `""`, `"`), true, nil
		case breaks > 0:
			return "", false, errOpenQuote
		}
		return "", false, nil // the quotes are part of the text
	}
}
