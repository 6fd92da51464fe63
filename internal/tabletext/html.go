package tabletext

import (
	"fmt"
	"html"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// tableWidth is how many characters fit a notebook in a window of 1,024 pixels.
const tableWidth = 76

// HTML returns the table for a notebook, in as many parts as the page needs. All of its text stays text.
func HTML(title string, header []string, rows [][]string) string {
	var page strings.Builder
	headings := make([]string, len(rows))
	if len(parts(header, leastWidths(header, rows), numericColumns(rows))) > 1 && groupsRows(header, rows) {
		headings, header, rows = liftFirstColumn(header, rows)
	}
	numeric := numericColumns(rows)
	writeRow := func(tag string, row []string, columns []int) {
		page.WriteString("<tr>")
		for _, column := range columns {
			if column >= len(row) {
				continue
			}
			text, style := html.EscapeString(row[column]), "text-align:left"
			if numeric[column] {
				style = "text-align:right"
			}
			if tag == "th" {
				text = strings.ReplaceAll(text, "_", "_<wbr>")
			} else if keptWhole(row[column]) {
				style += ";white-space:nowrap"
			}
			fmt.Fprintf(&page, `<%s style="%s">%s</%[1]s>`, tag, style, text)
		}
		page.WriteString("</tr>")
	}
	if title != "" {
		fmt.Fprintf(&page, "<p><b>%s</b></p>", html.EscapeString(title))
	}
	for _, columns := range parts(header, leastWidths(header, rows), numeric) {
		page.WriteString(`<table style="margin-left:0"><thead>`)
		writeRow("th", header, columns)
		page.WriteString("</thead><tbody>")
		for i, row := range rows {
			if headings[i] != "" {
				heading := html.EscapeString(headings[i])
				fmt.Fprintf(&page, `<tr><th colspan="%d" style="text-align:left">%s</th></tr>`, len(columns), heading)
			}
			writeRow("td", row, columns)
		}
		page.WriteString("</tbody></table>")
	}
	return page.String()
}

// groupsRows says that the first column only names groups of rows, which the second tells apart.
func groupsRows(header []string, rows [][]string) bool {
	var names []string
	for _, row := range rows {
		if len(row) < 2 {
			return false
		}
		names = append(names, row[0])
	}
	return len(header) > 1 && !numericColumns(rows)[0] && 2*len(slices.Compact(names)) <= len(rows)
}

// liftFirstColumn turns the first column into a heading above each group's first row, which leaves more room for the others.
func liftFirstColumn(header []string, rows [][]string) (headings, restOfHeader []string, rest [][]string) {
	headings = make([]string, len(rows))
	for i, row := range rows {
		if i == 0 || row[0] != rows[i-1][0] {
			headings[i] = header[0] + ": " + row[0]
		}
		rest = append(rest, row[1:])
	}
	return headings, header[1:], rest
}

// keptWhole says that a cell stays on one line, as a number with its error must. Headers and sentences wrap.
func keptWhole(cell string) bool {
	return utf8.RuneCountInString(cell) <= 17 || strings.Contains(cell, " ± ")
}

// leastWidths returns the characters that each column needs when it wraps, its padding included.
func leastWidths(header []string, rows [][]string) (widths []int) {
	for i, row := range append([][]string{header}, rows...) {
		widths = append(widths, make([]int, max(0, len(row)-len(widths)))...)
		for column, cell := range row {
			pieces := []string{cell}
			if i == 0 || !keptWhole(cell) {
				pieces = strings.Fields(strings.ReplaceAll(cell, "_", "_ "))
			}
			for _, piece := range pieces {
				widths[column] = max(widths[column], utf8.RuneCountInString(piece)+2)
			}
		}
	}
	return widths
}

// parts divides the columns among tables that fit the page. Each repeats the first columns of text, which name the rows.
func parts(header []string, widths []int, numeric map[int]bool) (all [][]int) {
	var names []int
	named := 0
	for column := 0; column < len(widths) && (column == 0 || !numeric[column] && named+widths[column] < tableWidth*2/3); column++ {
		names, named = append(names, column), named+widths[column]
	}
	part, width := append([]int{}, names...), named
	for column := len(names); column < len(widths); column++ {
		needed := widths[column]
		if column+1 < len(header) && header[column+1] == papers {
			needed += widths[column+1] // ours and the paper's stay together
		}
		if width+needed > tableWidth && len(part) > len(names) && (column >= len(header) || header[column] != papers) {
			all = append(all, part)
			part = slices.Clone(names)
			width = named
		}
		part = append(part, column)
		width += widths[column]
	}
	return append(all, part)
}

// numericColumns finds the columns in which most cells begin with a number.
func numericColumns(rows [][]string) map[int]bool {
	numbers, numeric := map[int]int{}, map[int]bool{}
	for _, row := range rows {
		for column, cell := range row {
			if digits := strings.TrimLeft(cell, "+-−±<> "); digits != "" && unicode.IsDigit(rune(digits[0])) {
				numbers[column]++
				numeric[column] = 2*numbers[column] >= len(rows)
			}
		}
	}
	return numeric
}
