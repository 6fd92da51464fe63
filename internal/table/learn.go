package table

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"
)

const (
	maxLevels   = 100 // categories with an indicator of their own, in one column
	minRows     = 3   // a category on fewer rows is rare
	smallTable  = 50  // in a table of fewer rows no category is rare
	manyValues  = 20  // more different values than this can be identifiers
	fewGaps     = 15  // so many missing values show what a missing value costs
	inputAdvice = "correct it, add it to the missing option, or add the column to the categorical or ignore option"
)

// Learn decides how to encode each column of a training table, and encodes it.
// Targets are numeric columns, given by name in any letter case or by number
// from 1. Rows that lack a target are left out, and so are constant columns
// and text that never repeats. It is an error if no input is left; a constant
// target or too few rows to fit are for the caller to judge.
func Learn(t *Table, targets []string, others ...Role) (*Schema, *Data, error) {
	if t == nil || t.Len() == 0 {
		return nil, nil, errNoRows
	}
	s := &Schema{Named: t.named, Delimiter: t.delimiter, Missing: slices.Clone(t.options.Missing)}
	roles, err := s.assignRoles(t, targets, others)
	if err != nil {
		return nil, nil, err
	}
	v := newValues(t, &Schema{})
	units := make([]string, len(t.names))
	for j, name := range t.names {
		if roles[j] != "ignore" && roles[j] != "categorical" {
			units[j] = v.usualUnit(j)
			v.removeUnit(j, units[j], false)
		}
		if (roles[j] == "" || roles[j] == "time") && dateName.MatchString(name) {
			v.spellDayCounts(j)
		}
	}
	data, err := v.labelled(s.Targets)
	if err != nil {
		return nil, nil, err
	}
	v.notef("Predicting %s from %s.", list(pick(t.names, s.Targets), label), count(v.Len(), "row"))
	inputs := make([]input, len(t.names))
	for j, name := range t.names {
		f := Field{Name: name, Kind: Target}
		if roles[j] != "target" {
			if f, inputs[j], err = v.learnField(j, roles[j]); err != nil {
				return nil, nil, err
			}
		}
		f.Unit = units[j]
		s.Fields = append(s.Fields, f)
	}
	if !slices.ContainsFunc(s.Fields, Field.isInput) {
		said := strings.Join(slices.Concat(v.notices, v.notes.Lines()), " ")
		return nil, nil, errors.New(strings.TrimSpace("no column is left to predict from. " + said))
	}
	s.Decimal = cmp.Or(t.options.Decimal, v.decimal)
	if err := s.encode(v, inputs, data); err != nil {
		return nil, nil, err
	}
	return s, data, nil
}

// A Role is a use of a column. That of a "weight" makes it no input, and so does "unhelpful",
// which held-out rows have shown it to be.
type Role struct{ Name, Column string }

func (t *Table) roles(targets []string) (roles []Role) {
	for k, columns := range [][]string{targets, t.options.Ignore, t.options.Categorical} {
		for _, column := range columns {
			roles = append(roles, Role{[]string{"target", "ignore", "categorical"}[k], column})
		}
	}
	return roles
}

// assignRoles sets the targets, and returns what the user asked of each column.
func (s *Schema) assignRoles(t *Table, targets []string, others []Role) (map[int]string, error) {
	if len(targets) == 0 {
		return nil, errors.New("no target column was given")
	}
	roles := map[int]string{}
	for _, role := range append(t.roles(targets), slices.DeleteFunc(others, func(r Role) bool { return r.Column == "" })...) {
		j, err := t.find(role.Column)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", role.Name, err)
		} else if earlier, ok := roles[j]; ok {
			return nil, fmt.Errorf("%s is given twice, for %s and for %s", label(t.names[j]), earlier, role.Name)
		}
		if roles[j] = role.Name; role.Name == "target" {
			s.Targets = append(s.Targets, j)
		}
	}
	return roles, nil
}

