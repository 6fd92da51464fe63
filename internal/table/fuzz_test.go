package table

import (
	"encoding/json"
	"math"
	"strings"
	"testing"
)

func checkEncoded(t *testing.T, schema *Schema, data *Data) {
	t.Helper()
	width := len(schema.Features())
	for _, x := range data.X {
		wantEqual(t, "features", len(x), width)
		for _, value := range x {
			if math.IsNaN(value) || math.IsInf(value, 0) {
				t.Fatalf("an input is %v", value)
			}
		}
	}
}

func FuzzRead(f *testing.F) {
	for _, text := range forms(sales(8)) {
		f.Add(text, uint8(0))
	}
	f.Add(training, uint8(1))
	f.Fuzz(func(t *testing.T, text string, choice uint8) {
		options := Options{Header: []string{"", "yes", "no"}[choice%3], Delimiter: []string{"", ",", " ", "tab"}[choice/3%4]}
		table, err := Read(t.Context(), strings.NewReader(text), options)
		if err != nil {
			return
		}
		schema, data, err := Learn(table, []string{"2"})
		if err != nil {
			return
		}
		if err := schema.Validate(); err != nil {
			t.Fatal(err)
		}
		checkEncoded(t, schema, data)
		again, err := schema.Labelled(table)
		if err != nil {
			t.Fatal(err)
		}
		wantEqual(t, "the training table encoded again", again.X, data.X)
	})
}

func FuzzSchema(f *testing.F) {
	for _, text := range []string{training, style{}.write(sales(8)), "1 2 3 4\n5 6 7 9\n"} {
		schema, _ := mustLearn(f, text, Options{}, "1")
		f.Add(must(json.Marshal(schema)), text)
	}
	f.Fuzz(func(t *testing.T, saved []byte, text string) {
		var schema *Schema
		if json.Unmarshal(saved, &schema) != nil {
			return
		}
		if data, err := predict(t, schema, text); err == nil {
			checkEncoded(t, schema, data)
			wantEqual(t, "targets", len(schema.TargetNames()), len(schema.Targets))
		}
	})
}
