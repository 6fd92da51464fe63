package table

import (
	"archive/zip"
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/xuri/excelize/v2"
)

func TestRefusalsNameTheCauseAndOptionsSettleThem(t *testing.T) {
	for _, c := range []struct {
		text, mentions string
		fix            *Options
		first          float64 // the first input, once fixed
	}{
		{"x\ty\n1,234\t1\n2,500\t2\n", `line 2, column "x"|decimal option`, &Options{Decimal: "comma"}, 1.234},
		{"x;y\n1.234;1\n2.500;2\n", `line 2, column "x"|decimal option`, &Options{Decimal: ","}, 1234},
		{"x,y\n01/02/1970,1\n03/04/1970,2\n", `line 2, column "x"|dates option`, &Options{Dates: "dmy"}, 31},
		{"x,y\n1,1\n2,2\nabout 3,3\n4,4\n", `line 4, column "x": "about 3" is not a number`,
			&Options{Missing: []string{"About 3"}}, 1},
		{"x,y\n7,1\n7,2\n5+,3\n", `line 4, column "x"|categorical`, &Options{Categorical: []string{"X"}}, 1},
		{"x,z,y\n1,5,1\n2,6,2\noops,7,3\n", `line 4, column "x"|ignore`, &Options{Ignore: []string{"1"}}, 5},
		{"400,y\n0.5,1\n0.7,2\n", "header option", &Options{Header: "yes"}, 0.5},
		{"x,y\noops,1\n2,2\n3,3\n", `line 2, column "x"`, nil, 0},
		{"x,y\na,oops\nb,2\na,3\nb,4\n", `line 2, column "y"`, nil, 0},
		{"x,z,y\na,bad,worse\nb,2,2\na,3,3\nb,4,4\n", `line 2, column "y"`, nil, 0},
		{"x;y\n1.5;1\n2,5;2\n", `line 3, column "x"|line 2`, nil, 0},
		{"x,y\n13/01/2024,1\n01/13/2024,2\n", `line 3, column "x"|order`, nil, 0},
		{"x,y\n2024-01-01,1\n2024-02-30,2\n2024-03-01,3\n", `line 3, column "x"|not a date`, nil, 0},
		{"x,y\n1,1\ninf,2\n", `line 3, column "x"|infinite`, nil, 0},
		{"x,y\n1,1\n2,2,2\n3,3\n", "line 3, column 3|3 fields", nil, 0},
		{"x,z,y\n1,1,1\n2,2,2\n3,3", "line 4, column 3|2 fields", nil, 0},
		{"x,z,y\na,1,1\nb,2,2\nc,3", "line 4, column 3|2 fields", nil, 0},
		{"x,y\n1,5,2,5\n3,5,4,5\n", "line 1|2 names|4 fields", nil, 0},
		{"x,y\n1,1\n\"2,2\n3,3\n", "line 3, column 1|never closed", nil, 0},
		{"x,y\n\"two\nlines\",1\nb,no\nb,2\nb,3\n", `line 4, column "y"`, nil, 0},
		{"y,y\n1,2\n3,4\n", "several columns|number", nil, 0},
		{"a,b\n1,2\n3,4\n", `no column "y"|"a", "b"`, nil, 0},
		{"x,y\n1,1\n1,2\n", "no column is left|constant", nil, 0},
		{"x,y\n1,NA\n2,NA\n", "no row has a value", nil, 0},
		{"x,y\n", "no rows", nil, 0},
		{"\n \n", "empty", nil, 0},
		{"\xD0\xCF\x11\xE0\xA1\xB1\x1A\xE1", "save as xlsx or CSV", nil, 0},
		{"<html><table>", "save as xlsx or CSV", nil, 0},
		{"PK\x03\x04 cut short", "damaged", nil, 0},
	} {
		t.Run(c.mentions, func(t *testing.T) {
			_, _, err := learn(t, c.text, Options{}, "y")
			wantMention(t, err, strings.Split(c.mentions, "|")...)
			if c.fix != nil {
				_, data := mustLearn(t, c.text, *c.fix, "y")
				wantEqual(t, "first input", data.X[0][0], c.first)
			}
		})
	}
}

