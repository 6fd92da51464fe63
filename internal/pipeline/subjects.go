package pipeline

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/varpath/varpath/internal/learner"
	"github.com/varpath/varpath/internal/table"
)

// subjects is a column whose rows with one value have more in common than the other inputs explain: a patient, a city, a batch.
// It stays an input, and a row with a known value is predicted as usual. A row with a new one is a stranger.
type subjects struct {
	// Column counts the input columns.
	Column int `json:"column"`
	// Ordered says that near values are alike, as dates are, so that the column still tells something about a stranger.
	Ordered bool `json:"ordered,omitempty"`
	// Offsets holds, for each known value, what each learner has missed of its effect.
	Offsets map[string][learners]float32 `json:"offsets"`
	// Stranger was fitted with whole values held out.
	Stranger *guesser `json:"stranger,omitempty"`
	// Widening stands in for it if many training rows were strangers themselves. It multiplies the usual guess's scale.
	Widening float64 `json:"widening,omitempty"`
}

const (
	// At most so many columns are probed, and so many accepted.
	mostProposed, mostSubjects = 6, 2
	// strangerEffort is the share of the effort that all strangers get together.
	strangerEffort = 0.2
)

// findSubjects returns the columns in which a new value costs most.
func (p probe) findSubjects(ctx context.Context) ([]subjects, error) {
	var proposed []int
	roughness, values := map[int]float64{}, map[int]int{}
	for c := range p.rows.columns {
		groups := members(p.rows.keys(c))
		if hasSubjects(groups) {
			proposed = append(proposed, c)
			roughness[c], values[c] = p.roughness(c, groups), len(groups)
		}
	}
	slices.SortStableFunc(proposed, func(a, b int) int { return cmp.Compare(roughness[b], roughness[a]) })
	proposed = proposed[:min(len(proposed), mostProposed)]
	// A subject's name has at least as many values as its age has, so it comes first and makes the age needless.
	slices.SortStableFunc(proposed, func(a, b int) int { return cmp.Compare(values[b], values[a]) })
	var found []subjects
	for _, c := range proposed {
		// A second set of strangers takes too long for the little that a handful of values can teach it.
		if len(found) == mostSubjects || len(found) > 0 && values[c] < 2*minGroups {
			break
		}
		if slices.ContainsFunc(found, func(s subjects) bool { return p.determines(s.Column, c) }) {
			continue
		}
		s, err := p.trySubjects(ctx, c)
		if err != nil {
			return nil, err
		}
		if s != nil {
			found = append(found, *s)
		}
	}
	return found, nil
}

// hasSubjects says that there are enough values to hold some out, and that a fifth of the rows repeat one.
func hasSubjects(groups [][]int) bool {
	rows := 0
	for _, group := range groups {
		rows += len(group)
	}
	return len(groups) >= minGroups && 5*(rows-len(groups)) >= rows
}

// roughness ranks the columns to probe. It is high if rows with one value are more alike than rows with neighbouring values.
func (p probe) roughness(c int, groups [][]int) float64 {
	first := p.rows.columns[c].First
	slices.SortStableFunc(groups, func(a, b []int) int { return cmp.Compare(p.rows.X[a[0]][first], p.rows.X[b[0]][first]) })
	left := func(i int) float64 { return p.y[i] - p.line.Predict(p.rows.X[i]) }
	var within, between []float64
	for g, group := range groups[1:] {
		before := groups[g]
		for n := 1; n < min(len(group), probeRows); n++ {
			within = append(within, left(group[n])-left(group[n-1]))
			between = append(between, left(group[n])-left(before[n%len(before)]))
		}
	}
	return floats.Norm(between, 1) / (floats.Norm(within, 1) + minScale)
}

// determines says that most rows which repeat a value of one column repeat that of another too.
func (p probe) determines(a, b int) bool {
	keys, same, repeats := p.rows.keys(b), 0, 0
	for _, group := range members(p.rows.keys(a)) {
		for _, i := range group[1:] {
			repeats++
			if keys[i] == keys[group[0]] {
				same++
			}
		}
	}
	return 4*same >= 3*repeats
}

// trySubjects compares the errors at known values of a column with those at new ones. It returns nil if they are alike.
func (p probe) trySubjects(ctx context.Context, c int) (*subjects, error) {
	keys, column := p.rows.keys(c), p.rows.columns[c]
	groups := members(keys)
	if !hasSubjects(groups) {
		return nil, nil
	}
	var rows []int
	for _, group := range groups {
		if len(rows) < probeRows {
			rows = append(rows, group[:min(len(group), max(probeRows/len(groups), 20))]...)
		}
	}
	byValue, _ := number(pick(keys, rows))
	asKnown, err := p.errorsAt(ctx, rows, nil, noColumn)
	if err != nil {
		return nil, err
	}
	// Trees cannot tell apart the values that share an indicator, but an offset can.
	shifts, _ := randomIntercepts(asKnown, members(byValue), nil)
	floats.Sub(asKnown, shifts)
	asNew, err := p.errorsAt(ctx, rows, byValue, c)
	if err != nil || !beats(asKnown, asNew) {
		return nil, err
	}
	if !isNumeric(column) {
		return &subjects{Column: c}, nil
	}
	// A number may be a plain input, whose neighbouring values say all that there is to know.
	asBetween, err := p.errorsAt(ctx, rows, byValue, noColumn)
	if err != nil || !beats(asKnown, asBetween) {
		return nil, err
	}
	ordered := beats(meanSizes(asBetween, byValue), meanSizes(asNew, byValue))
	// Between all the whole numbers there is no room for a new value, and past them the trends take over.
	if ordered && column.Field.Kind == table.Number && column.Field.Max-column.Field.Min == float64(len(groups)-1) {
		return nil, nil
	}
	return &subjects{Column: c, Ordered: ordered}, nil
}

