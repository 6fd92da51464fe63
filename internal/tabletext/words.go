// Package tabletext lays out a table whose cells are text already: for a reader, for a notebook and for LaTeX.
package tabletext

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// papers begins the heading of a column that holds the paper's figure for the column before it.
const papers = "the paper's"

// ForReaders turns a table whose columns have a program's names into one for people.
//
// A column NAME_sd joins its value as "mean ± sd", and NAME_lo and NAME_hi join it as "value (lo to hi)". A column paper_NAME
// moves to the side of ours. Each name is then replaced by its label, if it has one, and otherwise loses its underscores.
func ForReaders(names []string, rows [][]string, labels map[string]string) (header []string, joined [][]string) {
	var order []int
	for column, name := range names {
		stem, suffix := cutSuffix(name)
		value := slices.Index(names, stem)
		if value < 0 && len(order) > 0 {
			value = order[len(order)-1]
		}
		if suffix == "" || value < 0 {
			order = append(order, column)
			continue
		}
		for _, row := range rows {
			row[value] += addition(suffix, row[column])
		}
	}
	order, compared := besideOurs(names, order)

	for _, column := range order {
		words := cmp.Or(labels[names[column]], strings.NewReplacer("_%", ", %", "_", " ").Replace(names[column]))
		if compared[column] {
			words = papers
		}
		header = append(header, words)
	}
	for _, row := range rows {
		var cells []string
		for _, column := range order {
			cells = append(cells, row[column])
		}
		joined = append(joined, cells)
	}
	return header, joined
}

func cutSuffix(name string) (stem, suffix string) {
	for _, suffix := range []string{"_sd", "_lo", "_hi"} {
		if stem, found := strings.CutSuffix(name, suffix); found {
			return stem, suffix
		}
	}
	return name, ""
}

// addition is what a spread adds to its value's cell. A spread is rough, so it gets two digits.
func addition(suffix, cell string) string {
	value, err := strconv.ParseFloat(cell, 64)
	if err != nil || value == 0 && suffix == "_sd" { // a value that is the same in every run, or has one run
		return ""
	}
	rounded, _ := strconv.ParseFloat(fmt.Sprintf("%.2g", value), 64)
	return fmt.Sprintf(map[string]string{"_sd": " ± %s", "_lo": " (%s to", "_hi": " %s)"}[suffix], fmt.Sprint(rounded))
}

// besideOurs moves each of the paper's columns behind the first of ours whose name begins alike.
func besideOurs(names []string, order []int) (_ []int, moved map[int]bool) {
	moved = map[int]bool{}
	for _, column := range slices.Clone(order) {
		stem, theirs := strings.CutPrefix(names[column], "paper_")
		isOurs := func(other int) bool { return names[other] == stem || strings.HasPrefix(names[other], stem+"_") }
		if !theirs || stem == "budget" || !slices.ContainsFunc(order, isOurs) {
			continue
		}
		order = slices.DeleteFunc(order, func(other int) bool { return other == column })
		order = slices.Insert(order, slices.IndexFunc(order, isOurs)+1, column)
		moved[column] = true
	}
	return order, moved
}

var number = regexp.MustCompile(`^[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?( ± .*| \(.* to .*\))?$`)

// Alignments marks each column as one of text or one of numbers.
func Alignments(columns int, rows [][]string, text, numbers string) []string {
	marks := slices.Repeat([]string{numbers}, columns)
	for _, row := range rows {
		for j, cell := range row {
			if cell != "" && !number.MatchString(cell) {
				marks[j] = text
			}
		}
	}
	return marks
}
