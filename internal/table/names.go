package table

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

func numberedName(j int) string { return fmt.Sprintf("column %d", j+1) }

// setNames gives every column a name of its own.
func (t *Table) setNames(header []string) {
	t.repeated = nil
	var notes Notices
	taken := map[string]bool{}
	for j, written := range header {
		written = printable(written)
		if written == "" {
			written = numberedName(j)
		}
		name := written
		for n := 2; taken[name]; n++ {
			name = fmt.Sprintf("%s (%d)", written, n)
		}
		if name != written {
			t.repeated = append(t.repeated, written)
			notes.Add("Numbered %s whose names are repeated.", name,
				"Column %d repeats the name %s and is called %s.", j+1, quote(written), quote(name))
		}
		taken[name] = true
		t.names = append(t.names, name)
	}
	t.notices = append(t.notices, notes.Lines()...)
}

// tidy removes the differences that a reader of the text cannot see.
func tidy(text string) string { return strings.Join(strings.Fields(norm.NFC.String(text)), " ") }

// printable is tidy, with no character that a terminal would obey.
func printable(text string) string {
	return tidy(strings.Join(strings.FieldsFunc(strings.ToValidUTF8(text, "\uFFFD"), unicode.IsControl), " "))
}

func fold(text string) string { return strings.ToLower(tidy(norm.NFKC.String(text))) }

// lettersAndDigits makes "Body Mass (g)", "body_mass_g" and R's "Body.Mass..g." alike.
func lettersAndDigits(text string) string {
	kept := strings.Map(func(r rune) rune {
		if unicode.In(r, unicode.Letter, unicode.Digit, unicode.Mark) {
			return r
		}
		return -1
	}, fold(text))
	if kept == "" {
		return text
	}
	return kept
}

// nameKeys are the ways to compare two names, the strictest first.
var nameKeys = []func(string) string{tidy, fold, lettersAndDigits}

func (t *Table) indexBy(key func(string) string) map[string][]int {
	index := map[string][]int{}
	for j, name := range t.names {
		index[key(name)] = append(index[key(name)], j)
	}
	return index
}

// find returns the column that a user means by a name or a number from 1.
func (t *Table) find(reference string) (int, error) {
	number, err := strconv.Atoi(strings.TrimSpace(reference))
	for _, key := range nameKeys {
		switch matches := t.indexBy(key)[key(reference)]; {
		case len(matches) > 1, len(matches) == 1 && slices.Contains(t.repeated, t.names[matches[0]]):
			return 0, fmt.Errorf("several columns are called %s: give the column's number instead", quote(reference))
		case len(matches) == 1:
			return matches[0], nil
		case err == nil && number >= 1 && number <= len(t.names):
			return number - 1, nil
		}
	}
	if !t.named {
		return 0, fmt.Errorf("there is no column %s: no header was found, "+
			"so give a number from 1 to %d, or set the header option to yes",
			quote(reference), len(t.names))
	}
	return 0, fmt.Errorf("there is no column %s: the table has %s (%s)",
		quote(reference), count(len(t.names), "column"), list(t.names, quote))
}
