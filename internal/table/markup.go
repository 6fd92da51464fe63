package table

import (
	"bytes"
	"context"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/xuri/excelize/v2"
)

// readMarkup goes through a sheet's XML for what excelize's rows leave out: a fault partway, which only ends them,
// the number formats that mark day counts as dates, and what is hidden, merged or not yet computed.
func (t *Table) readMarkup(ctx context.Context, book *excelize.File, sheet string, records []record) error {
	properties, _ := book.GetWorkbookProps() // without them, days count from 1900
	decoder, isDate := xml.NewDecoder(bytes.NewReader(sheetXML(book, sheet))), map[int]bool{}
	decoder.CharsetReader = book.CharsetReader
	found, line := map[string][]int{}, 0
	for ctx.Err() == nil {
		token, err := decoder.Token()
		start, _ := token.(xml.StartElement)
		var e struct {
			Line   int    `xml:"r,attr"`
			Hidden bool   `xml:"hidden,attr"`
			Range  string `xml:"ref,attr"`
			Cells  []struct {
				Name    string   `xml:"r,attr"`
				Style   int      `xml:"s,attr"`
				Type    string   `xml:"t,attr"`
				Formula *string  `xml:"f"`
				Value   []string `xml:"v"`
			} `xml:"c"`
		}
		if start.Name.Local == "row" || start.Name.Local == "mergeCell" {
			err = decoder.DecodeElement(&e, &start)
			line = max(line+1, e.Line)
		}
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return damagedWorkbook(fmt.Errorf("the sheet %s breaks off at row %d: %w", quote(sheet), line, err))
		}
		if _, row, err := excelize.CellNameToCoordinates(strings.Split(e.Range, ":")[0]); err == nil {
			found[merged] = append(found[merged], row)
		}
		at, filled := slices.BinarySearchFunc(records, line, func(r record, line int) int { return r.line - line })
		if e.Hidden && filled {
			found[hidden] = append(found[hidden], line)
		}
		for j, cell := range e.Cells {
			value := strings.Join(cell.Value, "")
			if cell.Formula != nil && value == "" && (cell.Type != "str" || cell.Value == nil) {
				found[uncomputed] = slices.Compact(append(found[uncomputed], line))
			}
			if _, known := isDate[cell.Style]; !known {
				isDate[cell.Style] = isDateStyle(book, cell.Style)
			}
			if column, _, err := excelize.CellNameToCoordinates(cell.Name); err == nil {
				j = column - 1
			}
			if days, err := strconv.ParseFloat(value, 64); err == nil && isDate[cell.Style] && filled &&
				(cell.Type == "" || cell.Type == "n") {
				if date, err := excelize.ExcelDateToTime(days, properties.Date1904 != nil && *properties.Date1904); err == nil {
					records[at].cells[j] = date.Round(time.Second).Format(time.DateTime)
				}
			}
		}
	}
	for _, notice := range []string{uncomputed, merged, hidden} {
		if found[notice] != nil {
			t.notef("%s: %s.", notice, lineList(found[notice]))
		}
	}
	return ctx.Err()
}

const (
	uncomputed = "Warning: formulas with no stored value were read as missing. Open the workbook in a spreadsheet and save it"
	merged     = "Merged cells give their value only to their first cell, and the others count as missing"
	hidden     = "Read hidden rows too"
)

func sheetXML(book *excelize.File, sheet string) (data []byte) {
	part := func(name string) []byte { found, _ := book.Pkg.Load(name); data, _ := found.([]byte); return data }
	var links struct {
		All []struct {
			ID     string `xml:"Id,attr"`
			Target string `xml:",attr"`
		} `xml:"Relationship"`
	}
	_ = xml.Unmarshal(part("xl/_rels/workbook.xml.rels"), &links) // excelize has found the sheet by them
	for _, link := range links.All {
		if link.ID == book.WorkBook.Sheets.Sheet[slices.Index(book.GetSheetList(), sheet)].ID {
			data = part(path.Join("xl", strings.TrimPrefix(link.Target, "/xl")))
		}
	}
	return data
}

// A format shows a date if it has a day, a year or a month's name outside its quoted, bracketed and escaped parts.
var literals, dateCode = regexp.MustCompile(`"[^"]*"|\[[^\]]*\]|[\\_*].`), regexp.MustCompile(`(?i)[dy]|mmm`)

func isDateStyle(book *excelize.File, id int) bool {
	style, err := book.GetStyle(id)
	if err != nil {
		return false
	} else if style.CustomNumFmt != nil {
		return dateCode.MatchString(literals.ReplaceAllString(*style.CustomNumFmt, ""))
	}
	n := style.NumFmt
	return n >= 14 && n <= 17 || n == 22 || n >= 27 && n <= 31 || n == 36 || n >= 50 && n <= 58 && n != 55 && n != 56
}
