package table_test

import (
	"bytes"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/xuri/excelize/v2"

	"github.com/varpath/varpath/internal/table"
)

func learnLast(t *testing.T, cells *table.Table, err error) *table.Data {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
	_, data, err := table.Learn(cells, cells.Names()[len(cells.Names())-1:])
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func noticed(t *testing.T, data *table.Data, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(strings.Join(data.Notices, "\n"), part) {
			t.Errorf("no notice says %q: %q", part, data.Notices)
		}
	}
}

func TestFilesThatMisleadAreRefused(t *testing.T) {
	for name, cause := range map[string]string{"shifted.csv": "over the wrong columns", "cut-short.xlsx": "breaks off at row 22"} {
		if _, err := table.ReadFile(t.Context(), "testdata/"+name, table.Options{}); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestMultiplesAndFootnoteMarksAreRead(t *testing.T) {
	file := func(name string) *table.Data {
		cells, err := table.ReadFile(t.Context(), "testdata/"+name, table.Options{})
		return learnLast(t, cells, err)
	}
	suffix, stars, flags := file("suffix.csv"), file("stars.csv"), file("flags.csv")
	if suffix.Y[0][0] != 5e5 || suffix.Y[1][0] != 1.3e6 || flags.Y[6][0] != 12.6 || stars.X[7][2] != 1 {
		t.Errorf("got %v, %v and %v", suffix.Y[:2], flags.Y[6], stars.X[7])
	}
	noticed(t, stars, "marks alone for missing values: line 9")
	noticed(t, flags, "footnote marks")
	for text, want := range map[string][]float64{
		"x;y\n1;€1,5M\n2;€700k\n3;€2bn\n": {1.5e6, 7e5, 2e9}, "x\ty\n1\t$1,200K\n2\t$950\n3\t$1.5M\n": {1.2e6, 950, 1.5e6},
		"x,y\n1,12K\n2,1.1M\n3,800\n": {12e3, 1.1e6, 800}, "x,y\n1,290 K\n2,300 K\n3,310 K\n": {290, 300, 310},
	} {
		cells, err := table.Read(t.Context(), strings.NewReader(text), table.Options{})
		if got := slices.Concat(learnLast(t, cells, err).Y...); !slices.Equal(got, want) {
			t.Errorf("%q gives %v", text, got)
		}
	}
	cells, err := table.Read(t.Context(), strings.NewReader("stars,y\n*,1\n***,2\n**,3\n***,4\n"), table.Options{})
	noticed(t, learnLast(t, cells, err), `"***"`)
}

func TestAWorkbooksDatesGoByFormatAndItsSurprisesAreTold(t *testing.T) {
	book := excelize.NewFile()
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	check(book.SetSheetRow("Sheet1", "A1", &[]any{"when", "part", "z", "y"}))
	for row := range 8 {
		check(book.SetSheetRow("Sheet1", "A"+string(rune('2'+row)), &[]any{45000 + row, 120300 + row*row, row % 3, row}))
	}
	for cells, format := range map[string]string{"A": `[$-419]d\ mmmm`, "B": `00"-"00"-"00" dry"`} {
		style, err := book.NewStyle(&excelize.Style{CustomNumFmt: &format})
		check(err)
		check(book.SetCellStyle("Sheet1", cells+"2", cells+"9", style))
	}
	check(book.SetCellValue("Sheet1", "C3", nil))
	check(book.SetCellFormula("Sheet1", "C3", "D3*2"))
	check(book.MergeCell("Sheet1", "C5", "C6"))
	check(book.SetRowVisible("Sheet1", 8, false))
	var file bytes.Buffer
	check(book.Write(&file))
	cells, err := table.Read(t.Context(), &file, table.Options{})
	data := learnLast(t, cells, err)
	noticed(t, data, "as dates from 2023-03-15", "no stored value", "Merged cells", "hidden rows too: line 8")
	if math.Abs(data.X[2][1]-120304) > 0 {
		t.Errorf("the row is %v", data.X[2])
	}
}

func TestNamesHoldNoControlCharacters(t *testing.T) {
	cells, err := table.FromColumns([]table.Column{{Name: "a\x1b[2Jb\u009b\a", Numbers: []float64{1}}}, table.Options{})
	if err != nil || cells.Names()[0] != "a [2Jb" {
		t.Errorf("got %q, %v", cells.Names(), err)
	}
}
