package table

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// maxTitleLines is how many lines, comments aside, may come before or after the table.
const maxTitleLines = 100

// findHeader returns the index of the header, or -1, and of the first row of data.
func (l layout) findHeader(records []record, option, delimiter string, known *expectation) (at, start int, err error) {
	data := l.firstData(records)
	at = -1
	if option != "no" {
		if known != nil {
			at = known.header(records)
		}
		if at < 0 {
			at = l.guessHeader(records, data, known)
		}
		if at < 0 && option == "yes" {
			at = slices.IndexFunc(records, func(r record) bool { return !r.comment && l.fits(r) && 2*r.filled() > l.used })
		}
	}
	if at >= 0 {
		for start = at + 1; start < len(records) && l.isUnits(records[start]); {
			start++
		}
		return at, start, nil
	}
	// Without a header, only lines that cannot be data may be passed over.
	for ; start < data; start++ {
		r := records[start]
		first, _ := r.first()
		values, words := l.tally(r)
		switch {
		case r.comment || strings.HasPrefix(first, "#") && !isMissing(first) && !l.fits(r):
		case isValue(first) || isMissing(first):
			return -1, start, nil
		case r.filled() == 1 && l.used > 1 && (!l.fits(r) || words > 0 || records[start+1].gap):
		case strings.HasSuffix(first, ":"):
		case l.fits(r) || values > words:
			return -1, start, nil
		case option == "no" || records[start+1].gap || delimiter == " " && len(r.cells) < l.width:
		default:
			return 0, 0, fmt.Errorf("line %d looks like a header of %s, but the rows below have %s: "+
				"put quotes around names and values that hold the delimiter, or set the header option to no if the line is a title",
				r.line, count(len(r.cells), "name"), count(l.width, "field"))
		}
	}
	return -1, start, nil
}

// firstData returns the index of the first record that is plainly data, or -1.
func (l layout) firstData(records []record) int {
	lines := 0
	for i, r := range records {
		if r.comment {
			continue
		}
		if lines++; lines > maxTitleLines {
			break
		}
		first, _ := r.first()
		values, words := l.tally(r)
		if l.fits(r) && values > 0 && values >= words && 2*r.filled() > l.used && !strings.HasSuffix(first, ":") &&
			!l.isDetail(records[i:]) {
			return i
		}
	}
	return -1
}

// isDetail reports whether the first record, a label and a value such as
// "Run,5", belongs to a few such lines that lead up to a header.
func (l layout) isDetail(records []record) bool {
	const maxDetails = 20
	_, labelStandsOut := l.tally(records[0])
	for i, r := range records[:min(len(records)-1, maxDetails)] {
		first, _ := r.first()
		values, words := l.tally(r)
		if l.fits(r) && values == 0 && words > 0 && r.filled() >= l.used {
			return (r.gap || labelStandsOut > 0 && words > 1) && !sharesCell(r, records[i+1:])
		}
		if isValue(first) || r.filled() > 2 {
			break
		}
	}
	return false
}

// guessHeader picks, from the records above the data, the one with the most names.
func (l layout) guessHeader(records []record, data int, known *expectation) int {
	if data < 0 {
		// Nothing stands out in a table of text, so its first full row is taken to be names.
		at := slices.IndexFunc(records, func(r record) bool { return !r.comment && l.fits(r) && 2*r.filled() > l.used })
		if at < 0 {
			return -1
		}
		values, _ := l.tally(records[at])
		if values > 0 || known != nil && (len(records) == 1 || known.hasCategory(records[at])) {
			return -1
		}
		return at
	}
	at, bestCount := -1, 0
	for i, r := range records[:data] {
		_, words := l.tally(r)
		names := len(slices.Compact(slices.Sorted(slices.Values(append([]string{""}, r.cells...))))) - 1
		if r.comment || words == 0 || 2*r.filled() <= l.used && r.filled() < l.width-1 || r.filled() == 1 && l.used > 2 {
			continue
		}
		if !l.fits(r) && len(r.cells) != l.reach-1 || r.filled() == 1 && l.used == 2 && !l.isLoneName(r) {
			continue
		}
		// Of two equally good lines the upper is a title, unless the lower holds units or a slip in the data.
		if names > bestCount || names == bestCount && !l.isUnits(r) && (words > 1 || r.gap) && !sharesCell(r, records[data:]) {
			at, bestCount = i, names
		}
	}
	if at >= 0 {
		return at
	}
	if data+1 < len(records) && l.isNumberedHeader(records[data], records[data+1]) {
		return data
	}
	// numpy writes its header as a comment.
	if above := data - 1; above >= 0 && records[above].comment && l.fits(records[above]) && known == nil {
		if values, _ := l.tally(records[above]); values == 0 {
			return above
		}
	}
	return -1
}

// sharesCell reports whether one of a record's words recurs in its column below, as a category does.
func sharesCell(r record, below []record) bool {
	for _, other := range below[:min(len(below), probeRows)] {
		if slices.Equal(other.cells, r.cells) {
			continue // a repeated header
		}
		for j, cell := range r.cells[:min(len(r.cells), len(other.cells))] {
			if cell == other.cells[j] && !isMissing(cell) {
				return true
			}
		}
	}
	return false
}

// isLoneName tells the header of row names and one column from a title above two columns.
func (l layout) isLoneName(r record) bool { return l.fits(r) && r.cells[0] == "" }

var (
	unit = regexp.MustCompile(`(?i)^([(\[].*[)\]]|.*[%°µ²³].*|\pL{1,4}/[\pL\d^]{1,4}|[kcmn]?[mgls]|[kmg]?(pa|wh?|hz|j)|` +
		`min|hr|sec|days?|years?|ppm|deg|units?|usd|eur|[$€£])$`)
	rule = regexp.MustCompile(`^[-=:+ ]{3,}$`)
)

// isUnits reports whether a record is a row of units, or a line drawn under the header.
func (l layout) isUnits(r record) bool {
	units, rules := 0, 0
	for j, cell := range r.cells {
		switch {
		case isValue(cell):
			return false
		case rule.MatchString(cell), cell == "-" && len(r.cells) > 1 && r.filled() >= l.used:
			rules++
		case j < l.width && l.valued[j] && unit.MatchString(cell):
			units++
		}
	}
	_, words := l.tally(r)
	return !r.comment && (rules == r.filled() || units > 0 && 3*units >= words)
}

// isNumberedHeader recognizes names that count up: years, or pandas' 0, 1, 2, ….
func (l layout) isNumberedHeader(r, below record) bool {
	isYear := func(n int) bool { return n >= 1900 && n <= 2100 }
	var names []int
	unlike := false
	for j, cell := range r.cells[:min(len(r.cells), len(below.cells), l.width)] {
		n, err := strconv.Atoi(cell)
		if err != nil && !isValue(cell) {
			continue
		}
		if err != nil || len(names) > 0 && n != names[len(names)-1]+1 {
			return false
		}
		names = append(names, n)
		under, err := strconv.Atoi(below.cells[j])
		unlike = unlike || err != nil && !isMissing(below.cells[j]) || err == nil && isYear(n) && !isYear(under)
	}
	if len(names) < 2 || !unlike {
		return false
	}
	return isYear(names[0]) || names[0] == 0 && (r.cells[0] == "" || len(names) == l.reach && len(names) > 2)
}
