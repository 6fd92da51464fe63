package table

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
)

// Data is a table as numbers, all of them finite.
type Data struct {
	X     [][]float64 // X[i] has one value for each of [Schema.Features]
	Y     [][]float64 // Y[i] has one value for each target; nil from [Schema.Inputs]
	Rows  []int       // the Table's row, from 0, that each row comes from
	Lines []int       // and its line in the source

	// Columns describes each input column, in the order of the features.
	Columns []Encoded

	// Notices are plain sentences on what was skipped, filled in or recoded,
	// the reader's first. Those about inputs unlike the training data start
	// with "Warning: ".
	Notices []string
}

// Encoded is one input column of [Data].
type Encoded struct {
	Field *Field
	// Its features are X[i][First:End].
	First, End int
	// Unknown marks the rows whose features only stand in for a value: a category that training did not see,
	// or a missing number where training had none or few.
	Unknown []bool
	// Identifies says that the training column looks like an identifier or free text.
	Identifies bool
	values     input
}

// Number returns a numeric column's value, which is NaN if it is missing.
func (e Encoded) Number(row int) float64 { return e.values.numbers[row] }

// Key is the same for the rows that have one value. It is "" for a missing value.
func (e Encoded) Key(row int) string {
	if e.Field.Kind == Category {
		return e.values.keys[row]
	}
	if math.IsNaN(e.values.numbers[row]) {
		return ""
	}
	return strconv.FormatFloat(e.values.numbers[row], 'g', -1, 64)
}

// Inputs encodes every row of a table, in order, for prediction. Columns are
// matched by name, or by position if either table has no header. Targets and
// other columns that the model does not use may be present or absent.
func (s *Schema) Inputs(t *Table) (*Data, error) { return s.apply(t, false) }

// Labelled is [Schema.Inputs] for evaluation: it also returns the targets, and
// leaves out the rows that lack one.
func (s *Schema) Labelled(t *Table) (*Data, error) { return s.apply(t, true) }

func (s *Schema) apply(t *Table, withTargets bool) (*Data, error) {
	if err := s.Validate(); err != nil {
		return nil, err
	}
	if t == nil || t.Len() == 0 {
		return nil, errNoRows
	}
	v := newValues(t, s)
	columnOf, err := s.match(v, withTargets)
	if err != nil {
		return nil, err
	}
	for k, f := range s.Fields {
		if columnOf[k] < 0 {
			continue
		}
		if f.Kind == Date {
			v.spellDayCounts(columnOf[k])
		} else if f.isInput() || f.Kind == Target && withTargets {
			v.removeUnit(columnOf[k], f.Unit, f.Kind != Category)
		}
	}
	var targets []int
	if withTargets {
		targets = pick(columnOf, s.Targets)
	}
	data, err := v.labelled(targets)
	if err != nil {
		return nil, err
	}
	inputs := make([]input, len(s.Fields))
	for k, f := range s.Fields {
		if f.isInput() && columnOf[k] < 0 {
			inputs[k] = v.absent(f)
		} else if f.isInput() {
			if inputs[k], err = v.input(columnOf[k], &f, "correct it, or add it to the missing option"); err != nil {
				return nil, err
			}
		}
	}
	if err := s.encode(v, inputs, data); err != nil {
		return nil, err
	}
	return data, nil
}

// absent stands for an optional column that the table lacks.
func (v *values) absent(f Field) input {
	const sentence = "Warning: the table lacks %s, so every row counts as having a new value there."
	v.notes.Add(sentence, f.Name, sentence, label(f.Name))
	const noCategory = "\n" // No key can be this, since keys are trimmed.
	return input{numbers: slices.Repeat([]float64{math.NaN()}, v.Len()), keys: slices.Repeat([]string{noCategory}, v.Len()), absent: true}
}

// labelled reads the target columns, and narrows the table to the rows that have them all.
func (v *values) labelled(targets []int) (*Data, error) {
	columns := make([][]float64, len(targets))
	for k, j := range targets {
		var err error
		if columns[k], err = v.numbers(j, "a target must be numeric, so correct it or add it to the missing option"); err != nil {
			return nil, err
		}
	}
	data := &Data{}
	var dropped []int
	for i, line := range v.lines {
		y, complete := make([]float64, len(targets)), true
		for k := range y {
			y[k] = columns[k][i]
			complete = complete && !math.IsNaN(y[k])
		}
		if !complete {
			dropped = append(dropped, line)
			continue
		}
		data.Rows, data.Lines = append(data.Rows, i), append(data.Lines, line)
		if len(targets) > 0 {
			data.Y = append(data.Y, y)
		}
	}
	if len(data.Rows) == 0 {
		return nil, errors.New("no row has a value for every target: " + list(pick(v.names, targets), label))
	}
	if len(dropped) > 0 {
		v.notef("Dropped %s with a missing target: %s.", count(len(dropped), "row"), lineList(dropped))
	}
	v.keepRows(data.Rows)
	return data, nil
}

// An input is a parsed column: numbers or days, or else categories.
type input struct {
	numbers            []float64
	keys               []string
	identifies, absent bool
}

