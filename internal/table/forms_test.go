package table

import (
	"bytes"
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/xuri/excelize/v2"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// A sale is a row of the table that the tests save in every form.
type sale struct {
	area, rate, price float64
	town              string
	day               time.Time
}

func sales(n int) []sale {
	random := rand.New(rand.NewPCG(1, 2))
	rows := make([]sale, n)
	for i := range rows {
		rows[i] = sale{
			area:  float64(random.IntN(40000)) / 100,
			rate:  float64(1000+random.IntN(9000)) / 1000, // looks like grouped thousands
			price: float64(random.IntN(300_000_000)) / 100,
			town:  []string{"Orléans", "Le Mans", "Paris, 5e"}[i%3],
			day:   time.Date(2022, 1, 1+random.IntN(900), 0, 0, 0, 0, time.UTC),
		}
	}
	rows[4].area, rows[7].price = math.NaN(), math.NaN()
	return rows
}

// A style is a way to write the sales as text. Its zero value is a clean CSV file.
type style struct {
	delimiter, decimal, group, missing, date string
	quoteAll, noHeader                       bool
	rowNames                                 []string // the header's extra cells, if rows are numbered
}

func (s style) write(rows []sale) string {
	if s.delimiter == "" {
		s.delimiter = ","
	}
	if s.date == "" {
		s.date = time.DateOnly
	}
	number := func(value float64, digits int) string {
		if math.IsNaN(value) {
			return s.missing
		}
		whole, fraction, _ := strings.Cut(strconv.FormatFloat(value, 'f', digits, 64), ".")
		for k := len(whole) - 3; k > 0; k -= 3 {
			whole = whole[:k] + s.group + whole[k:]
		}
		return whole + (s.decimal + ".")[:1] + fraction
	}
	var text strings.Builder
	line := func(cells ...string) {
		for j, cell := range cells {
			if s.quoteAll || strings.Contains(cell, s.delimiter[:1]) {
				cells[j] = `"` + cell + `"`
			}
		}
		text.WriteString(strings.Join(cells, s.delimiter) + "\n")
	}
	if !s.noHeader {
		line(slices.Concat(s.rowNames, []string{"floor area", "rate", "town", "day", "price"})...)
	}
	for i, r := range rows {
		cells := []string{number(r.area, 2), number(r.rate, 3), r.town, r.day.Format(s.date), number(r.price, 2)}
		if s.rowNames != nil {
			cells = slices.Insert(cells, 0, strconv.Itoa(i+1))
		}
		line(cells...)
	}
	return text.String()
}

// workbook saves the sales in a sheet from a given cell on, after sheets of notes.
func workbook(rows []sale, column, row int, sheetsBefore ...string) string {
	book := excelize.NewFile()
	check := func(err error) { must(0, err) }
	for _, name := range sheetsBefore {
		must(book.NewSheet(name))
		check(book.SetCellValue(name, "A1", "Prices are in euros."))
	}
	must(book.NewSheet("Sales"))
	cell := func(j, i int) string { return must(excelize.CoordinatesToCellName(column+j, row+i)) }
	check(book.SetSheetRow("Sales", cell(0, 0), &[]any{"floor area", "rate", "town", "day", "price"}))
	for i, r := range rows {
		cells := []any{r.area, r.rate, r.town, r.day, r.price}
		for j, value := range cells {
			if number, ok := value.(float64); ok && math.IsNaN(number) {
				cells[j] = nil
			}
		}
		check(book.SetSheetRow("Sales", cell(0, i+1), &cells))
	}
	// The sheet shows whole numbers, but stores the fractions.
	check(book.SetCellStyle("Sales", cell(0, 1), cell(1, len(rows)), must(book.NewStyle(&excelize.Style{NumFmt: 3}))))
	return must(book.WriteToBuffer()).String()
}

func forms(rows []sale) map[string]string {
	clean := style{}.write(rows)
	header, body, _ := strings.Cut(clean, "\n")
	header += "\n"
	lines := strings.SplitAfter(clean, "\n")
	within := func(extra string) string { return strings.Join(slices.Insert(slices.Clone(lines), 5, extra), "") }
	encoded := func(e encoding.Encoding) string { return must(e.NewEncoder().String(clean)) }
	all := map[string]string{
		"clean":                clean,
		"tabs":                 style{delimiter: "\t"}.write(rows),
		"pipes":                style{delimiter: "|"}.write(rows),
		"spaces":               style{delimiter: "   ", missing: "NA"}.write(rows),
		"padded commas":        style{delimiter: ", "}.write(rows),
		"all quoted":           style{quoteAll: true}.write(rows),
		"semicolons":           style{delimiter: ";"}.write(rows),
		"German":               style{delimiter: ";", decimal: ",", group: ".", date: "02.01.2006"}.write(rows),
		"German, no header":    style{delimiter: ";", decimal: ",", noHeader: true}.write(rows),
		"French":               style{delimiter: "\t", decimal: ",", group: "\u202F", date: "02/01/2006"}.write(rows),
		"Swiss":                style{delimiter: ";", group: "'"}.write(rows),
		"American":             style{group: ",", date: "1/2/06"}.write(rows),
		"quoted decimal comma": style{decimal: ","}.write(rows),
		"spaces and commas":    style{delimiter: " ", decimal: ",", missing: "NA"}.write(rows),
		"month names":          style{date: "Jan 2, 2006"}.write(rows),
		"no header":            body,
		"title, no header":     "House sales\n\n" + body,
		"R write.csv":          style{quoteAll: true, missing: "NA", rowNames: []string{""}}.write(rows),
		"R write.table":        style{delimiter: " ", quoteAll: true, missing: "NA", rowNames: []string{}}.write(rows),
		"pandas twice":         style{rowNames: []string{"Unnamed: 0"}}.write(rows),
		"pandas without names": "0,1,2,3,4\n" + body,
		"numpy header":         "# " + clean,
		"BOM":                  "\uFEFF" + clean,
		"UTF-16LE":             encoded(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)),
		"UTF-16BE":             encoded(unicode.UTF16(unicode.BigEndian, unicode.UseBOM)),
		"UTF-16LE, no BOM":     encoded(unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)),
		"UTF-16BE, no BOM":     encoded(unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)),
		"Windows-1252":         encoded(charmap.Windows1252),
		"CRLF":                 strings.ReplaceAll(clean, "\n", "\r\n"),
		"CR":                   strings.ReplaceAll(clean, "\n", "\r"),
		"sep line":             "sep=;\n" + style{delimiter: ";"}.write(rows),
		"titles":               "\"Best\" sales, 2024\nExported:,2024-06-01\n\n" + clean,
		"padded titles":        "Sales,,,,\nRows,60,,,\n,,,,\nHouse,,Where and when,,\n" + clean,
		"comments":             "# a \"comment\n#another\n" + within("# 1,2,3,4,5\n#skip\n"),
		"units":                header + "m²,%,,,EUR\n" + body,
		"dashes for units":     header + "-,-,-,-,-\n" + body,
		"footers":              clean + "Total,,,,123456\n\nSource: the land registry, 2024\n",
		"empty rows":           within("\n,,,,\n  \n") + ",,,,\n",
		"empty columns":        "," + strings.ReplaceAll(clean, "\n", ",,\n,"),
		"header again":         within(header),
		"xlsx":                 workbook(rows, 1, 1),
		"xlsx with margins":    workbook(rows, 3, 4, "Notes"),
	}
	for _, spelling := range []string{"NA", "n/a", "NaN", "null", "None", "?", ".", "-", "#N/A", "<NA>"} {
		all["missing as "+spelling] = style{missing: spelling}.write(rows)
	}
	return all
}

