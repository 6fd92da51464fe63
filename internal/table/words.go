package table

import (
	"fmt"
	"strconv"
	"strings"
)

// maxListed keeps a message short, however many cells it is about.
const maxListed = 8

// quote shortens a user's text and makes it safe to print on one line.
func quote(text string) string {
	const longest = 60
	if short := fmt.Sprintf("%.*s", longest, text); len(short) < len(text) {
		text = short + "…"
	}
	return strconv.Quote(text)
}

// label names a column in a sentence.
func label(name string) string {
	if number, ok := strings.CutPrefix(name, "column "); ok && allDigits(number) {
		return name
	}
	return "column " + quote(name)
}

func count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

func list[T any](items []T, show func(T) string) string {
	var shown []string
	for _, item := range items[:min(len(items), maxListed)] {
		shown = append(shown, show(item))
	}
	if len(items) > maxListed {
		return fmt.Sprintf("%s and %d more", strings.Join(shown, ", "), len(items)-maxListed)
	}
	return strings.Join(shown, ", ")
}

func lineList(lines []int) string {
	if len(lines) == 1 {
		return fmt.Sprintf("line %d", lines[0])
	}
	return "lines " + list(lines, strconv.Itoa)
}
