package table

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"

	"golang.org/x/text/width"
)

// maxMagnitude leaves room to square a value and sum the squares.
const maxMagnitude = 1e100

func isMissing(cell string) bool {
	if len(cell) > len("missing ") {
		return false
	}
	switch strings.ToLower(cell) {
	case "", "na", "n/a", "n.a.", "n.a", "nan", "-nan", "<na>", "nat", "null", "none", "nil", "missing", `\n`,
		"?", ".", "..", "-", "--", "–", "—", "#n/a", "#na", "#nv", "#div/0!", "#value!", "#ref!", "#num!", "#null!", "#name?":
		return true
	}
	return false
}

// isValue reports whether a cell is a number or a date under any convention.
func isValue(cell string) bool { return isNumber(cell) || isDate(cell) }

func isNumber(cell string) bool {
	if _, ok := parseNumber(cell, "."); ok {
		return true
	}
	_, ok := parseNumber(cell, ",")
	return ok
}

func allDigits(text string) bool {
	return text != "" && !strings.ContainsFunc(text, func(r rune) bool { return r < '0' || r > '9' })
}

// plainNumber parses a number as programs write it. One that overflows is
// still a number, so that it is refused for the right reason.
func plainNumber(cell string) (float64, bool) {
	if cell == "" || strings.ContainsAny(cell, "_xXpP,") { // Go's own spellings are not data
		return 0, false
	}
	value, err := strconv.ParseFloat(cell, 64)
	return value, (err == nil || errors.Is(err, strconv.ErrRange)) && !math.IsNaN(value)
}

var (
	typography = strings.NewReplacer("−", "-", "–", "-", "\u00A0", " ", "\u202F", " ", "\u2009", " ", "’", "'", "$", "", "€", "",
		"£", "", "¥", "")
	clockTime = regexp.MustCompile(`^(\d+):([0-5]\d)(?::([0-5]\d))?$`)
	// thousands matches a grouped whole part, the Indian 12,34,567 included.
	thousands = regexp.MustCompile(`^[-+]?[1-9]\d{0,2}((,\d{3})+|(,\d\d)+,\d{3}|(\.\d{3})+|( \d{3})+|('\d{3})+)$`)
	ungroup   = strings.NewReplacer(",", "", ".", "", " ", "", "'", "")
)

// parseNumber reads a cell whose decimal mark is "." or ",". Percentages, times
// of day and truth values get the value that a spreadsheet stores for them.
func parseNumber(cell, mark string) (float64, bool) {
	if mark == "." || !strings.Contains(cell, ".") {
		if value, ok := plainNumber(cell); ok {
			return value, true
		}
	}
	switch {
	case len(cell) > 64:
		return 0, false
	case strings.EqualFold(cell, "true"):
		return 1, true
	case strings.EqualFold(cell, "false"):
		return 0, true
	}
	if strings.ContainsFunc(cell, func(r rune) bool { return r > 'z' || r == '$' }) {
		cell = strings.TrimSpace(typography.Replace(width.Narrow.String(cell)))
	}
	if cell == "" || !strings.ContainsAny(cell[:1], "0123456789+-.,(") || strings.HasSuffix(cell, ",") {
		return 0, false
	}
	if strings.Contains(cell, ":") {
		parts := clockTime.FindStringSubmatch(cell)
		if parts == nil {
			return 0, false
		}
		field := func(k int) float64 { value, _ := plainNumber(parts[k]); return value }
		return (3600*field(1) + 60*field(2) + field(3)) / secondsPerDay, true
	}
	if cell[0] == '(' && strings.HasSuffix(cell, ")") {
		cell = "-" + cell[1:len(cell)-1] // an accountant's negative
	}
	cell, percent := strings.CutSuffix(cell, "%")
	number, fraction, hasMark := strings.Cut(strings.TrimSpace(cell), mark)
	if strings.ContainsAny(number, ",. '") {
		if !thousands.MatchString(number) {
			return 0, false
		}
		number = ungroup.Replace(number)
	}
	if hasMark {
		number += "." + fraction
	}
	if percent {
		number += "e-2"
	}
	return plainNumber(number)
}

// marks holds the first rows of a column that say something about its decimal mark, or -1.
type marks struct {
	point, comma int // can be read only with this mark
	either       int // has a different value with each, like 1,234
	numeric      bool
}

// isStored reports whether column j may hold numbers that a workbook or a
// program stored as such. Those have a point, whatever the text around them has.
func (v *values) isStored(j int) bool {
	if v.delimiter != "" {
		return false
	}
	for _, cell := range v.columns[j] {
		if point := strings.Index(cell, "."); point >= 0 && point < strings.Index(cell, ",") {
			return false
		}
	}
	return true
}