func TestDetailsAsWideAsTheTableAreSkipped(t *testing.T) {
	for _, above := range []string{"Results, 2024\n", "Author,Ada\nDate,2024-01-05\n\n", "Run,5\n,\n", "Some results\n"} {
		_, data := mustLearn(t, above+"x,y\n1,2\n3,5\n4,7\n5,5\n", Options{}, "y")
		wantEqual(t, above, data.X, [][]float64{{1}, {3}, {4}, {5}})
	}
}

func TestTabsAreNotTakenForSpaces(t *testing.T) {
	for text, want := range map[string][][]string{
		"1\t\t3\n4\t5\t\n":         {{"1", "4"}, {"", "5"}, {"3", ""}},
		"a b\tc d\t\n1\t2\t\n":     {{"1"}, {"2"}},
		"Model 3\t1\nModel 5\t2\n": {{"Model 3", "Model 5"}, {"1", "2"}},
		"1 2 3\t4\n5 6 7\t8\n":     {{"1", "5"}, {"2", "6"}, {"3", "7"}, {"4", "8"}},
	} {
		wantEqual(t, text, must(Read(t.Context(), strings.NewReader(text), Options{})).columns, want)
	}
}

func TestUnknownOptionValueIsRefused(t *testing.T) {
	_, err := Read(t.Context(), strings.NewReader("1,2"), Options{Dates: "european"})
	wantMention(t, err, "dates option", "dmy or mdy")
}

func TestReadFileKeepsLinesAndReportsWhatItSkips(t *testing.T) {
	path := filepath.Join(t.TempDir(), "a table.txt")
	must(0, os.WriteFile(path, []byte("Title\nx,x,y\n1,2,3\n\n# note\n4,5,6\nTotal,7,9\n"), 0o600))
	table := must(ReadFile(t.Context(), path, Options{}))
	wantEqual(t, "names", table.Names(), []string{"x", "x (2)", "y"})
	wantEqual(t, "lines", table.lines, []int{3, 6})
	wantMention(t, table.Notices(), "line 1: titles", "line 5: comments", "line 7: totals", `"x (2)"`)
	wantEqual(t, "selected lines", must(table.Select([]int{1})).lines, []int{6})
	_, err := table.Select([]int{2})
	wantMention(t, err, "no row 2")
}

func TestSeveralTablesInAWorkbookNeedTheSheetOption(t *testing.T) {
	book := must(excelize.OpenReader(strings.NewReader(workbook(sales(10), 1, 1))))
	for i, row := range [][]any{{"a", "b"}, {1, 2}, {3, 4}, {5, 6}} {
		must(0, book.SetSheetRow("Sheet1", fmt.Sprint("A", i+1), &row))
	}
	text := must(book.WriteToBuffer()).String()
	_, _, err := learn(t, text, Options{}, "price")
	wantMention(t, err, `"Sheet1", "Sales"`, "sheet option")
	for _, sheet := range []string{"sales", "2"} {
		schema, _ := mustLearn(t, text, Options{Sheet: sheet}, "price")
		wantEqual(t, "rows of the sheet with the model's columns", len(must(predict(t, schema, text)).X), 10)
	}
}

func TestWorkbookDatesPastTheFirstRows(t *testing.T) {
	rows := sales(probeRows + 20)
	_, want := mustLearn(t, style{}.write(rows), Options{}, "price")
	_, got := mustLearn(t, workbook(rows, 1, 1), Options{}, "price")
	wantEqual(t, "X", got.X, want.X)
}

func TestLimits(t *testing.T) {
	var huge bytes.Buffer
	archive := zip.NewWriter(&huge)
	must(archive.CreateRaw(&zip.FileHeader{Name: "xl/workbook.xml", UncompressedSize64: MaxUnpackedBytes + 1}))
	must(0, archive.Close())
	for what, text := range map[string]string{
		"columns":           strings.Repeat(strings.Repeat("1,", MaxColumns)+"1\n", 2),
		"unpacked workbook": huge.String(),
		"rows":              strings.Repeat("1\n", MaxRows+1),
	} {
		if _, _, err := learn(t, text, Options{}, "2"); !errors.Is(err, ErrTooLarge) || !strings.Contains(err.Error(), what) {
			t.Errorf("past the limit on %s: %v", what, err)
		}
	}
}

func TestReadStopsWhenCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := Read(ctx, strings.NewReader("1,2\n"), Options{}); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}
