package table

import (
	"fmt"
	"math"
	"strings"
	"testing"
)

func featureNames(s *Schema) (continuous, indicators []string) {
	for _, f := range s.Features() {
		if f.Indicator {
			indicators = append(indicators, f.Name)
		} else {
			continuous = append(continuous, f.Name)
		}
	}
	return continuous, indicators
}

func TestLearnImputesAndEncodes(t *testing.T) {
	schema, data := mustLearn(t, "x,kind,y,z\n1,Red,10,5\nNA,blue,20,6\n9,RED,30,7\n2,,40,8\n99,blue,,9\n", Options{}, "Z", "3")
	wantEqual(t, "X", data.X, [][]float64{{1, 0, 1, 0, 0}, {2, 1, 0, 1, 0}, {9, 0, 1, 0, 0}, {2, 0, 0, 0, 1}})
	wantEqual(t, "Y", data.Y, [][]float64{{5, 10}, {6, 20}, {7, 30}, {8, 40}})
	wantEqual(t, "targets", schema.TargetNames(), []string{"z", "y"})
	continuous, indicators := featureNames(schema)
	wantEqual(t, "continuous", continuous, []string{"x"})
	wantEqual(t, "indicators", indicators, []string{"x (missing)", "kind=red", "kind=blue", "kind=(missing)"})
	wantMention(t, data.Notices, "missing target: line 6", "median, 2, and set an indicator: line 3", `"RED" as "Red"`)
}

func TestLearnDropsOnlyWhatCannotHelp(t *testing.T) {
	text := "counter,customerId,code,note,same,empty,day,heat index,gene,y\n"
	for i := range 60 {
		gene := []string{"AA", "Aa", "aa"}[i%3]
		if i < 2 {
			gene = fmt.Sprint("odd", i)
		}
		text += fmt.Sprintf("%d,%d,k%d,this is remark number %d here,7,,%d,%d,%s,%d\n", i+1, 900-7*i, i, i%8, i+1, 3*i, gene, i)
	}
	_, data := mustLearn(t, text, Options{}, "y")
	var doubted []string
	for _, column := range data.Columns {
		if column.Identifies {
			doubted = append(doubted, column.Field.Name)
		}
	}
	wantEqual(t, "like identifiers", doubted, []string{"counter", "customerId", "note"})
	for _, name := range []string{"code", "same", "empty"} {
		wantMention(t, data.Notices, fmt.Sprintf("Dropped column %q", name))
	}
	schema, _ := mustLearn(t, text, Options{Ignore: []string{"note"}}, "y")
	continuous, indicators := featureNames(schema)
	wantEqual(t, "continuous", continuous, []string{"counter", "customerId", "day", "heat index"})
	wantEqual(t, "indicators", indicators, []string{"gene=aa", "gene=AA", "gene=Aa", "gene=(rare)"})
}

func TestAWideTableGetsAScreenOfNotices(t *testing.T) {
	cells := []func(i int) string{
		func(i int) string { return []string{"red", "RED", "blue"}[i%3] },
		func(i int) string { return []string{"NA", "1", "2"}[min(i, 1+i%2)] },
		func(i int) string { return fmt.Sprintf("2020-01-%02d", 1+i%28) },
		func(i int) string { return fmt.Sprint(i, " mm") },
		func(int) string { return "7" },
		func(i int) string { return fmt.Sprint("k", max(i, 50)) },
	}
	wide := func(first int) (text string) {
		for j := range 80 {
			text += fmt.Sprint("c", j, ",")
		}
		text += "y\n"
		for i := first; i < first+60; i++ {
			for j := range 80 {
				text += cells[j%len(cells)](i) + ","
			}
			text += fmt.Sprintln(i)
		}
		return text
	}
	schema, data := mustLearn(t, wide(0), Options{}, "y")
	wantMention(t, data.Notices, `Read 13 columns ("c2", "c8", `, "and 5 more) as dates")
	later := must(schema.Inputs(must(Read(t.Context(), strings.NewReader(wide(100)), Options{}))))
	for _, notices := range [][]string{data.Notices, later.Notices} {
		lines := 0
		for _, notice := range notices {
			lines += 1 + len(notice)/80
		}
		if lines == 0 || lines > 24 {
			t.Errorf("the notices take %d lines of 80 characters:\n%s", lines, strings.Join(notices, "\n"))
		}
	}
}

func TestDatesBecomeTrendAndCycles(t *testing.T) {
	_, data := mustLearn(t, "when,y\n1970-01-01 00:00,1\n1970-04-02 06:00,2\n1972-01-01 00:00,3\n", Options{}, "y")
	// The second date is a quarter into its year and a quarter into its day.
	for k, want := range []float64{91.25, 1, 0, 1, 0} {
		if got := data.X[1][k]; math.Abs(got-want) > 0.01 {
			t.Errorf("feature %d is %v, want %v", k, got, want)
		}
	}
}

func TestFromColumnsKeepsNumbersExact(t *testing.T) {
	x := []float64{1.234, math.Pi * 1e-30, -1e17}
	table := must(FromColumns([]Column{{Name: "x", Numbers: x}, {Name: "y", Numbers: []float64{1, 2, math.NaN()}}}, Options{}))
	schema, data, err := Learn(table, []string{"y"})
	must(0, err)
	wantEqual(t, "training rows", data.Rows, []int{0, 1})
	wantEqual(t, "X", must(schema.Inputs(table)).X, [][]float64{x[:1], x[1:2], x[2:]})
	_, err = FromColumns([]Column{{Numbers: x}, {Text: []string{"a"}}}, Options{})
	wantMention(t, err, "column 2 has 1 value")
}