func (v *values) marksOf(j int) marks {
	if m, ok := v.marks[j]; ok {
		return m
	}
	m, stored, balance := marks{point: -1, comma: -1, either: -1}, v.isStored(j), 0
	for i := v.Len() - 1; i >= 0; i-- {
		cell := v.columns[j][i]
		if v.isMissing(cell) {
			continue
		}
		if _, plain := plainNumber(cell); plain && (stored || !strings.Contains(cell, ".")) {
			balance++
			continue
		}
		withPoint, pointFits := parseNumber(cell, ".")
		withComma, commaFits := parseNumber(cell, ",")
		balance++
		switch {
		case !pointFits && !commaFits:
			balance -= 2
		case !commaFits:
			m.point = i
		case !pointFits:
			m.comma = i
		case withPoint != withComma:
			m.either = i
		}
	}
	m.numeric = balance > 0
	v.marks[j] = m
	return m
}

// fileMark returns the decimal mark on which the numeric columns agree, if they do.
func (v *values) fileMark() string {
	point, comma := false, false
	for j := range v.columns {
		if m := v.marksOf(j); m.numeric {
			point, comma = point || m.point >= 0, comma || m.comma >= 0
		}
	}
	switch {
	case point == comma:
		return ""
	case point:
		return "."
	}
	return ","
}

// decimalMark settles column j's mark: by the option, its own cells, the other
// columns, and last by what is usual for the delimiter or was used in training.
func (v *values) decimalMark(j int) (string, error) {
	if v.options.Decimal != "" {
		return v.options.Decimal, nil
	}
	m := v.marksOf(j)
	switch {
	case m.point >= 0 && m.comma >= 0:
		other := min(m.point, m.comma)
		return "", v.cellError(max(m.point, m.comma), j, fmt.Sprintf(
			"has another decimal mark than %s on line %d: use one mark throughout",
			quote(v.columns[j][other]), v.lines[other]))
	case m.comma >= 0:
		return ",", nil
	case m.point >= 0 || m.either < 0:
		return ".", nil
	}
	hasPoint := strings.Contains(v.columns[j][m.either], ".")
	usual := ""
	if hasPoint && v.delimiter != ";" {
		usual = "."
	} else if !hasPoint && v.delimiter == ";" {
		usual = ","
	}
	if v.delimiter == v.trained.Delimiter {
		usual = cmp.Or(v.trained.Decimal, usual)
	}
	mark := cmp.Or(v.fileMark(), usual, v.trained.Decimal)
	if mark == "" {
		return "", v.cellError(m.either, j,
			"could have a decimal mark or a thousands separator: set the decimal option to point or comma")
	}
	if mark == "," || !hasPoint {
		value, _ := parseNumber(v.columns[j][m.either], mark)
		v.notes.Add("In %s, guessed the decimal mark. If a number such as 1,234 was misread, set the decimal option.", v.names[j],
			"In %s, read %s on line %d as %g. If that is wrong, set the decimal option.",
			label(v.names[j]), quote(v.columns[j][m.either]), v.lines[m.either], value)
	}
	return mark, nil
}

// numbers returns column j with NaN for missing values. The advice ends the
// message about a cell that is no number.
func (v *values) numbers(j int, advice string) ([]float64, error) {
	mark, err := v.decimalMark(j)
	if err != nil {
		return nil, err
	}
	numbers, stored := make([]float64, v.Len()), v.isStored(j)
	for i, cell := range v.columns[j] {
		if v.isMissing(cell) {
			numbers[i] = math.NaN()
			continue
		}
		value, ok := plainNumber(cell)
		if !ok || !stored && mark == "," {
			value, ok = parseNumber(cell, mark)
		}
		switch {
		case !ok && isNumber(cell):
			return nil, v.cellError(i, j,
				fmt.Sprintf("does not have the decimal mark %q: correct it or change the decimal option", mark))
		case !ok && i == 0 && !v.named:
			return nil, v.cellError(i, j,
				"is not a number: if this line holds the columns' names, set the header option to yes; otherwise "+advice)
		case !ok:
			return nil, v.cellError(i, j, "is not a number: "+advice)
		case math.Abs(value) > maxMagnitude:
			return nil, v.cellError(i, j,
				fmt.Sprintf("is infinite or beyond ±%g: correct it, or add it to the missing option", maxMagnitude))
		}
		numbers[i] = value
	}
	if m := v.marksOf(j); max(m.point, m.comma, m.either) >= 0 {
		v.decimal = mark
	}
	return numbers, nil
}
