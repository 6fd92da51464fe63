package table

import (
	"context"
	"errors"
	"regexp"
	"slices"
	"strings"
)

var errOpenQuote = errors.New(`a quotation mark (") opens here and is never closed: close it or remove it`)

// separatorLine is the first line by which some exports tell Excel their delimiter.
var separatorLine = regexp.MustCompile(`(?i)^"?sep=([,;|\t ])"?[,;\t ]*\n`)

func (t *Table) readText(ctx context.Context, content []byte, known *expectation) ([]record, error) {
	text, err := t.decode(content)
	if err != nil {
		return nil, err
	}
	s := splitter{rest: text}
	t.delimiter = t.options.Delimiter
	if match := separatorLine.FindStringSubmatch(text); match != nil {
		s.rest, s.line = text[len(match[0]):], 1
		if t.delimiter == "" {
			t.delimiter = match[1]
		}
	}
	if t.delimiter == "" {
		t.delimiter = detectDelimiter(s.rest, known)
	}
	s.delimiter = t.delimiter[0]

	var records []record
	for cells := 0; ctx.Err() == nil; {
		r, err := s.next()
		if err != nil || r.cells == nil {
			return records, err
		}
		records = append(records, r)
		cells += len(r.cells)
		if err := checkSize(len(records), len(r.cells), cells); err != nil {
			return nil, err
		}
	}
	return nil, ctx.Err()
}

// detectDelimiter tries each delimiter on the start of the text and keeps the best.
func detectDelimiter(text string, known *expectation) string {
	const sampleBytes, sampleRows = 1 << 20, 100
	best, bestScore := ",", 0.0
	for _, delimiter := range []string{"\t", ";", "|", ",", " "} {
		s := splitter{rest: text[:min(len(text), sampleBytes)], delimiter: delimiter[0]}
		var sample []record
		for len(sample) < sampleRows {
			r, err := s.next()
			if err != nil || r.cells == nil {
				break
			}
			if !r.comment {
				sample = append(sample, r)
			}
		}
		score := splitScore(sample, known)
		if delimiter == " " {
			score *= 0.88 // spaces are common inside values, so they must win clearly
		}
		if score > bestScore {
			best, bestScore = delimiter, score
		}
	}
	return best
}

// splitScore is high when the rows are equally wide and their cells are whole
// values, and low when the cells still hold what could be a delimiter.
func splitScore(sample []record, known *expectation) float64 {
	if len(sample) == 0 {
		return 0
	}
	width := usualWidth(sample)
	score := 0.0
	for _, r := range sample {
		if len(r.cells) != width {
			continue
		}
		whole, filled := 0, 0
		for _, cell := range r.cells {
			if isMissing(cell) {
				continue
			}
			filled++
			// Alone on its line, 1,5 is two values unless the model was trained on decimal commas.
			lone := width == 1 && strings.Contains(cell, ",") && (known == nil || known.decimal != ",")
			if isValue(cell) && !lone {
				whole++
			} else if strings.ContainsAny(cell, "\t;|,") {
				whole--
			}
		}
		score += 1.1 + float64(whole)/float64(max(filled, 1))
	}
	score /= float64(len(sample))
	switch {
	case known != nil && known.header(sample) >= 0:
		return score + 4
	case known != nil && slices.Contains(known.widths, width):
		return score * 1.25
	case width == 1:
		return score / 10
	}
	return score
}

// usualWidth is the commonest number of cells. Lines of one cell may be titles,
// however many there are, so they count only when there is nothing else.
func usualWidth(records []record) int {
	rows := map[int]int{}
	usual := 1
	for _, r := range records {
		if width := len(r.cells); width > 1 && !r.comment {
			rows[width]++
			if rows[width] >= rows[usual] {
				usual = width
			}
		}
	}
	return usual
}