func (v *values) drop(j int, reason string) Field {
	v.notes.Add("Dropped %s: "+reason+".", v.names[j], "Dropped %s: %s.", label(v.names[j]), reason)
	return Field{Name: v.names[j], Kind: Dropped}
}

func (v *values) learnField(j int, role string) (f Field, in input, err error) {
	switch role {
	case "ignore":
		return v.drop(j, "named in the ignore option"), in, nil
	case "unhelpful":
		return v.drop(j, "like an identifier or free text, and of no help on held-out rows"), in, nil
	case "weight":
		return Field{Name: v.names[j], Kind: Dropped}, in, nil
	}
	f = Field{Name: v.names[j], Kind: v.kindOf(j)}
	if f.Kind == Dropped {
		return v.drop(j, "no values"), in, nil
	}
	if role == "categorical" {
		f.Kind = Category
	}
	if in, err = v.input(j, &f, inputAdvice); err != nil {
		return f, in, err
	}
	in.identifies = role == "" && v.identifies(f, in)
	if f.Kind == Category {
		return v.learnLevels(j, in.keys), in, nil
	}
	return v.learnRange(j, f, in.numbers), in, nil
}

// kindOf goes by the majority, so that a stray word among numbers is an error
// and does not turn them into categories.
func (v *values) kindOf(j int) Kind {
	numbers, dates, words := 0, 0, 0
	differentNumbers, differentWords := map[string]bool{}, map[string]bool{}
	for _, cell := range v.columns[j] {
		switch {
		case differentWords[cell]:
			words++
		case v.isMissing(cell):
		case isNumber(cell):
			numbers++
			if len(differentNumbers) <= manyValues {
				differentNumbers[cell] = true
			}
		case isDate(cell):
			dates++
		default:
			words++
			differentWords[cell] = true
		}
	}
	switch {
	case numbers+dates+words == 0:
		return Dropped
	case dates > numbers && dates >= words:
		return Date
	case numbers >= dates+words:
		return Number
	case len(differentNumbers) > manyValues/2 && len(differentWords) <= 3:
		return Number // measurements, most of them below a detection limit or the like
	}
	return Category
}

var (
	identifierName = regexp.MustCompile(`(?i:(^|[^\pL])(id|uuid)$|^(index|idx|row|no\.?|nr\.?|#|obs|row.?names?)$|` +
		`^(sample|row|serial|record|case|order|customer|patient|subject).?(number|no\.?|nr\.?|id)$)|\p{Ll}I[dD]$`)
	// axisName is the name of something that may well run 1, 2, 3, … and still be an input.
	axisName = regexp.MustCompile(`(?i)^(x\d*|t|n|k)$|time|day|week|month|year|hour|minute|second|age|step|epoch|period|dose|size`)
)

// identifies says that a column looks as if it only told rows apart.
func (v *values) identifies(f Field, in input) bool {
	switch f.Kind {
	case Number:
		different, counts := map[float64]bool{}, in.numbers[0] == 0 || in.numbers[0] == 1
		for i, number := range in.numbers {
			if math.IsNaN(number) {
				continue
			}
			if number != math.Trunc(number) {
				return false
			}
			different[number] = true
			counts = counts && number == in.numbers[0]+float64(v.rows[i]-v.rows[0])
		}
		named := identifierName.MatchString(f.Name) && (len(different) == v.Len() || len(different) > max(manyValues, v.Len()/4))
		return named || counts && len(different) > manyValues && len(v.names) > 2 && !axisName.MatchString(f.Name)
	case Category:
		different, filled, words := map[string]bool{}, 0, 0
		for _, key := range in.keys {
			if key == "" {
				continue
			}
			if filled++; !different[key] {
				different[key] = true
				words += len(strings.Fields(key))
			}
		}
		n := len(different)
		wordy := n > 5 && words >= 5*n || words >= 4*n && 2*filled < v.Len()
		return wordy || n > manyValues && 2*n > filled
	}
	return false
}

