package table

import (
	"archive/zip"
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/xuri/excelize/v2"
)

// probeRows is how many rows are looked at to choose a sheet or a unit.
const probeRows = 500

func (t *Table) readWorkbook(ctx context.Context, content []byte, known *expectation) (records []record, err error) {
	defer func() {
		// excelize trusts some of the indices that it finds in a file.
		if cause := recover(); cause != nil {
			records, err = nil, damagedWorkbook(fmt.Errorf("%v", cause))
		}
	}()
	if err := checkArchive(content); err != nil {
		return nil, err
	}
	// With equal limits everything stays in memory, and no temporary file is made.
	book, err := excelize.OpenReader(bytes.NewReader(content),
		excelize.Options{UnzipSizeLimit: MaxUnpackedBytes, UnzipXMLSizeLimit: MaxUnpackedBytes})
	if err != nil {
		return nil, damagedWorkbook(err)
	}
	defer func() { _ = book.Close() }()
	sheet, err := t.chooseSheet(ctx, book, known)
	if err != nil {
		return nil, err
	}
	if records, err = sheetRecords(ctx, book, sheet, MaxRows+1); err != nil {
		return nil, err
	}
	return records, t.readMarkup(ctx, book, sheet, records)
}

func damagedWorkbook(cause error) error {
	return fmt.Errorf("the workbook is damaged or incomplete (%w): save it again as xlsx or CSV", cause)
}

// checkArchive looks at the zip directory alone, so that nothing too large is unpacked.
func checkArchive(content []byte) error {
	archive, err := zip.NewReader(bytes.NewReader(content), int64(len(content)))
	if err != nil {
		return damagedWorkbook(err)
	}
	room, isWorkbook := uint64(MaxUnpackedBytes), false
	for _, part := range archive.File {
		if part.UncompressedSize64 > room {
			return tooLarge(MaxUnpackedBytes>>20, "MiB for an unpacked workbook")
		}
		room -= part.UncompressedSize64
		isWorkbook = isWorkbook || strings.HasSuffix(strings.ToLower(part.Name), "workbook.xml")
	}
	if !isWorkbook {
		return errors.New("the file is a zip archive but not an xlsx workbook: unpack it, or save as xlsx or CSV")
	}
	return nil
}

// chooseSheet takes the sheet asked for, or else the only one that holds a table.
func (t *Table) chooseSheet(ctx context.Context, book *excelize.File, known *expectation) (string, error) {
	sheets := book.GetSheetList()
	if wanted := t.options.Sheet; wanted != "" {
		if k := slices.IndexFunc(sheets, func(name string) bool { return fold(name) == fold(wanted) }); k >= 0 {
			return sheets[k], nil
		}
		if number, err := strconv.Atoi(wanted); err == nil && number >= 1 && number <= len(sheets) {
			return sheets[number-1], nil
		}
		return "", fmt.Errorf("there is no sheet %s: the workbook has %s", quote(wanted), list(sheets, quote))
	}
	if len(sheets) == 1 {
		return sheets[0], nil
	}
	var best []string
	bestRank := 0
	for _, sheet := range sheets {
		if visible, err := book.GetSheetVisible(sheet); err != nil || !visible {
			continue
		}
		records, err := sheetRecords(ctx, book, sheet, probeRows)
		if err != nil {
			return "", err
		}
		if rank := sheetRank(records, known); rank > bestRank {
			best, bestRank = []string{sheet}, rank
		} else if rank == bestRank && rank > 0 {
			best = append(best, sheet)
		}
	}
	if len(best) == 0 {
		return "", errors.New("the workbook's visible sheets are empty")
	}
	if len(best) > 1 {
		return "", fmt.Errorf("several sheets could hold the table (%s): set the sheet option to one of them", list(best, quote))
	}
	t.notef("Read the sheet %s, of %d.", quote(best[0]), len(sheets))
	return best[0], nil
}

// sheetRank puts a sheet with a model's columns before any table, a table
// before notes, and notes before nothing.
func sheetRank(records []record, known *expectation) int {
	dataRows := 0
	for _, r := range records {
		if r.filled() > 1 && slices.ContainsFunc(r.cells, isValue) {
			dataRows++
		}
	}
	switch {
	case known != nil && known.header(records) >= 0:
		return 3
	case dataRows >= 3:
		return 2
	}
	return min(len(records), 1)
}

// sheetRecords returns the first rows that are not empty, with their values as stored.
func sheetRecords(ctx context.Context, book *excelize.File, sheet string, limit int) ([]record, error) {
	rows, err := book.Rows(sheet)
	if err != nil {
		return nil, damagedWorkbook(err)
	}
	defer func() { _ = rows.Close() }()
	var records []record
	width, previous := 0, 0
	for line := 1; len(records) < limit && rows.Next(); line++ {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		cells, err := rows.Columns(excelize.Options{RawCellValue: true})
		if err != nil {
			return nil, damagedWorkbook(err)
		}
		for j := range cells {
			cells[j] = strings.TrimSpace(cells[j])
		}
		r := record{line: line, cells: cells, gap: line > previous+1}
		if r.filled() == 0 {
			continue
		}
		records, width, previous = append(records, r), max(width, len(cells)), line
		if err := checkSize(len(records), width, len(records)*width); err != nil {
			return nil, err
		}
	}
	if err := rows.Error(); err != nil {
		return nil, damagedWorkbook(err)
	}
	for i, r := range records {
		records[i].cells = append(r.cells, make([]string, width-len(r.cells))...)
	}
	return records, nil
}
