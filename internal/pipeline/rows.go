package pipeline

import (
	"context"
	"fmt"
	"slices"

	"github.com/varpath/varpath/internal/seed"
	"github.com/varpath/varpath/internal/table"
	"github.com/varpath/varpath/lib/dataset"
	"github.com/varpath/varpath/lib/progress"
)

// Rows are encoded rows as the stages take them.
type Rows struct {
	// X is standardized, and held within the training range.
	X [][]float64
	// beyond is how far past that range each input lay. It is nil for a row within it.
	beyond [][]float64
	// names are what the rows are looked up by.
	names []string
	// columns has the cells of the whole table, in which each row has the place index.
	columns []table.Encoded
	index   []int
	donors  [][]float64
}

// Select returns some of the rows.
func (r Rows) Select(rows []int) Rows {
	return Rows{pick(r.X, rows), pick(r.beyond, rows), pick(r.names, rows), r.columns, pick(r.index, rows), r.donors}
}

func (r Rows) key(c, i int) string { return r.columns[c].Key(r.index[i]) }

func (r Rows) keys(c int) []string {
	keys := make([]string, len(r.X))
	for i := range keys {
		keys[i] = r.key(c, i)
	}
	return keys
}

// fillings returns a row with each donor's values in place of its unknown ones, or the row alone if it has none.
// It leaves the columns alone that are to be skipped.
func (r Rows) fillings(i int, skip func(c int) bool) [][]float64 {
	var unknown []table.Encoded
	for c, column := range r.columns {
		if column.Unknown[r.index[i]] && !skip(c) {
			unknown = append(unknown, column)
		}
	}
	if unknown == nil || r.donors == nil {
		return [][]float64{r.X[i]}
	}
	var filled [][]float64
	for _, donor := range r.donors {
		row := slices.Clone(r.X[i])
		for _, column := range unknown {
			copy(row[column.First:column.End], donor[column.First:column.End])
		}
		filled = append(filled, row)
	}
	return filled
}

// maxInput cuts off a standardized input, so that a wild one cannot make a wild prediction.
const maxInput = 12

func (m *Model) learnInputs(x [][]float64) {
	for j, feature := range m.Schema.Features() {
		column := dataset.Column(x, j)
		w := newWarp(column)
		ends := [2]float64{w.apply(slices.Min(column)), w.apply(slices.Max(column))}
		if feature.Indicator {
			w.SD = 0.5 / w.Width // A rare category must not become a huge number.
			ends = [2]float64{-maxInput, maxInput}
		}
		m.Inputs, m.Ranges = append(m.Inputs, w), append(m.Ranges, ends)
	}
}

// Encode turns a table into rows with one of the schema's encoders, and shows what that has to say.
func (m *Model) Encode(
	ctx context.Context, t *table.Table, encoder func(*table.Schema, *table.Table) (*table.Data, error),
) (*table.Data, Rows, error) {
	data, err := encoder(m.Schema, t)
	if err != nil {
		return nil, Rows{}, err
	}
	notify(ctx, data.Notices)
	rows := m.standardize(data)
	for i := 0; i < len(data.X) && m.Repeats; i++ {
		rows.names[i] = fingerprint(data.X[i])
		if m.Donors != nil {
			rows.names[i] = twinKey(data, i)
		}
	}
	if m.Subject != "" {
		if keys, err := t.Keys(m.Subject); err == nil {
			rows.names = pick(keys, data.Rows)
		} else {
			progress.Notify(ctx, fmt.Sprintf("The table has no column %q, so every row counts as a new subject's.", m.Subject))
		}
	}
	return data, rows, nil
}

func (m *Model) standardize(data *table.Data) Rows {
	n := len(data.X)
	rows := Rows{make([][]float64, n), make([][]float64, n), make([]string, n), data.Columns, upTo(n), m.Donors}
	for i, row := range data.X {
		rows.X[i] = make([]float64, len(row))
		for j, w := range m.Inputs {
			v := w.apply(row[j])
			if m.Ranges != nil && (v < m.Ranges[j][0] || v > m.Ranges[j][1]) {
				if rows.beyond[i] == nil {
					rows.beyond[i] = make([]float64, len(row))
				}
				inside := clamp(v, m.Ranges[j][0], m.Ranges[j][1])
				rows.beyond[i][j] = clamp(v-inside, -1e50, 1e50)
				v = inside
			}
			rows.X[i][j] = clamp(v, -maxInput, maxInput)
		}
	}
	return rows
}

// newDonors gives each column even quantiles of its known values, in the order that they have in some random rows.
// So a few donors have each column's spread, and about the dependence between columns, and none is a real row.
func newDonors(rows Rows, randomSeed uint64) [][]float64 {
	const count = 32
	sample := pick(rows.X, seed.New(randomSeed, seed.Data, -3, 0).Perm(len(rows.X)))
	donors := make([][]float64, count)
	for k := range donors {
		donors[k] = slices.Clone(sample[k%len(sample)])
	}
	for _, column := range rows.columns {
		compare := func(a, b []float64) int {
			return slices.Compare(a[column.First:column.End], b[column.First:column.End])
		}
		var known [][]float64
		for i, row := range rows.X {
			if !column.Unknown[i] {
				known = append(known, row)
			}
		}
		slices.SortFunc(known, compare)
		for rank, donor := range slices.SortedStableFunc(slices.Values(donors), compare) {
			copy(donor[column.First:column.End], known[(2*rank+1)*len(known)/(2*count)][column.First:])
		}
	}
	return donors
}
