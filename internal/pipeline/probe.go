package pipeline

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/varpath/varpath/internal/learner"
	"github.com/varpath/varpath/internal/seed"
	"github.com/varpath/varpath/lib/dataset"
)

// probe tests a hypothesis about a table in some milliseconds, by the held-out errors of a quick learner:
// a linear regression on the numbers, and a few trees on what that leaves.
type probe struct {
	// rows has one of each row's copies, in random order.
	rows Rows
	y    []float64
	line learner.Ridge
	seed uint64
	// minLeaf rows in a leaf steady the trees.
	minLeaf int
}

const (
	// The quick learner sees at most probeRows rows, and grows this share of a forest.
	probeRows, probeEffort = 2_000, 0.1
	// A hypothesis is accepted if it lowers the mean absolute error by a tenth, and by this many standard errors.
	leastGain, leastEvidence = 0.1, 2.5
)

func newProbe(rows Rows, d learner.Data) (probe, error) {
	own := upTo(len(d.Y))
	if d.Group != nil {
		own = nil
		for _, copies := range members(d.Group) {
			own = append(own, copies[0])
		}
	}
	own = pick(own, seed.New(d.Seed, seed.Data, -2, 0).Perm(len(own)))
	p := probe{rows: rows.Select(own), y: pick(d.Y, own), seed: d.Seed, minLeaf: 4}
	var err error
	p.line, err = p.fitLine(p.sample())
	return p, err
}

// probeOf is newProbe for a target that has no axis yet.
func probeOf(data training, y []float64, s Settings) (probe, error) {
	return newProbe(data.rows, data.forLearners(newWarp(y).applyAll(y), s))
}

func (p probe) sample() []int { return upTo(min(len(p.y), probeRows)) }

// fitLine leaves out the indicators, through which a line would learn each category's rows by heart.
func (p probe) fitLine(rows []int) (learner.Ridge, error) {
	d := learner.Data{Y: pick(p.y, rows)}
	var numbers []int
	for _, column := range p.rows.columns {
		for j := column.First; j < column.End && isNumeric(column); j++ {
			numbers = append(numbers, j)
		}
	}
	line := learner.Ridge{Slopes: make([]float64, len(p.rows.X[0])), Intercept: stat.Mean(d.Y, nil)}
	if numbers == nil {
		return line, nil
	}
	for _, i := range rows {
		d.X = append(d.X, pick(p.rows.X[i], numbers))
	}
	fitted, _, err := learner.FitRidge(d)
	if err != nil {
		return line, err
	}
	line.Intercept = fitted.Intercept
	for k, j := range numbers {
		line.Slopes[j] = fitted.Slopes[k]
	}
	return line, nil
}

// leftBy returns what a line leaves of some targets.
func leftBy(line learner.Ridge, x [][]float64, y []float64) []float64 {
	left := make([]float64, len(y))
	for i := range left {
		left[i] = y[i] - line.Predict(x[i])
	}
	return left
}

// trees grows the quick learner's trees, and returns each row's held-out error.
func (p probe) trees(ctx context.Context, x [][]float64, left []float64, group []int) (learner.Forest, []float64, error) {
	forest, votes, err := learner.FitForest(ctx, learner.Data{X: x, Y: left, Group: group, Effort: probeEffort, Seed: p.seed}, p.minLeaf)
	errs := make([]float64, len(votes))
	for i, vote := range votes {
		errs[i] = left[i] - vote.Mean
	}
	return forest, errs, err
}

// errorsAt returns the held-out errors at some rows, of which those in one group are held out together.
// The learner does not see the hidden column, unless that is noColumn.
func (p probe) errorsAt(ctx context.Context, rows, group []int, hidden int) ([]float64, error) {
	x := pick(p.rows.X, rows)
	if hidden != noColumn {
		x = blanked(x, p.rows.columns[hidden])
	}
	left := leftBy(p.line, x, pick(p.y, rows))
	if hidden != noColumn {
		// Even a useless column makes the trees more varied, and so better. So they get this one shuffled.
		column := p.rows.columns[hidden]
		for i, other := range seed.New(p.seed, seed.Data, -4, 0).Perm(len(rows)) {
			copy(x[i][column.First:column.End], p.rows.X[rows[other]][column.First:])
		}
	}
	_, errs, err := p.trees(ctx, x, left, group)
	return errs, err
}

const noColumn = -1

func meanSize(errs []float64) float64 { return floats.Norm(errs, 1) / float64(len(errs)) }

// beats says that some errors are clearly smaller than others at the same rows.
func beats(errs, others []float64) bool {
	gains := make([]float64, len(errs))
	for i := range errs {
		gains[i] = math.Abs(others[i]) - math.Abs(errs[i])
	}
	gain, sd := stat.MeanStdDev(gains, nil)
	return gain > leastGain*meanSize(others) && gain > leastEvidence*stat.StdErr(sd, float64(len(gains)))
}

// helpsSomeTarget tests a column that looks like an identifier.
func helpsSomeTarget(ctx context.Context, data training, c int, s Settings) (bool, error) {
	for _, y := range data.y {
		p, err := probeOf(data, y, s)
		if err != nil {
			return false, err
		}
		if found, err := p.trySubjects(ctx, c); err != nil || found != nil {
			return true, err
		}
		if isNumeric(p.rows.columns[c]) && p.ranksTheTarget(p.rows.columns[c].First) {
			continue
		}
		with, err := p.errorsAt(ctx, p.sample(), nil, noColumn)
		if err != nil {
			return false, err
		}
		without, err := p.errorsAt(ctx, p.sample(), nil, c)
		if err != nil || beats(with, without) {
			return true, err
		}
	}
	return false, nil
}

// ranksTheTarget finds the row numbers of a file that was sorted by its target. They predict it, but a new row has none.
func (p probe) ranksTheTarget(feature int) bool {
	y := pick(p.y, sortedBy(p.rows.X, feature))
	return isMonotone(y)
}

func isMonotone(values []float64) bool {
	backwards := slices.Clone(values)
	slices.Reverse(backwards)
	return slices.IsSorted(values) || slices.IsSorted(backwards)
}

// sortedBy returns the rows in the order of one feature. Ties keep their order.
func sortedBy(x [][]float64, feature int) []int {
	order := make([]int, len(x))
	floats.ArgsortStable(dataset.Column(x, feature), order)
	return order
}