// meanSizes returns one error for each group, since those of a group's rows are not independent.
func meanSizes(errs []float64, group []int) (sizes []float64) {
	for _, rows := range members(group) {
		sizes = append(sizes, meanSize(pick(errs, rows)))
	}
	return sizes
}

// randomIntercepts splits errors into a part between groups and a part within one. It returns each group's expected error, and for
// each row that of its group without the row's own copies. The copies may be nil.
func randomIntercepts(errs []float64, groups [][]int, copies []int) (byRow, byGroup []float64) {
	type unit struct {
		rows []int
		err  float64
	}
	if copies == nil {
		copies = upTo(len(errs))
	}
	units, own := make([][]unit, len(groups)), make([][]float64, len(groups))
	products, squares := 0.0, 0.0
	for g, group := range groups {
		for _, places := range members(pick(copies, group)) {
			rows := pick(group, places)
			mean := stat.Mean(pick(errs, rows), nil)
			units[g] = append(units[g], unit{rows, mean})
			own[g] = append(own[g], mean)
		}
		if n := float64(len(own[g])); n > 1 {
			sum, square := floats.Sum(own[g]), floats.Dot(own[g], own[g])
			products += (sum*sum - square) / (n - 1)
			squares += square
		}
	}
	// The correlation of two errors in one group is the share of the variance that lies between groups.
	correlation := clamp(products/(squares+minScale*minScale), 0, 0.999)
	expected := func(sum, n float64) float64 { return sum * correlation / (1 + max(n-1, 0)*correlation) }
	byRow, byGroup = make([]float64, len(errs)), make([]float64, len(groups))
	for g := range groups {
		sum, n := floats.Sum(own[g]), float64(len(own[g]))
		byGroup[g] = expected(sum, n)
		for _, u := range units[g] {
			for _, i := range u.rows {
				byRow[i] = expected(sum-u.err, n-1)
			}
		}
	}
	return byRow, byGroup
}

// fitOffsets also adds to each held-out prediction the offset that the subject's other rows give.
func (s *subjects) fitOffsets(rows Rows, d learner.Data, heldOut []basePrediction) {
	keys := rows.keys(s.Column)
	groups := members(keys)
	offsets := make([][learners]float32, len(groups))
	for k := range learners {
		errs := make([]float64, len(d.Y))
		for i := range errs {
			errs[i] = d.Y[i] - heldOut[i].means[k]
		}
		byRow, byGroup := randomIntercepts(errs, groups, d.Group)
		for i, shift := range byRow {
			heldOut[i].means[k] += shift
		}
		for g, shift := range byGroup {
			offsets[g][k] = float32(shift)
		}
	}
	s.Offsets = map[string][learners]float32{}
	for g, group := range groups {
		s.Offsets[keys[group[0]]] = offsets[g]
	}
}

// fitWidening looks at the rows that are alone with their value, and so were held out with all of it.
// That serves for a measurement. The usual learners never met the average category, or the far number, that a new name brings.
func (s *subjects) fitWidening(rows Rows, d learner.Data, guesses []logistic) {
	const enough = 30
	var alone []float64
	errs := make([]float64, len(d.Y))
	for i, guess := range guesses {
		errs[i] = (d.Y[i] - guess.centre) / guess.scale
	}
	for _, own := range members(rows.keys(s.Column)) {
		if len(own) == 1 || d.Group != nil && len(members(pick(d.Group, own))) == 1 {
			alone = append(alone, errs[own[0]])
		}
	}
	if column := rows.columns[s.Column]; len(alone) >= enough && isNumeric(column) && !column.Identifies {
		s.Ordered = true
		s.Widening = max(1, meanSize(alone)/meanSize(errs)) * (1 + coefficients/float64(len(alone)))
	}
}

func (g *Marginal) fitStranger(
	ctx context.Context, s *subjects, rows Rows, d learner.Data, places []atom, name string, work *workspace,
) error {
	if s.Widening > 0 {
		return nil
	}
	column := rows.columns[s.Column]
	if !s.Ordered {
		d.X = blanked(d.X, column)
	}
	d.Group, _ = number(rows.keys(s.Column))
	d.Effort *= strangerEffort / float64(len(g.Subjects))
	means, bases, err := fitMeans(ctx, d, fmt.Sprintf("%s at a new %s", name, column.Field.Name), work)
	if err != nil {
		return err
	}
	s.Stranger = &guesser{Means: means}
	s.Stranger.Blend, _, err = fitBlend(ctx, d, places, bases)
	return err
}

func isNumeric(column table.Encoded) bool { return column.Field.Kind != table.Category }

// blanked returns rows in which a column's features are zero.
func blanked(x [][]float64, column table.Encoded) [][]float64 {
	blank := make([][]float64, len(x))
	for i, row := range x {
		blank[i] = slices.Clone(row)
		clear(blank[i][column.First:column.End])
	}
	return blank
}
