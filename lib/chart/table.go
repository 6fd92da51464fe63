package chart

import (
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"math"
	"path/filepath"
	"reflect"
	"regexp"
	"strconv"
	"strings"

	"github.com/varpath/varpath/internal/tabletext"
)

// Table is rows of numbers and text. A nil cell is empty, and other values print as with fmt.
type Table struct {
	Title  string
	Header []string
	Rows   [][]any
	// Note says what made the table. It stands under it, but not in a CSV file.
	Note string
	// Labels, if it is set, gives the Header's names in words. In all forms but CSV, a column NAME_sd then joins
	// its value as "mean ± sd", and a column paper_NAME stands beside it.
	Labels map[string]string
}

// Footer returns the Note, for package show.
func (t Table) Footer() string { return t.Note }

// Cells returns the table as text, with numbers to four significant digits and short rows padded.
func (t Table) Cells() (title string, header []string, rows [][]string) {
	width := len(t.Header)
	for _, row := range t.Rows {
		width = max(width, len(row))
	}
	header = make([]string, width)
	copy(header, t.Header)
	for _, row := range t.Rows {
		cells := make([]string, width)
		for j, cell := range row {
			cells[j] = formatCell(cell, 4)
		}
		rows = append(rows, cells)
	}
	if t.Labels != nil {
		header, rows = tabletext.ForReaders(header, rows, t.Labels)
	}
	return t.Title, header, rows
}

func formatCell(cell any, digits int) string {
	if cell == nil {
		return ""
	}
	value := reflect.ValueOf(cell)
	if _, named := cell.(fmt.Stringer); named || !value.CanFloat() {
		return fmt.Sprint(cell)
	}
	text := strconv.FormatFloat(value.Float()+0, 'g', digits, 64) // adding zero turns −0 into 0
	if rounded, _ := strconv.ParseFloat(text, 64); math.Abs(rounded) >= 1 && math.Abs(rounded) < 1e9 {
		return strconv.FormatFloat(rounded, 'f', -1, 64) // 51570 reads better than 5.157e+04
	}
	return text
}

// CSV returns the header and rows, with numbers to six significant digits. Text that a spreadsheet
// would take for a formula gets a leading apostrophe. Ragged rows, NaN and infinities are errors.
func (t Table) CSV() ([]byte, error) {
	if len(t.Header) == 0 {
		return nil, errors.New("chart: the table has no header")
	}
	records := [][]string{nil}
	for _, name := range t.Header {
		records[0] = append(records[0], inert(name))
	}
	for i, row := range t.Rows {
		if len(row) != len(t.Header) {
			return nil, fmt.Errorf("chart: row %d has %d cells, but the header has %d", i+1, len(row), len(t.Header))
		}
		record := make([]string, len(row))
		for j, cell := range row {
			if v := reflect.ValueOf(cell); v.CanFloat() && checkFinite([]float64{v.Float()}) != nil {
				return nil, fmt.Errorf("chart: row %d has %v in column %q", i+1, cell, t.Header[j])
			}
			record[j] = inert(formatCell(cell, 6))
		}
		records = append(records, record)
	}
	var out bytes.Buffer
	err := csv.NewWriter(&out).WriteAll(records)
	return out.Bytes(), err
}

var (
	plainNumber  = regexp.MustCompile(`^[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?$`)
	formulaStart = regexp.MustCompile(`^(\s*[-+=@]|[\t\r])`)
)

func inert(text string) string {
	if formulaStart.MatchString(text) && !plainNumber.MatchString(text) {
		return "'" + text
	}
	return text
}

var markdownText = strings.NewReplacer(
	`\`, `\\`, "|", `\|`, "*", `\*`, "_", `\_`, "`", "\\`", "[", `\[`, "]", `\]`, "$", `\$`, "~", `\~`,
	"&", "&amp;", "<", "&lt;", ">", "&gt;", "\n", " ", "\r", " ",
)

// Markdown returns [Table.Cells] as a pipe table under a bold title, with columns of numbers flush right.
func (t Table) Markdown() string {
	title, header, rows := t.Cells()
	var out strings.Builder
	if title = strings.TrimSpace(title); title != "" {
		out.WriteString("**" + markdownText.Replace(title) + "**\n\n")
	}
	writeRow := func(cells []string) {
		for _, cell := range cells {
			out.WriteString("| " + markdownText.Replace(cell) + " ")
		}
		out.WriteString("|\n")
	}
	for _, row := range append([][]string{header, tabletext.Alignments(len(header), rows, "---", "---:")}, rows...) {
		writeRow(row)
	}
	if t.Note != "" {
		out.WriteString("\n" + markdownText.Replace(t.Note) + "\n")
	}
	return out.String()
}

// LaTeX returns [Table.Cells] as a tabular that needs no package, with the title and the note in comments.
// The usual Greek letters become mathematics. Other characters outside ASCII are kept, and may need LuaLaTeX and a font that has them.
func (t Table) LaTeX() string {
	title, header, rows := t.Cells()
	return tabletext.Comment(title) + tabletext.Comment(t.Note) + tabletext.LaTeX(header, rows)
}

// Save writes the table as CSV, Markdown or LaTeX, by the path's extension, in the way of [Figure.Save].
func (t Table) Save(path string) error {
	switch strings.ToLower(filepath.Ext(path)) {
	case ".csv":
		return save(path, t.CSV)
	case ".md":
		return save(path, func() ([]byte, error) { return []byte(t.Markdown()), nil })
	case ".tex":
		return save(path, func() ([]byte, error) { return []byte(t.LaTeX()), nil })
	}
	return fmt.Errorf("chart: cannot save %q: a table's name must end in .tex, .csv or .md", path)
}
