package table

import (
	"encoding/json"
	"math"
	"testing"
)

func TestSchemaSurvivesJSON(t *testing.T) {
	schema, _ := mustLearn(t, style{delimiter: ";", decimal: ",", date: "02.01.2006"}.write(sales(60)),
		Options{Missing: []string{"-9"}}, "price")
	var loaded *Schema
	must(0, json.Unmarshal(must(json.Marshal(schema)), &loaded))
	wantEqual(t, "schema", loaded, schema)
}

func TestValidateRefusesDamage(t *testing.T) {
	for name, damage := range map[string]func(*Schema){
		"no fields":       func(s *Schema) { s.Fields = nil },
		"no targets":      func(s *Schema) { s.Targets = nil },
		"target past end": func(s *Schema) { s.Targets[0] = 9 },
		"unknown kind":    func(s *Schema) { s.Fields[1].Kind = "colour" },
		"NaN median":      func(s *Schema) { s.Fields[1].Median = math.NaN() },
		"empty level":     func(s *Schema) { s.Fields[2].Levels[0].Values = nil },
		"lost level":      func(s *Schema) { s.Fields[2].Levels = s.Fields[2].Levels[:1] },
		"repeated name":   func(s *Schema) { s.Fields[1].Name = "kind" },
		"decimal mark":    func(s *Schema) { s.Decimal = "x" },
	} {
		t.Run(name, func(t *testing.T) {
			schema, _ := mustLearn(t, training, Options{}, "y")
			damage(schema)
			wantMention(t, schema.Validate(), "damaged")
			_, err := predict(t, schema, training)
			wantMention(t, err, "damaged")
		})
	}
}
