package table

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// respell replaces column j in this copy of the table only.
func (v *values) respell(j int, spell func(cell string) string) {
	cells := make([]string, v.Len())
	for i, cell := range v.columns[j] {
		cells[i] = spell(cell)
	}
	v.columns = slices.Clone(v.columns)
	v.columns[j] = cells
	delete(v.marks, j)
}

// splitUnit cuts "39.1 mm" or "5kg" in two. Without a space the unit must be a
// known one, since 1a and 2a are more likely codes.
func splitUnit(cell string) (number, suffix string) {
	start := strings.IndexFunc(cell, func(r rune) bool { return unicode.IsLetter(r) || r == '°' })
	if start <= 0 {
		return cell, ""
	}
	number, suffix = strings.TrimSpace(cell[:start]), cell[start:]
	if !isNumber(number) || strings.Contains(number, ":") || isValue(cell) || strings.Contains(suffix, " ") ||
		len(number) == start && !unit.MatchString(suffix) {
		return cell, ""
	}
	return number, suffix
}

// usualUnit returns the unit that most of column j's first values carry, if there is one.
func (v *values) usualUnit(j int) string {
	cells, filled := map[string]int{}, 0
	for _, cell := range v.columns[j] {
		if v.isMissing(cell) {
			continue
		}
		_, suffix := splitUnit(cell)
		cells[suffix]++
		if filled++; filled == probeRows {
			break
		}
	}
	for suffix, n := range cells {
		if 2*n > filled {
			return suffix
		}
	}
	return ""
}

// removeUnit leaves cells with any other unit as they are, to be refused as words.
func (v *values) removeUnit(j int, unit string) {
	if unit == "" {
		return
	}
	v.respell(j, func(cell string) string {
		if number, suffix := splitUnit(cell); suffix == unit {
			return number
		}
		return cell
	})
	v.notef("Read %s as numbers in the unit %s.", label(v.names[j]), quote(unit))
}

var dateName = regexp.MustCompile(`(?i)(^|[^\pL])(date|datum)($|[^\pL])`)

// spellDayCounts restores dates that a spreadsheet exported as its own day
// counts, if all of column j lies between the years 1954 and 2091.
func (v *values) spellDayCounts(j int) {
	const earliest, latest, daysAt1970 = 20000, 70000, 25569
	found := false
	for _, cell := range v.columns[j] {
		if v.isMissing(cell) {
			continue
		}
		if days, ok := plainNumber(cell); !ok || days < earliest || days > latest {
			return
		}
		found = true
	}
	if !found {
		return
	}
	v.respell(j, func(cell string) string {
		if v.isMissing(cell) {
			return cell
		}
		days, _ := plainNumber(cell)
		return formatDate(days - daysAt1970)
	})
	v.notef("Took the numbers in %s for a spreadsheet's dates.", label(v.names[j]))
}
