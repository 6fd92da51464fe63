package table

import "fmt"

// Notices collects what there is to say about single columns, so that a wide table does not get a line for each.
type Notices struct{ all []notice }

type notice struct{ kind, column, sentence string }

// mostNotices are given one by one.
const mostNotices = 8

// Add notes a sentence about a column. Its kind says the same of many columns, with %s in their place.
func (n *Notices) Add(kind, column, format string, args ...any) {
	n.all = append(n.all, notice{kind, column, fmt.Sprintf(format, args...)})
}

// Lines returns the sentences in order. If there are many, those of one kind are gathered into one.
func (n *Notices) Lines() (lines []string) {
	columns := map[string][]string{}
	for _, one := range n.all {
		columns[one.kind] = append(columns[one.kind], one.column)
	}
	said := map[string]bool{}
	for _, one := range n.all {
		alike := columns[one.kind]
		if len(n.all) <= mostNotices || len(alike) == 1 {
			lines = append(lines, one.sentence)
		} else if !said[one.kind] {
			said[one.kind] = true
			lines = append(lines, fmt.Sprintf(one.kind, fmt.Sprintf("%s (%s)", count(len(alike), "column"), list(alike, quote))))
		}
	}
	return lines
}
