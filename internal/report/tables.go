package report

import (
	"cmp"
	"strconv"

	"github.com/varpath/varpath/lib/chart"
	"github.com/varpath/varpath/lib/inspect"
)

var thirds = []string{"lowest third", "middle third", "highest third"}

func byVariance(p inspect.Prediction) float64 { return p.Var }

func byInput(j int) func(inspect.Prediction) float64 {
	return func(p inspect.Prediction) float64 { return p.X[j] }
}

// allCurves returns the curves of the sampler, and then of those that are compared with it.
func (r Report) allCurves() [][]inspect.Curve {
	all := [][]inspect.Curve{r.Curves}
	for _, t := range r.Tried {
		if t.Curves != nil {
			all = append(all, t.Curves)
		}
	}
	return all
}

// firstShown leaves out the entry for the responses themselves, which has no time of its own in a file of restarts.
func (r Report) firstShown() int {
	if r.hasSampler() {
		return 0
	}
	return 1
}

// restartTable has the sampler's own time as s, and the OU time as t where there is one.
func (r Report) restartTable() chart.Table {
	table := chart.Table{Header: []string{"solver", "group", "rows", "step", "s", "t", "variance", "variance_se",
		"step_part", "step_part_se", "mean", "mean_se", "mean_error", "mean_error_se", "coordinate"}}
	add := func(group string, c inspect.Curve) {
		sd := r.sd(c.Coordinate)
		columns := [][]inspect.Estimate{c.Variance(), c.Steps(), c.Mean(), c.MeanError()}
		for k := r.firstShown(); k < len(c.Time); k++ {
			row := []any{c.Solver, group, len(c.Rows), c.Step[k], c.Time[k], r.ouTime(c.Time[k])}
			for n, unit := range []float64{sd * sd, sd * sd, sd, sd} {
				row = append(row, unit*columns[n][k].Value, unit*columns[n][k].Err)
			}
			table.Rows = append(table.Rows, append(row, c.Coordinate))
		}
	}
	for _, curves := range r.allCurves() {
		for _, curve := range curves {
			add("all", curve)
			for g, third := range curve.Groups(3, byVariance) {
				add(thirds[g]+" by predicted variance", third)
			}
			if r.Samples.X == nil {
				continue
			}
			for g, third := range curve.Groups(3, byInput(0)) {
				add(thirds[g]+" by first input", third)
			}
		}
	}
	return table
}

// ouTime returns nil, an empty cell, for a time that is no level's or is pure noise.
func (r Report) ouTime(own float64) any {
	for _, level := range r.about.Levels {
		if level.Time == own && level.Alpha > 0 {
			return level.OU().T
		}
	}
	return nil
}

// repairTable has the repair at each level at which the model is called. The score of the process's own y becomes
// a·score + b·y + c, and the model's output a·output + output_b·y + output_c.
func (r Report) repairTable() (chart.Table, error) {
	table := chart.Table{Header: []string{"coordinate", "s", "t", "a", "b", "c", "model_time", "output_b", "output_c"}}
	// The three terms nearly cancel at large times, so they need all their digits.
	exact := func(x float64) string { return strconv.FormatFloat(x, 'g', 12, 64) }
	for j := range r.dim() {
		for _, level := range r.about.Asked {
			a, b, c, err := r.Repair.At(level)
			if err != nil {
				return chart.Table{}, err
			}
			own := level.OU()
			scoreB := (b[j]*own.OfOutput - (a[j]-1)*own.OfY) / own.Scale
			scoreC := c[j] * own.OfOutput / own.Scale
			table.Rows = append(table.Rows, []any{j, level.Time, own.T, exact(a[j]), exact(scoreB), exact(scoreC),
				exact(level.Time * cmp.Or(r.about.TimeScale, 1)), exact(b[j]), exact(c[j])})
		}
	}
	return table, nil
}
