package table

import (
	"strings"
	"testing"
)

const training = "id,Size (m),kind,y\n11,1,a,10\n25,2,b,20\n32,3,a,30\n47,4,a,40\n"

func TestColumnsAreMatchedAtPredictionTime(t *testing.T) {
	schema, _ := mustLearn(t, training, Options{Ignore: []string{"id"}}, "y")
	for _, text := range []string{
		"id,Size (m),kind,y\n1,2.5,b,unknown\n",
		"KIND,extra,size_m\nB,9,2.5\n",
		"Size (m);kind\n2,5;b\n",
		"1,2.5,b,7\n",
		"1,2.5,b,\n",
		"1,2.5,b\n",
		"2.5 b",
	} {
		data, err := predict(t, schema, text)
		if err != nil {
			t.Fatalf("%q: %v", text, err)
		}
		wantEqual(t, text, data.X, [][]float64{{2.5, 0, 1}})
	}
	for text, mention := range map[string]string{
		"id,kind\n1,a\n":                  `lacks column "Size (m)"`,
		"1,2,a,4,5\n":                     "has 5 columns",
		"Size (m),kind\nbig,a\n":          `line 2, column "Size (m)": "big"`,
		"Size (m),kind,kind\n1,a,b\n":     "unclear",
		"Size (m),kind\n":                 "no rows",
		"Size (m),kind\n1,a\n2,a\nbig,\n": `line 4, column "Size (m)": "big"`,
	} {
		_, err := predict(t, schema, text)
		wantMention(t, err, mention)
	}
}

func TestEveryRowIsEncodedWithWarnings(t *testing.T) {
	schema, _ := mustLearn(t, training, Options{Ignore: []string{"id"}}, "y")
	text := "kind,Size (m),y\nc,1,5\na,9,\nNA,NA,NA\n"
	data := must(predict(t, schema, text))
	wantEqual(t, "X", data.X, [][]float64{{1, 0.75, 0.25}, {9, 1, 0}, {2.5, 0.75, 0.25}})
	wantMention(t, data.Notices, "outside the training range, 1 to 4: line 3", `not seen in training ("c", missing)`,
		"but has 1 here: line 4")
	wantEqual(t, "unknown sizes", data.Columns[0].Unknown, []bool{false, false, true})
	wantEqual(t, "unknown kinds", data.Columns[1].Unknown, []bool{true, false, true})

	labelled := must(schema.Labelled(must(schema.Read(t.Context(), strings.NewReader(text), Options{}))))
	wantEqual(t, "Y", labelled.Y, [][]float64{{5}})
	_, err := schema.Labelled(must(Read(t.Context(), strings.NewReader("kind,Size (m)\na,1\n"), Options{})))
	wantMention(t, err, `lacks column "y"`)
}

func TestFilesOfOneColumn(t *testing.T) {
	for _, c := range []struct {
		training, text string
		want           [][]float64
	}{
		{"x;y\n0,5;1\n2,5;2\n", "1,5\n", [][]float64{{1.5}}},
		{"x,y\n0.5,1\n2.5,2\n", "1,5\n", [][]float64{{1}}},
		{"x,y\n0.5,1\n2.5,2\n", "x\n1\n\"\"\n2\n", [][]float64{{1}, {1.5}, {2}}},
		{"town,y\nLe Mans,1\nNew York,2\nLe Mans,3\n", "New York\nLe Mans\n", [][]float64{{0, 1}, {1, 0}}},
		{"town,y\nLe Mans,1\nNew York,2\nLe Mans,3\n", "town\nNew York\nLe Mans\n", [][]float64{{0, 1}, {1, 0}}},
	} {
		schema, _ := mustLearn(t, c.training, Options{}, "y")
		data, err := predict(t, schema, c.text)
		if err != nil {
			t.Errorf("%q: %v", c.text, err)
			continue
		}
		wantEqual(t, c.text, data.X, c.want)
	}
}

func TestAnOptionalColumnMayBeAbsent(t *testing.T) {
	schema, _ := mustLearn(t, training, Options{}, "y")
	schema.Fields[0].Optional, schema.Fields[2].Optional = true, true
	data := must(predict(t, schema, "Size (m),other\n2,1\n"))
	wantEqual(t, "X", data.X, [][]float64{{28.5, 2, 0.75, 0.25}})
	wantEqual(t, "unknown", []bool{data.Columns[0].Unknown[0], data.Columns[2].Unknown[0]}, []bool{true, true})
	wantMention(t, data.Notices, `lacks column "id"`, `lacks column "kind"`)
}