func learn(t testing.TB, text string, options Options, targets ...string) (*Schema, *Data, error) {
	table, err := Read(t.Context(), strings.NewReader(text), options)
	if err != nil {
		return nil, nil, err
	}
	return Learn(table, targets)
}

func mustLearn(t testing.TB, text string, options Options, targets ...string) (*Schema, *Data) {
	t.Helper()
	schema, data, err := learn(t, text, options, targets...)
	if err != nil {
		t.Fatal(err)
	}
	return schema, data
}

func predict(t testing.TB, schema *Schema, text string) (*Data, error) {
	table, err := schema.Read(t.Context(), bytes.NewBufferString(text), Options{})
	if err != nil {
		return nil, err
	}
	return schema.Inputs(table)
}

func wantEqual(t *testing.T, what string, got, want any) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s:\n got %.300s\nwant %.300s", what, fmt.Sprint(got), fmt.Sprint(want))
	}
}

func wantMention(t *testing.T, message any, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(fmt.Sprint(message), part) {
			t.Errorf("%q is not in: %v", part, message)
		}
	}
}

func TestEveryFormGivesTheSameMatrices(t *testing.T) {
	rows := sales(60)
	schema, want := mustLearn(t, style{}.write(rows), Options{}, "price")
	wantEqual(t, "rows", len(want.X), 59)
	for k, i := range want.Rows {
		if r, x := rows[i], want.X[k]; i != 4 {
			wantEqual(t, "clean row", []float64{x[0], x[2], x[3+i%3], x[6], want.Y[k][0]},
				[]float64{r.area, r.rate, 1, float64(r.day.Unix() / 86400), r.price})
		}
	}
	wantInputs := must(predict(t, schema, style{}.write(rows)))
	wantEqual(t, "rows to predict", len(wantInputs.X), 60)
	for name, text := range forms(rows) {
		t.Run(name, func(t *testing.T) {
			own, got := mustLearn(t, text, Options{}, "5")
			wantEqual(t, "X", got.X, want.X)
			wantEqual(t, "Y", got.Y, want.Y)
			models := []*Schema{own, schema}
			if name == "pandas without names" {
				models = models[:1] // its names are not the clean file's
			}
			for _, model := range models {
				inputs, err := predict(t, model, text)
				if err != nil {
					t.Fatal(err)
				}
				wantEqual(t, "X to predict from", inputs.X, wantInputs.X)
			}
		})
	}
}

func TestOneRowIsReadAsInTraining(t *testing.T) {
	rows := sales(60)
	rows[0].day = time.Date(2023, 2, 1, 0, 0, 0, 0, time.UTC)
	rows[0].area, rows[0].price = math.NaN(), math.NaN() // only the ambiguous rate is left
	for _, s := range []style{{}, {delimiter: "\t", decimal: ",", date: "02/01/2006"}, {delimiter: ";", date: "01/02/2006"}} {
		schema, _ := mustLearn(t, s.write(rows), Options{}, "price")
		want := must(predict(t, schema, s.write(rows))).X[:1]
		for _, s.noHeader = range []bool{false, true} {
			wantEqual(t, s.write(rows[:1]), must(predict(t, schema, s.write(rows[:1]))).X, want)
		}
	}
}

func BenchmarkReadAndLearn(b *testing.B) {
	for _, n := range []int{10_000, 100_000} {
		text := style{}.write(sales(n))
		b.Run(strconv.Itoa(n), func(b *testing.B) {
			for b.Loop() {
				mustLearn(b, text, Options{}, "price")
			}
		})
	}
}