// input parses column j as f's kind, and records in f the order of its dates.
func (v *values) input(j int, f *Field, advice string) (in input, err error) {
	switch f.Kind {
	case Number:
		in.numbers, err = v.numbers(j, advice)
	case Date:
		in.numbers, f.Order, err = v.dates(j, f.Order, advice)
	default:
		in.keys = v.categories(j)
	}
	return in, err
}

// encode lays the inputs, one for each field, side by side.
func (s *Schema) encode(v *values, inputs []input, data *Data) error {
	width := len(s.Features())
	if width > MaxFeatures {
		return fmt.Errorf("%w; add some categorical columns to the ignore option", tooLarge(MaxFeatures, "encoded columns"))
	}
	if width*v.Len() > MaxEncodedCells {
		return tooLarge(MaxEncodedCells, "encoded values (rows times encoded columns)")
	}
	x, storage := make([][]float64, v.Len()), make([]float64, width*v.Len())
	for i := range x {
		x[i] = storage[i*width : i*width : (i+1)*width]
	}
	for k, f := range s.Fields {
		if !f.isInput() {
			continue
		}
		column := Encoded{Field: &s.Fields[k], First: len(x[0]), Identifies: inputs[k].identifies, values: inputs[k]}
		if f.Kind == Category {
			column.Unknown = v.appendIndicators(x, f, inputs[k])
		} else {
			column.Unknown = v.appendNumbers(x, f, inputs[k])
		}
		column.End = len(x[0])
		data.Columns = append(data.Columns, column)
	}
	data.X = x
	data.Notices = slices.Concat(v.notices, v.notes.Lines())
	return nil
}

func (v *values) appendNumbers(x [][]float64, f Field, in input) (unknown []bool) {
	unknown = make([]bool, len(x))
	var gaps, outside []int
	cycles := f.cycles()
	for i, value := range in.numbers {
		missing := 0.0
		if math.IsNaN(value) {
			value, missing = f.Median, 1
			gaps = append(gaps, v.lines[i])
			unknown[i] = !f.HasGaps || f.FewGaps
		} else if value < f.Min || value > f.Max {
			outside = append(outside, v.lines[i])
		}
		x[i] = append(x[i], value)
		for _, c := range cycles {
			sin, cos := math.Sincos(2 * math.Pi * math.Mod(value, c.days) / c.days)
			x[i] = append(x[i], sin, cos)
		}
		if f.HasGaps {
			x[i] = append(x[i], missing)
		}
	}
	if in.absent {
		return unknown
	}
	show := func(value float64) string { return strconv.FormatFloat(value, 'g', 10, 64) }
	if f.Kind == Date {
		show = formatDate
	}
	if len(gaps) > 0 && f.HasGaps {
		v.notes.Add("In %s, filled missing values with the training median, and set an indicator.", f.Name,
			"In %s, filled %s with the training median, %s, and set an indicator: %s.",
			label(f.Name), count(len(gaps), "missing value"), show(f.Median), lineList(gaps))
	} else if len(gaps) > 0 {
		v.notes.Add("Warning: %s had no missing values in training, but have some here.", f.Name,
			"Warning: %s had no missing values in training, but has %d here: %s.", label(f.Name), len(gaps), lineList(gaps))
	}
	if len(outside) > 0 {
		v.notes.Add("Warning: %s have values outside the training range.", f.Name,
			"Warning: %s has %s outside the training range, %s to %s: %s.",
			label(f.Name), count(len(outside), "value"), show(f.Min), show(f.Max), lineList(outside))
	}
	return unknown
}

func (v *values) appendIndicators(x [][]float64, f Field, in input) (unknown []bool) {
	unknown = make([]bool, len(x))
	const several = -1
	exact, anyCase, shares := map[string]int{}, map[string]int{}, make([]float64, len(f.Levels))
	for k, level := range f.Levels {
		shares[k] = level.Share
		for _, key := range level.Values {
			exact[key] = k
			if _, taken := anyCase[strings.ToLower(key)]; taken {
				anyCase[strings.ToLower(key)] = several
			} else {
				anyCase[strings.ToLower(key)] = k
			}
		}
	}
	var lines []int
	var unseen []string
	listed := map[string]bool{}
	for i, key := range in.keys {
		k, ok := exact[key]
		if !ok {
			k, ok = anyCase[strings.ToLower(key)]
		}
		start := len(x[i])
		x[i] = x[i][:start+len(shares)]
		if ok && k != several {
			x[i][start+k] = 1
			continue
		}
		// All zeros would be an input that the model has never met; the average is at least among them.
		copy(x[i][start:], shares)
		unknown[i] = true
		lines = append(lines, v.lines[i])
		if !listed[key] {
			unseen, listed[key] = append(unseen, key), true
		}
	}
	if len(lines) > 0 && !in.absent {
		v.notes.Add("Warning: %s have values not seen in training.", f.Name,
			"Warning: %s has values not seen in training (%s): %s.", label(f.Name),
			list(unseen, func(key string) string {
				if key == "" {
					return "missing"
				}
				return quote(key)
			}), lineList(lines))
	}
	return unknown
}
