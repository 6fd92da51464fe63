package table

import (
	"errors"
	"fmt"
	"math"
	"slices"
)

// A Kind says what a column of the training table is used as.
type Kind string

// The kinds of column.
const (
	Number   Kind = "number"
	Date     Kind = "date"
	Category Kind = "category"
	Target   Kind = "target"
	Dropped  Kind = "dropped"
)

// A Schema is what [Learn] found out about a table: enough to encode another
// one in the same way. Its JSON form is part of the model file's format. The
// methods do not change it, and may be called from several goroutines.
type Schema struct {
	Fields    []Field  `json:"fields"`              // every column of the training table, in order
	Targets   []int    `json:"targets"`             // indices into Fields, in the order asked for
	Named     bool     `json:"named"`               // whether the training table had a header
	Delimiter string   `json:"delimiter,omitempty"` // of the training file
	Decimal   string   `json:"decimal,omitempty"`   // its decimal mark, if it showed one
	Missing   []string `json:"missing,omitempty"`   // Options.Missing at training time
}

// A Field describes one column of the training table.
type Field struct {
	Name string `json:"name"`
	Kind Kind   `json:"kind"`
	Unit string `json:"unit,omitempty"` // written after the numbers, as in "39.1 mm"
	// Optional marks an input that only names something, such as a subject. A table to predict from may lack it.
	Optional bool `json:"optional,omitempty"`

	// For numbers and dates. Dates count days since 1970 began.
	Min     float64 `json:"min,omitempty"`
	Max     float64 `json:"max,omitempty"`
	Median  float64 `json:"median,omitempty"`  // stands in for a missing value
	HasGaps bool    `json:"hasGaps,omitempty"` // whether an indicator marks missing values
	FewGaps bool    `json:"fewGaps,omitempty"` // whether too few were missing to learn what that costs

	// For dates.
	Order  string `json:"order,omitempty"`  // "dmy" or "mdy", if it mattered
	Yearly bool   `json:"yearly,omitempty"` // whether the time of year is encoded
	Daily  bool   `json:"daily,omitempty"`  // whether the time of day is encoded

	// For categories: one indicator for each level.
	Levels []Level `json:"levels,omitempty"`
}

// A Level is one category, or a pool of rare ones.
type Level struct {
	Values []string `json:"values"` // "" stands for a missing value
	Share  float64  `json:"share"`  // of the training rows
}

func (l Level) name() string {
	switch {
	case len(l.Values) != 1:
		return "(rare)"
	case l.Values[0] == "":
		return "(missing)"
	}
	return l.Values[0]
}

// A Feature describes one column of [Data.X].
type Feature struct {
	Name   string // such as "age", "age (missing)" or "island=dream"
	Column string // the table's column that it comes from

	// Indicator marks a column that is 0 or 1 in training and needs no scaling.
	// The others are continuous and unscaled. For a category that training did
	// not see, a column's indicators hold its levels' shares instead.
	Indicator bool
}

// Features describes the columns of [Data.X], in order.
func (s *Schema) Features() []Feature {
	var features []Feature
	for _, f := range s.Fields {
		features = append(features, f.features()...)
	}
	return features
}

func (f Field) features() []Feature {
	var features []Feature
	add := func(suffix string, indicator bool) {
		features = append(features, Feature{Name: f.Name + suffix, Column: f.Name, Indicator: indicator})
	}
	switch f.Kind {
	case Category:
		for _, level := range f.Levels {
			add("="+level.name(), true)
		}
	case Number, Date:
		add("", false)
		for _, c := range f.cycles() {
			add(" (sine of "+c.name+")", false)
			add(" (cosine of "+c.name+")", false)
		}
		if f.HasGaps {
			add(" (missing)", true)
		}
	}
	return features
}

type cycle struct {
	name string
	days float64
}

func (f Field) cycles() []cycle {
	var cycles []cycle
	if f.Yearly {
		cycles = append(cycles, cycle{"time of year", daysPerYear})
	}
	if f.Daily {
		cycles = append(cycles, cycle{"time of day", 1})
	}
	return cycles
}

func (f Field) isInput() bool { return f.Kind != Target && f.Kind != Dropped }

// InputColumns returns the number of [Data.Columns].
func (s *Schema) InputColumns() (count int) {
	for _, f := range s.Fields {
		if f.isInput() {
			count++
		}
	}
	return count
}

// TargetNames returns the names of the columns of [Data.Y], in order.
// The schema must be valid.
func (s *Schema) TargetNames() []string {
	var names []string
	for _, f := range pick(s.Fields, s.Targets) {
		names = append(names, printable(f.Name))
	}
	return names
}

// Validate reports whether a schema, such as one from a damaged model file, is
// unusable. A model's loader should also compare the lengths of
// [Schema.Features] and Targets with its networks' sizes.
func (s *Schema) Validate() error {
	if err := s.check(); err != nil {
		return fmt.Errorf("the description of the table's columns is damaged: %w", err)
	}
	return nil
}

func (s *Schema) check() error {
	if s == nil || len(s.Fields) == 0 || len(s.Fields) > MaxColumns {
		return fmt.Errorf("it must have 1 to %d columns", MaxColumns)
	}
	if !slices.Contains([]string{"", ".", ","}, s.Decimal) {
		return fmt.Errorf("%s is not a decimal mark", quote(s.Decimal))
	}
	var targets []int
	names, features := map[string]bool{}, 0
	for k, f := range s.Fields {
		if f.Name == "" || names[f.Name] {
			return fmt.Errorf("column %d has an empty or repeated name", k+1)
		}
		names[f.Name] = true
		if err := f.check(); err != nil {
			return fmt.Errorf("%s: %w", label(f.Name), err)
		}
		if f.Kind == Target {
			targets = append(targets, k)
		}
		features += len(f.features())
	}
	if len(targets) == 0 || !slices.Equal(targets, slices.Sorted(slices.Values(s.Targets))) {
		return errors.New("its list of targets does not match its columns")
	}
	if features == 0 || features > MaxFeatures {
		return fmt.Errorf("it must have 1 to %d inputs", MaxFeatures)
	}
	return nil
}

func (f Field) check() error {
	switch f.Kind {
	case Target, Dropped:
	case Number, Date:
		// Written so that NaN fails.
		if inOrder := -maxMagnitude <= f.Min && f.Min <= f.Median && f.Median <= f.Max && f.Max <= maxMagnitude; !inOrder {
			return errors.New("its median and range do not agree")
		}
		if !slices.Contains([]string{"", dayFirst, monthFirst}, f.Order) {
			return fmt.Errorf("%s is not an order of day and month", quote(f.Order))
		}
	case Category:
		seen, total := map[string]bool{}, 0.0
		for _, level := range f.Levels {
			if len(level.Values) == 0 || level.Share <= 0 {
				return errors.New("it has an empty category")
			}
			for _, value := range level.Values {
				if seen[value] {
					return fmt.Errorf("it has the category %s twice", quote(value))
				}
				seen[value] = true
			}
			total += level.Share
		}
		if math.IsNaN(total) || math.Abs(total-1) > 1e-6 {
			return errors.New("its categories' shares do not add up to 1")
		}
	default:
		return fmt.Errorf("%s is not a kind of column", quote(string(f.Kind)))
	}
	return nil
}
