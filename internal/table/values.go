package table

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// values reads a table's cells as numbers, dates and categories. It works on
// a copy of the Table, so that its notices do not change the original.
type values struct {
	Table
	trained *Schema // empty at training time
	missing map[string]bool
	marks   map[int]marks
	orders  map[string]bool // the date orders that some column proves
	decimal string          // the decimal mark last met
	rows    []int           // where each row was before keepRows
	notes   Notices
}

func newValues(t *Table, trained *Schema) *values {
	v := &values{Table: *t, trained: trained, missing: map[string]bool{}, marks: map[int]marks{}}
	v.notices = t.Notices()
	for _, spelling := range slices.Concat(t.options.Missing, trained.Missing) {
		v.missing[missingKey(strings.TrimSpace(spelling))] = true
	}
	return v
}

func (v *values) isMissing(cell string) bool {
	return isMissing(cell) || len(v.missing) > 0 && v.missing[missingKey(cell)]
}

func missingKey(cell string) string { return strings.ToLower(categoryKey(cell)) }

// categoryKey is the same for every spelling of one category: 2 and 2.0, or
// Male and MALE. Short codes keep their case, since AA, Aa and aa may differ.
func categoryKey(cell string) string {
	if number, ok := plainNumber(strings.Replace(cell, ",", ".", 1)); ok && math.Abs(number) < 1e15 {
		return strconv.FormatFloat(number, 'g', -1, 64)
	}
	switch cell = tidy(norm.NFKC.String(cell)); {
	case strings.EqualFold(cell, "true"):
		return "1"
	case strings.EqualFold(cell, "false"):
		return "0"
	case utf8.RuneCountInString(cell) <= 2:
		return cell
	}
	return strings.ToLower(strings.TrimSuffix(cell, "."))
}

// categories returns the keys of column j, with "" for missing values.
func (v *values) categories(j int) []string {
	keys, keyOf := make([]string, v.Len()), map[string]string{}
	for i, cell := range v.columns[j] {
		key, ok := keyOf[cell]
		if !ok {
			// Among categories "None" is usually an answer, not the lack of one.
			if !v.isMissing(cell) || strings.EqualFold(cell, "none") && !v.missing["none"] {
				key = categoryKey(cell)
			}
			keyOf[cell] = key
		}
		keys[i] = key
	}
	return keys
}

// keepRows narrows the table to the given rows, which are in order.
func (v *values) keepRows(rows []int) {
	if v.rows = rows; len(rows) < v.Len() {
		v.Table, v.marks = *v.subset(rows), map[int]marks{}
	}
}

// Numbers returns some columns, by name in any letter case, as numbers. It is an error if a cell is anything else, or missing.
func (t *Table) Numbers(names ...string) ([][]float64, error) {
	v, columns := newValues(t, &Schema{}), make([][]float64, len(names))
	for k, name := range names {
		j, err := t.find(name)
		if err != nil {
			return nil, err
		}
		if columns[k], err = v.numbers(j, "every cell must be a number"); err != nil {
			return nil, err
		}
		if i := slices.IndexFunc(columns[k], math.IsNaN); i >= 0 {
			return nil, t.cellError(i, j, "is missing, and every cell must be a number")
		}
	}
	return columns, nil
}

// Keys returns a column as categories, with "" for missing values.
func (t *Table) Keys(column string) ([]string, error) {
	j, err := t.find(column)
	if err != nil {
		return nil, err
	}
	return newValues(t, &Schema{}).categories(j), nil
}
