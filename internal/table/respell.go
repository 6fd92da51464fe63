package table

import (
	"fmt"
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
	cells, filled, scaled := map[string]int{}, 0, 0
	for _, cell := range v.columns[j] {
		if v.isMissing(cell) {
			continue
		}
		_, suffix := splitUnit(cell)
		if parts := multiple.FindStringSubmatch(cell); parts != nil && isNumber(parts[1]) {
			suffix, scaled = strings.ToUpper(parts[2]), scaled+1
			if strings.ContainsAny(cell, "$€£¥") {
				cells["money"]++
			}
		}
		cells[suffix]++
		if filled++; filled == probeRows {
			break
		}
	}
	// Alone, K may be kelvins, and 1B and 2M may be seats.
	if 5*scaled > filled && (cells["money"] > 0 || cells["K"] > 0 && cells["M"]+cells[""] > 0 && v.isAmounts(j)) {
		return multiples
	}
	for suffix, n := range cells {
		if 2*n > filled {
			return suffix
		}
	}
	return ""
}

// multiples is the unit of a column of amounts such as $500K and $1.3M.
const multiples = "K = thousand, M = million, B = billion"

var (
	multiple = regexp.MustCompile(`^(.*\d) ?([KkMB]|bn)$`)
	powers   = map[string]int{"K": 1, "k": 1, "M": 2, "B": 3, "bn": 3}
)

func (v *values) isAmounts(j int) bool {
	return !slices.ContainsFunc(v.columns[j], func(c string) bool { return !v.isMissing(c) && !isNumber(c) && !multiple.MatchString(c) })
}

// removeUnit also removes footnote marks, if the column is of numbers. Cells with any other unit stay, to be refused as words.
func (v *values) removeUnit(j int, unit string, numeric bool) {
	var marked []int
	for i, cell := range v.columns[j] {
		if bare := strings.TrimRight(cell, "*†‡ "); bare != cell && (bare == "" || isNumber(bare)) {
			marked = append(marked, v.lines[i])
		}
	}
	if unit == "" && marked == nil || !numeric && unit == "" && v.kindOf(j) != Number {
		return
	}
	v.respell(j, func(cell string) string {
		cell = strings.TrimRight(cell, "*†‡ ")
		if parts := multiple.FindStringSubmatch(cell); parts != nil && unit == multiples {
			if thousands.MatchString(typography.Replace(parts[1])) && !strings.Contains(cell, ".") {
				return parts[1] + strings.Repeat(",000", powers[parts[2]])
			}
			return fmt.Sprint(parts[1], "e", 3*powers[parts[2]])
		} else if number, suffix := splitUnit(cell); suffix == unit {
			return number
		}
		return cell
	})
	if unit != "" {
		v.notes.Add("Read %s as numbers with a unit.", v.names[j], "Read %s as numbers in the unit %s.", label(v.names[j]), quote(unit))
	}
	if marked != nil {
		v.notes.Add("In %s, dropped footnote marks, and took marks alone for missing values.", v.names[j],
			"In %s, dropped footnote marks, and took marks alone for missing values: %s.", label(v.names[j]), lineList(marked))
	}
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
	const sentence = "Took the numbers in %s for a spreadsheet's dates."
	v.notes.Add(sentence, v.names[j], sentence, label(v.names[j]))
}
