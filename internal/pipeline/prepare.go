package pipeline

import (
	"context"
	"fmt"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/varpath/varpath/internal/seed"
	"github.com/varpath/varpath/internal/table"
	"github.com/varpath/varpath/lib/dataset"
	"github.com/varpath/varpath/lib/progress"
)

// minGroups is one for each fold.
const minGroups = 5

// training is the rows that are fitted, and how they hang together.
type training struct {
	rows Rows
	// y holds a column for each target, and scaled the same over the target's size, if it has one.
	y, scaled [][]float64
	// group, if it is set, numbers the rows that are held out together. twinsTogether says that they are those with equal inputs.
	group         []int
	twinsTogether bool
}

func (t training) selected(rows []int) training {
	some := training{rows: t.rows.Select(rows), twinsTogether: t.twinsTogether}
	for k := range t.y {
		some.y = append(some.y, pick(t.y[k], rows))
		some.scaled = append(some.scaled, pick(t.scaled[k], rows))
	}
	if t.group != nil {
		some.group, _ = number(pick(t.group, rows))
	}
	return some
}

// prepare encodes a table, and decides which of its rows are fitted, how often, and which are held out together.
func prepare(ctx context.Context, t *table.Table, s Settings) (Model, training, error) {
	m, encoded, data, err := learnTable(ctx, t, s)
	if err != nil {
		return m, data, err
	}
	names := m.Schema.TargetNames()
	hintAtPlaceholders(ctx, encoded, names)
	m.Donors = newDonors(data.rows, s.Seed)
	m.Targets = make([]Marginal, len(names))
	for k, name := range names {
		if s.Bounds == nil {
			if m.Targets[k].Size, data.scaled[k], err = m.fitSize(ctx, data, data.y[k], s); err != nil {
				return m, data, err
			}
		} else if i := slices.IndexFunc(data.y[k], func(y float64) bool { return y < s.Bounds[0] || y > s.Bounds[1] }); i >= 0 {
			return m, data, fmt.Errorf("line %d: the target %q is %g, outside the bounds %g",
				encoded.Lines[i], name, data.y[k][i], s.Bounds)
		}
	}
	kept := upTo(len(encoded.X))
	if !s.KeepWild {
		kept = withoutSlips(ctx, data, names, encoded.Lines)
	}
	data = data.selected(kept)
	if s.Weight != "" {
		if data, err = weigh(ctx, data, t, pick(encoded.Rows, kept), s); err != nil {
			return m, data, err
		}
	}
	return m, data, checkTargets(names, data.y)
}

// Sets encodes a training table as Fit would, and other tables in the same way.
func Sets(ctx context.Context, targets []string, train *table.Table, others ...*table.Table) ([]dataset.Set, error) {
	m, encoded, _, err := learnTable(ctx, train, Settings{Targets: targets})
	if err != nil {
		return nil, err
	}
	sets := []dataset.Set{{X: encoded.X, Y: encoded.Y}}
	for _, other := range others {
		if encoded, err = m.Schema.Labelled(other); err != nil {
			return nil, err
		}
		notify(ctx, encoded.Notices)
		sets = append(sets, dataset.Set{X: encoded.X, Y: encoded.Y})
	}
	return sets, nil
}

// learnTable keeps a column that looks like an identifier only if it helps to predict held-out rows.
func learnTable(ctx context.Context, t *table.Table, s Settings) (m Model, encoded *table.Data, data training, err error) {
	roles := []table.Role{{Name: "weight", Column: s.Weight}}
	if m, encoded, data, err = encodeTraining(ctx, t, s, roles); err != nil {
		return m, encoded, data, err
	}
	var helpful []string
	for c, column := range encoded.Columns {
		if !column.Identifies {
			continue
		}
		helps, err := helpsSomeTarget(ctx, data, c, s)
		if err != nil {
			return m, encoded, data, err
		}
		if helps {
			helpful = append(helpful, column.Field.Name)
		} else {
			roles = append(roles, table.Role{Name: "unhelpful", Column: column.Field.Name})
		}
	}
	if len(roles) > 1 {
		if m, encoded, data, err = encodeTraining(ctx, t, s, roles); err != nil {
			return m, encoded, data, err
		}
	}
	notify(ctx, encoded.Notices)
	for _, column := range encoded.Columns {
		column.Field.Optional = slices.Contains(helpful, column.Field.Name)
	}
	if helpful != nil {
		progress.Notify(ctx, fmt.Sprintf("Kept %q: although like an identifier, each helps to predict held-out rows.", helpful))
	}
	if data.group != nil {
		repeats := len(data.group) - slices.Max(data.group) - 1
		progress.Notify(ctx, fmt.Sprintf("Rows that repeat an earlier row (%d) are held out together with it.", repeats))
	}
	return m, encoded, data, nil
}

func encodeTraining(
	ctx context.Context, t *table.Table, s Settings, roles []table.Role,
) (m Model, encoded *table.Data, data training, err error) {
	if m.Schema, encoded, err = table.Learn(t, s.Targets, slices.Clone(roles)...); err != nil {
		return m, encoded, data, err
	}
	for k := range s.Targets {
		data.y = append(data.y, dataset.Column(encoded.Y, k))
	}
	if err := checkTargets(m.Schema.TargetNames(), data.y); err != nil {
		return m, encoded, data, err
	}
	m.learnInputs(encoded.X)
	data.rows = m.standardize(encoded)
	data.scaled = slices.Clone(data.y)
	return m, encoded, data, data.groupTwins(ctx, encoded, s)
}

func checkTargets(names []string, y [][]float64) error {
	if len(y[0]) < MinRows {
		return fmt.Errorf("only %d rows have a target, and a fit needs at least %d", len(y[0]), MinRows)
	}
	for t, name := range names {
		if slices.Min(y[t]) == slices.Max(y[t]) {
			return fmt.Errorf("the target %q is %g on every row, so there is nothing to learn", name, y[t][0])
		}
	}
	return nil
}

// weigh gives each row a number of copies in proportion to its weight. The copies are held out together.
// Whole weights are met exactly while they average at most three, and others are rounded up or down at random.
func weigh(ctx context.Context, data training, cells *table.Table, rows []int, s Settings) (training, error) {
	fitted, err := cells.Select(rows)
	if err != nil {
		return data, err
	}
	columns, err := fitted.Numbers(s.Weight)
	if err != nil {
		return data, fmt.Errorf("the weights: %w", err)
	}
	weights := columns[0]
	positive := slices.DeleteFunc(slices.Clone(weights), func(w float64) bool { return w <= 0 })
	if slices.Min(weights) < 0 || len(positive) < MinRows {
		return data, fmt.Errorf("the weights in %q must not be negative, and at least %d must be positive", s.Weight, MinRows)
	}
	n := float64(len(positive))
	unit := max(slices.Min(positive), floats.Sum(positive)/max(n, min(3*n, 100_000)))
	var copied []int
	carry := seed.New(s.Seed, seed.Data, -1, 0).Float64()
	for i, w := range weights {
		for carry += w / unit; carry >= 1; carry-- {
			copied = append(copied, i)
		}
	}
	if data.group == nil {
		data.group = upTo(len(rows))
	}
	data = data.selected(copied)
	if groups := slices.Max(data.group) + 1; groups < minGroups {
		return data, fmt.Errorf("the weights in %q rest on only %d different rows, and a fit needs %d", s.Weight, groups, minGroups)
	}
	progress.Notify(ctx, fmt.Sprintf("Weighted the rows by %q, as %d copies of them.", s.Weight, len(copied)))
	return data, nil
}
