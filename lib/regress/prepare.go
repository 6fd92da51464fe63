package regress

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/varpath/varpath/internal/pipeline"
	"github.com/varpath/varpath/internal/seed"
	"github.com/varpath/varpath/internal/table"
	"github.com/varpath/varpath/lib/dataset"
	"github.com/varpath/varpath/lib/progress"
)

// prepare encodes a table, and decides which of its rows are fitted, how often, and which are held out together.
func prepare(ctx context.Context, t *Table, s Settings) (m pipeline.Model, training pipeline.Training, err error) {
	if err := t.check(); err != nil {
		return m, training, err
	}
	if s.Group != "" && s.Time != "" {
		return m, training, errors.New("rows are held out either by group or by time: set only one of the two")
	}
	if s.Bounds != nil && (len(s.Bounds) != 2 || !(s.Bounds[0] < s.Bounds[1])) {
		return m, training, fmt.Errorf("the bounds %g must be two numbers, the lower first", s.Bounds)
	}
	if s.Group == "" && s.Time == "" {
		s.Group = subjectColumn(t.cells, s)
	}
	data, err := t.encode(ctx, func(cells *table.Table) (data *table.Data, err error) {
		m.Schema, data, err = table.Learn(cells, s.Targets, table.Role{Name: "group", Column: s.Group},
			table.Role{Name: "weight", Column: s.Weight}, table.Role{Name: "time", Column: s.Time})
		return data, err
	})
	if err == nil {
		err = checkTargets(m.Schema.TargetNames(), data.Y)
	}
	if err != nil {
		return m, training, err
	}
	hintAtPlaceholders(ctx, m.Schema, data)
	rows, err := tameRows(ctx, m.Schema.TargetNames(), data, s)
	if err != nil {
		return m, training, err
	}
	training = pipeline.Training{X: pick(data.X, rows), Y: pick(data.Y, rows)}
	rows = pick(data.Rows, rows)
	switch {
	case s.Time != "":
		err = byTime(ctx, t.cells, m.Schema, s.Time, &training)
	case s.Group != "":
		m.Subject, err = bySubject(ctx, t.cells, rows, s.Group, &training)
	default:
		m.Repeats = byRepeats(ctx, &training)
	}
	if err == nil && s.Weight != "" {
		err = weigh(ctx, t.cells, rows, s, &training)
	}
	if err == nil {
		err = checkTargets(m.Schema.TargetNames(), training.Y)
	}
	return m, training, err
}

func pick[T any](all []T, indices []int) (some []T) {
	for _, i := range indices {
		some = append(some, all[i])
	}
	return some
}

// tameRows returns the rows without a wild target, and checks those against the bounds.
func tameRows(ctx context.Context, names []string, data *table.Data, s Settings) (rows []int, _ error) {
	wild := make([]bool, len(data.Y))
	for t, name := range names {
		column := dataset.Column(data.Y, t)
		low, high := fences(column, min(5, max(1, len(column)/50)))
		for i, y := range column {
			if s.Bounds != nil && (y < s.Bounds[0] || y > s.Bounds[1]) {
				return nil, fmt.Errorf("line %d: the target %q is %g, outside the bounds %g", data.Lines[i], name, y, s.Bounds)
			}
			if !s.KeepWild && (y < low || y > high) {
				wild[i] = true
				progress.Notify(ctx, fmt.Sprintf(
					"Warning: left out line %d, where the target %q is %g, far from all the others (%g to %g). "+
						"Correct it, or set the keep-wild option if it is true.", data.Lines[i], name, y, low, high))
			}
		}
	}
	for i := range wild {
		if !wild[i] {
			rows = append(rows, i)
		}
	}
	return rows, nil
}

