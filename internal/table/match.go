package table

import (
	"context"
	"fmt"
	"io"
	"slices"
)

// Read is like the function [Read], for a table to predict from. It uses the
// schema to find the header and the delimiter, which a short file may not show.
func (s *Schema) Read(ctx context.Context, r io.Reader, options Options) (*Table, error) {
	if err := s.Validate(); err != nil {
		return nil, err
	}
	return read(ctx, r, options, s.expectation())
}

// ReadFile is [Schema.Read] for the file at path.
func (s *Schema) ReadFile(ctx context.Context, path string, options Options) (*Table, error) {
	if err := s.Validate(); err != nil {
		return nil, err
	}
	return readFile(ctx, path, options, s.expectation())
}

// An expectation is what training tells the reader about another file.
type expectation struct {
	names      map[string]bool // of the inputs, as lettersAndDigits
	categories map[string]bool
	widths     []int // that a file without a header may have
	decimal    string
}

func (s *Schema) expectation() *expectation {
	e := &expectation{names: map[string]bool{}, categories: map[string]bool{}, decimal: s.Decimal}
	for _, f := range s.Fields {
		if s.Named && f.isInput() {
			e.names[lettersAndDigits(f.Name)] = true
		}
		for _, level := range f.Levels {
			for _, key := range level.Values {
				e.categories[key] = true
			}
		}
	}
	for _, fields := range s.arrangements() {
		e.widths = append(e.widths, len(fields))
	}
	return e
}

// header returns the index of the record that names the most inputs, or -1 if none names half.
func (e *expectation) header(records []record) int {
	at, bestCount := -1, 0
	for i, r := range records[:min(len(records), maxTitleLines)] {
		found, words := map[string]bool{}, false
		for _, cell := range r.cells {
			if key := lettersAndDigits(cell); e.names[key] {
				found[key] = true
				words = words || !isValue(cell) && !e.categories[categoryKey(cell)]
			}
		}
		// Names that are numbers or categories could be data, unless they all come first.
		if !words && (i > 0 || len(found) < max(2, len(e.names))) {
			continue
		}
		// A comment or a title may mention the inputs, but is not as wide as the rows.
		if width := len(records[min(i+1, len(records)-1)].cells); r.comment && len(r.cells) != width ||
			len(r.cells) > width+1 && len(found) < len(e.names) {
			continue
		}
		if 2*len(found) >= len(e.names) &&
			(len(found) > bestCount || len(found) == bestCount && (records[at].comment || len(records[at].cells) != len(r.cells))) {
			at, bestCount = i, len(found)
		}
	}
	return at
}

func (e *expectation) hasCategory(r record) bool {
	return slices.ContainsFunc(r.cells, func(cell string) bool { return e.categories[categoryKey(cell)] })
}

// arrangements lists the fields that columns may stand for by position: all of
// them, all but the targets, or only those that the model uses.
func (s *Schema) arrangements() [3][]int {
	var all, untargeted, inputs []int
	for k, f := range s.Fields {
		all = append(all, k)
		if f.Kind != Target {
			untargeted = append(untargeted, k)
		}
		if f.isInput() {
			inputs = append(inputs, k)
		}
	}
	return [3][]int{all, untargeted, inputs}
}

// match returns the table's column for each field, or -1 where one that is not needed is absent.
func (s *Schema) match(v *values, withTargets bool) ([]int, error) {
	needed := func(f Field) bool { return f.isInput() && !f.Optional || withTargets && f.Kind == Target }
	match := s.matchByPosition
	if s.Named && v.named {
		match = s.matchByName
	}
	columnOf := slices.Repeat([]int{-1}, len(s.Fields))
	if err := match(v, columnOf, needed); err != nil {
		return nil, err
	}
	var absent, extra []string
	for k, f := range s.Fields {
		if needed(f) && columnOf[k] < 0 {
			absent = append(absent, f.Name)
		}
	}
	if len(absent) > 0 {
		return nil, fmt.Errorf("the table lacks %s, which the model needs: it has %s", list(absent, label), list(v.names, quote))
	}
	for j, name := range v.names {
		if !slices.Contains(columnOf, j) {
			extra = append(extra, name)
		}
	}
	if len(extra) > 0 {
		v.notef("Ignored %s, which the training table did not have.", list(extra, label))
	}
	return columnOf, nil
}

// matchByName takes exact names first, so that x and X each find their own column.
func (s *Schema) matchByName(v *values, columnOf []int, needed func(Field) bool) error {
	taken := make([]bool, len(v.names))
	for _, key := range nameKeys {
		index, rivals := v.indexBy(key), map[string]int{}
		for k, f := range s.Fields {
			if columnOf[k] < 0 {
				rivals[key(f.Name)]++
			}
		}
		for k, f := range s.Fields {
			free := slices.DeleteFunc(slices.Clone(index[key(f.Name)]), func(j int) bool { return taken[j] })
			if columnOf[k] >= 0 || len(free) == 0 {
				continue
			}
			repeatedNow := slices.Contains(v.repeated, v.names[free[0]]) &&
				!slices.ContainsFunc(s.Fields, func(g Field) bool { return g.Name == f.Name+" (2)" })
			if len(free) == 1 && rivals[key(f.Name)] == 1 && !repeatedNow {
				columnOf[k], taken[free[0]] = free[0], true
			} else if needed(f) {
				return fmt.Errorf("it is unclear which column is the model's %s: give exactly one column that name", quote(f.Name))
			}
		}
	}
	return nil
}

func (s *Schema) matchByPosition(v *values, columnOf []int, _ func(Field) bool) error {
	arrangements := s.arrangements()
	for _, fields := range arrangements {
		if len(fields) != len(v.names) {
			continue
		}
		for j, k := range fields {
			columnOf[k] = j
		}
		if s.Named || v.named {
			v.notef("Took the columns by position, as %s.",
				list(pick(s.Fields, fields), func(f Field) string { return quote(f.Name) }))
		}
		return nil
	}
	return fmt.Errorf("the table has %s, but without names to match it needs "+
		"the training table's %d in their order, or %d without the targets",
		count(len(v.names), "column"), len(arrangements[0]), len(arrangements[1]))
}
