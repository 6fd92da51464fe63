package show

import (
	"errors"
	"fmt"
	"html"
	"math"
	"strconv"
	"strings"
	"text/tabwriter"

	"github.com/varpath/varpath/internal/tabletext"
)

// Tabular is anything that can lay itself out as rows of text, such as a table from package chart.
type Tabular interface {
	Cells() (title string, header []string, rows [][]string)
}

// Table shows a table. Its cells are plain text.
func Table(t Tabular) {
	if t == nil {
		Check(errors.New("show: the table is nil"))
	}
	title, header, rows := t.Cells()
	footer := ""
	if noted, ok := t.(interface{ Footer() string }); ok {
		footer = noted.Footer()
	}
	// A CSV has no footer, so the study's tables also name their budget in a last column. Here once is enough.
	if last := len(header) - 1; footer != "" && last > 0 && header[last] == "budget" {
		header = header[:last]
		for i := range rows {
			rows[i] = rows[i][:last]
		}
	}
	showCells(title, header, rows, footer)
}

// Rows shows a table of any values, with floats rounded to four significant digits.
func Rows(header []string, rows ...[]any) {
	cells := make([][]string, len(rows))
	for i, row := range rows {
		for _, value := range row {
			cells[i] = append(cells[i], cellText(value))
		}
	}
	showCells("", header, cells, "")
}

func cellText(value any) string {
	switch v := value.(type) {
	case float32:
		return cellText(float64(v))
	case float64:
		text := strconv.FormatFloat(v, 'g', 4, 64)
		if size := math.Abs(v); size >= 1000 && size < 1e6 {
			// 51580 is easier to read than 5.158e+04.
			rounded, _ := strconv.ParseFloat(text, 64)
			return strconv.FormatFloat(rounded, 'f', 0, 64)
		}
		return text
	default:
		return fmt.Sprint(v)
	}
}

func showCells(title string, header []string, rows [][]string, footer string) {
	text, page := textTable(title, header, rows), tabletext.HTML(title, header, rows)
	if footer != "" {
		text += "\nFooter: " + footer
		page += "<p><small>" + html.EscapeString(footer) + "</small></p>"
	}
	display(output{text: text, html: `<div class="` + literal + `">` + page + "</div>"})
}

func textTable(title string, header []string, rows [][]string) string {
	var text strings.Builder
	columns := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	for _, row := range append([][]string{{title}, header}, rows...) {
		_, _ = fmt.Fprintln(columns, strings.Join(row, "\t")) // A Builder cannot fail.
	}
	_ = columns.Flush()
	return strings.Trim(text.String(), "\n")
}