// fences returns the range of a column without its wild values: at most a few at each end, beyond a gap of three times the
// span of all the others. Values that are spread over decades must be far on a logarithmic scale too, or they are only a long tail.
func fences(column []float64, few int) (low, high float64) {
	v := slices.Sorted(slices.Values(column))
	n := len(v)
	low, high = v[0], v[n-1]
	distinct := slices.Compact(slices.Clone(v))
	if len(distinct) < 20 {
		return low, high
	}
	span := v[n-1-few] - v[few]
	decades := func(inner, outer float64) bool { // these are NaN, and so false, unless the values have one sign
		tenth, ninth := distinct[len(distinct)/10], distinct[len(distinct)*9/10]
		return math.Abs(math.Log(outer/inner)) < math.Abs(math.Log(ninth/tenth)) && math.Abs(math.Log(ninth/tenth)) > math.Ln10
	}
	for k := 1; k <= few; k++ {
		if v[k]-v[k-1] > 3*span && !decades(v[k], v[k-1]) {
			low = v[k]
		}
		if v[n-k]-v[n-1-k] > 3*span && !decades(v[n-1-k], v[n-k]) {
			high = v[n-1-k]
		}
	}
	return low, high
}

// hintAtPlaceholders points out a repeated end of a column that lies far from the rest, as −999 does.
func hintAtPlaceholders(ctx context.Context, schema *table.Schema, data *table.Data) {
	check := func(name string, column []float64) {
		distinct := slices.Compact(slices.Sorted(slices.Values(column)))
		n := len(distinct)
		if n < 8 {
			return
		}
		for _, end := range [][3]float64{{distinct[0], distinct[1], distinct[n-2]}, {distinct[n-1], distinct[n-2], distinct[1]}} {
			value, gap, span := end[0], math.Abs(end[1]-end[0]), math.Abs(end[2]-end[1])
			if count := floats.Count(func(v float64) bool { return v == value }, column); count > 1 && gap > span {
				progress.Notify(ctx, fmt.Sprintf("Warning: column %q is %g on %d rows, far from its other values. "+
					"If that stands for a missing value, set the missing option to %[2]g (--missing=%[2]g).", name, value, count))
			}
		}
	}
	for j, feature := range schema.Features() {
		if feature.Name == feature.Column {
			check(feature.Name, dataset.Column(data.X, j))
		}
	}
	for t, name := range schema.TargetNames() {
		check(name, dataset.Column(data.Y, t))
	}
}

// weigh gives each row a number of copies in proportion to its weight. The copies are held out together.
// Whole weights are met exactly while they average at most three, and others are rounded up or down at random.
func weigh(ctx context.Context, cells *table.Table, rows []int, s Settings, training *pipeline.Training) error {
	fitted, err := cells.Select(rows)
	if err != nil {
		return err
	}
	columns, err := fitted.Numbers(s.Weight)
	if err != nil {
		return fmt.Errorf("the weights: %w", err)
	}
	weights := columns[0]
	positive := slices.DeleteFunc(slices.Clone(weights), func(w float64) bool { return w <= 0 })
	if slices.Min(weights) < 0 || len(positive) < MinRows {
		return fmt.Errorf("the weights in %q must not be negative, and at least %d must be positive", s.Weight, MinRows)
	}
	n := float64(len(positive))
	unit := max(slices.Min(positive), floats.Sum(positive)/max(n, min(3*n, 100_000)))
	var copies []int
	carry := seed.New(s.Seed, seed.Data, -1, 0).Float64()
	for i, w := range weights {
		for carry += w / unit; carry >= 1; carry-- {
			copies = append(copies, i)
		}
	}
	training.X, training.Y = pick(training.X, copies), pick(training.Y, copies)
	if training.Subjects != nil {
		training.Subjects = pick(training.Subjects, copies)
	}
	if training.Group != nil {
		copies = pick(training.Group, copies)
	}
	kept := slices.Compact(slices.Sorted(slices.Values(copies)))
	if len(kept) < minGroups {
		return fmt.Errorf("the weights in %q rest on only %d rows or groups, and a fit needs %d", s.Weight, len(kept), minGroups)
	}
	training.Group = make([]int, len(copies))
	for i, group := range copies {
		training.Group[i], _ = slices.BinarySearch(kept, group)
	}
	progress.Notify(ctx, fmt.Sprintf("Weighted the rows by %q, as %d copies of them.", s.Weight, len(copies)))
	return nil
}