func (v *values) learnRange(j int, f Field, numbers []float64) Field {
	present := slices.DeleteFunc(slices.Clone(numbers), math.IsNaN)
	slices.Sort(present)
	n := len(present)
	f.Min, f.Max, f.Median = present[0], present[n-1], (present[(n-1)/2]+present[n/2])/2
	f.HasGaps = n < len(numbers)
	f.FewGaps = f.HasGaps && len(numbers)-n < fewGaps
	if f.Min == f.Max && !f.HasGaps {
		return v.drop(j, "constant")
	}
	if f.Kind == Date {
		// Over less than one turn a cycle adds nothing to the trend.
		f.Yearly = f.Max-f.Min >= 300
		f.Daily = f.Max-f.Min >= 1 && slices.ContainsFunc(present, func(days float64) bool {
			return math.Abs(math.Remainder(days-f.Min, 1)) > 0.5/secondsPerDay
		})
		encoding := "a trend in days"
		for _, c := range f.cycles() {
			encoding += " and the " + c.name
		}
		order := map[string]string{dayFirst: ", day first,", monthFirst: ", month first,"}[f.Order]
		v.notes.Add("Read %s as dates.", f.Name, "Read %s as dates%s from %s to %s, encoded as %s.",
			label(f.Name), order, formatDate(f.Min), formatDate(f.Max), encoding)
	}
	return f
}

// learnLevels lists the categories in the order they appear, then the pool of rare ones.
func (v *values) learnLevels(j int, keys []string) Field {
	f := Field{Name: v.names[j], Kind: Category}
	var order, merged []string
	rows, spelling, noted := map[string]int{}, map[string]string{}, map[string]bool{}
	for i, key := range keys {
		cell := v.columns[j][i]
		if rows[key]++; rows[key] == 1 {
			order, spelling[key] = append(order, key), cell
		} else if key != "" && cell != spelling[key] && !noted[cell] {
			merged, noted[cell] = append(merged, quote(cell)+" as "+quote(spelling[key])), true
		}
	}
	if len(merged) > 0 {
		v.notes.Add("In %s, read several spellings of a category as one.", f.Name,
			"In %s, read %s.", label(f.Name), list(merged, strings.Clone))
	}
	if len(order) == 1 {
		return v.drop(j, "constant")
	}
	if len(order) == len(keys) {
		return v.drop(j, "text that is different on every row")
	}
	commonestFirst := slices.Clone(order)
	slices.SortStableFunc(commonestFirst, func(a, b string) int { return rows[b] - rows[a] })
	// Indicators that would serve few of the rows are not worth their cost.
	levels, served := min(len(order), maxLevels), 0
	for _, key := range commonestFirst[:levels] {
		served += rows[key]
	}
	if 4*served < len(keys) {
		levels = 0
	}
	rare := map[string]bool{}
	for rank, key := range commonestFirst {
		if rank >= levels || rows[key] < minRows && len(keys) >= smallTable {
			rare[key] = true
		}
	}
	var pool Level
	for _, key := range order {
		share := float64(rows[key]) / float64(len(keys))
		if rare[key] && len(rare) > 1 {
			pool.Values, pool.Share = append(pool.Values, key), pool.Share+share
		} else {
			f.Levels = append(f.Levels, Level{Values: []string{key}, Share: share})
		}
	}
	show := func(key string) string {
		if key == "" {
			return "missing (" + count(rows[key], "row") + ")"
		}
		return quote(spelling[key])
	}
	if len(f.Levels) > 0 {
		v.notes.Add("Encoded %s as categories.", f.Name,
			"Encoded %s as categories, with an indicator for each of %s.", label(f.Name),
			list(f.Levels, func(l Level) string { return show(l.Values[0]) }))
	}
	if pool.Values != nil {
		f.Levels = append(f.Levels, pool)
		v.notes.Add("In %s, gave the rare categories one indicator.", f.Name,
			"In %s, gave %d rare categories one indicator: %s.", label(f.Name), len(pool.Values), list(pool.Values, show))
	}
	return f
}
