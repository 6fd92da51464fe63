package table

import "testing"

func TestUnitsInCells(t *testing.T) {
	schema, data := mustLearn(t, "x,code,y\n1.5 mm,1a,2kg\n3 mm,2a,4kg\n4,1a,5kg\n", Options{}, "y")
	wantEqual(t, "X", data.X, [][]float64{{1.5, 1, 0}, {3, 0, 1}, {4, 1, 0}})
	wantEqual(t, "Y", data.Y, [][]float64{{2}, {4}, {5}})
	wantEqual(t, "X", must(predict(t, schema, "x,code\n2mm,2a\n")).X, [][]float64{{2, 0, 1}})
	_, err := predict(t, schema, "x,code\n2 cm,2a\n")
	wantMention(t, err, `"2 cm" is not a number`)
}

func TestSpreadsheetDayCounts(t *testing.T) {
	counts := "Start date,y\n25569,1\n26000,2\n"
	schema, want := mustLearn(t, "Start date,y\n1970-01-01,1\n1971-03-08,2\n", Options{}, "y")
	_, got := mustLearn(t, counts, Options{}, "y")
	wantEqual(t, "X", got.X, want.X)
	wantEqual(t, "X to predict from", must(predict(t, schema, counts)).X, want.X)
}
