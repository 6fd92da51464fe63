// Package inspect finds and repairs a sampler's errors with held-out rows, and no oracle.
//
// [Restart] says at which steps the mean and the variance go wrong, [Judge] whether they can be trusted, and [Fit] mends the score.
// Held-out rows are a dataset.Set in the data's units, with the scale that the score standardizes y by. Results are standardized.
package inspect

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/varpath/varpath/internal/misuse"
	"github.com/varpath/varpath/internal/walk"
	"github.com/varpath/varpath/lib/chain"
	"github.com/varpath/varpath/lib/dataset"
)

// Limits on the held-out rows.
const (
	MinRows = 20
	MaxRows = 20_000
)

// Curve is one solver's restarts, for one coordinate of the response.
//
// Each held-out y is noised to t_k, and the solver finishes from there. A perfect score and solver give back the law
// of y from every time. So what changes from t_{k−1} to t_k is the error of step k.
type Curve struct {
	Solver     string
	Coordinate int
	Time       []float64
	Rows       []Row
	// Sampled says that the restarts were sampled, as they are for a vector or a solver with a past. Standard errors cover that noise.
	Sampled bool
}

// Row is the restarts of one held-out row.
type Row struct {
	Prediction
	// Shift[k] is the mean of Y_0 − Mean after a restart at t_k, and Spread[k] that of its square.
	Shift, Spread []float64
}

// Prediction is a model's mean and variance at an input, beside the response that was observed there.
type Prediction struct {
	X            []float64
	Y, Mean, Var float64
}

// Restart returns a curve for each solver, and within it each coordinate. The held-out inputs replace the problem's,
// and all start from its first Start. The seed matters only where restarts are sampled.
func Restart(ctx context.Context, p chain.Problem, heldOut dataset.Set, scale dataset.Scale, seed uint64) ([]Curve, error) {
	targets, err := standardized(p.Score.Dim, heldOut, scale)
	if err != nil {
		return nil, err
	}
	start := chain.Normal{Var: 1}
	if len(p.Start) > 0 {
		start = p.Start[0]
	}
	p.Inputs, p.Start = heldOut.X, slices.Repeat([]chain.Normal{start}, heldOut.Len())
	if err := p.Validate(); err != nil {
		return nil, err
	}
	if size := len(p.Solvers) * p.Score.Dim * len(p.Grid) * heldOut.Len(); size > maxValues {
		return nil, fmt.Errorf("the curves would have %d points, and the limit is %d: use fewer rows, steps or solvers", size, maxValues)
	}
	moments, sampled, err := restartAll(ctx, p, targets, seed)
	if err != nil {
		return nil, err
	}
	var curves []Curve
	for s, method := range p.Solvers {
		for j, rows := range moments[s] {
			curve := Curve{Solver: method.Name, Coordinate: j, Time: p.Grid, Sampled: sampled[s]}
			for i, m := range rows {
				last := len(p.Grid)
				row := Row{Prediction: Prediction{heldOut.X[i], targets[i][j], m.Mean[last], m.Var[last]}}
				for k := range p.Grid {
					shift := m.Mean[k] - row.Mean
					row.Shift, row.Spread = append(row.Shift, shift), append(row.Spread, m.Var[k]+shift*shift)
				}
				if dataset.CheckRow(append(m.Var, row.Spread...), 2*last+1) != nil {
					return nil, fmt.Errorf("the %s chain diverged at row %d: check the Score, or use more steps", method.Name, i)
				}
				curve.Rows = append(curve.Rows, row)
			}
			curves = append(curves, curve)
		}
	}
	return curves, nil
}

const maxValues = 1 << 25

func standardized(dim int, heldOut dataset.Set, scale dataset.Scale) (targets [][]float64, _ error) {
	if n := heldOut.Len(); n < MinRows || n > MaxRows || len(heldOut.Y) != n {
		return nil, fmt.Errorf("there are %d held-out inputs and %d responses: they must be equally many, from %d to %d",
			n, len(heldOut.Y), MinRows, MaxRows)
	}
	if err := scale.Validate(dim); err != nil {
		return nil, fmt.Errorf("the scale does not fit the score: %w", err)
	}
	for i, y := range heldOut.Y {
		if err := cmp.Or(dataset.CheckRow(y, dim), dataset.CheckRow(heldOut.X[i], len(heldOut.X[0]))); err != nil {
			return nil, fmt.Errorf("held-out row %d: %w", i+1, err)
		}
		if targets = append(targets, scale.Standardize(y)); floats.Norm(targets[i], math.Inf(1)) > walk.MaxTarget {
			return nil, fmt.Errorf("held-out row %d has y = %g, over %d standard deviations from the mean: check the row and the scale",
				i+1, y, walk.MaxTarget)
		}
	}
	return targets, nil
}

// Variance returns R_k − R_0, where R_k is the mean of Spread[k]. Its steps are each step's part of the variance's error.
//
// R_0 is the squared residual, so the curve ends at that error less the mean's squared error. Read it with [Curve.MeanError].
func (c Curve) Variance() []Estimate {
	return c.along(func(_ int, r Row, k int) float64 { return r.Spread[k] - r.Spread[0] })
}

// Steps returns R_k − R_{k−1}, with standard errors of their own. Entry 0 is zero.
func (c Curve) Steps() []Estimate {
	return c.along(func(_ int, r Row, k int) float64 { return r.Spread[k] - r.Spread[max(k-1, 0)] })
}

// Mean is Variance for the mean: it ends at the average of the predicted mean less the true one.
func (c Curve) Mean() []Estimate {
	return c.along(func(_ int, r Row, k int) float64 { return r.Shift[k] - r.Shift[0] })
}

// MeanError is Mean with each row weighted by the error that a regression on the other rows expects there, so that
// errors of opposite signs add up. It ends near the root mean square of the error that the regression can find, or is zero.
func (c Curve) MeanError() []Estimate {
	c.mustBeWhole()
	bias := expectedResiduals(c.predictions())
	size := max(floats.Norm(bias, 2)/math.Sqrt(float64(len(bias))), 1e-300)
	return c.along(func(i int, r Row, k int) float64 { return (r.Shift[0] - r.Shift[k]) * bias[i] / size })
}

// Groups cuts the rows into n equal groups, from the least of some value to the greatest, such as an input or Var.
// The value must not depend on Y.
func (c Curve) Groups(n int, value func(Prediction) float64) []Curve {
	misuse.If(value == nil || n < 1 || 2*n > len(c.Rows), "%d groups need a value and two rows each, and there are %d rows", n, len(c.Rows))
	rows := slices.SortedStableFunc(slices.Values(c.Rows),
		func(a, b Row) int { return cmp.Compare(value(a.Prediction), value(b.Prediction)) })
	groups := slices.Repeat([]Curve{c}, n)
	for g := range groups {
		groups[g].Rows = rows[g*len(rows)/n : (g+1)*len(rows)/n]
	}
	return groups
}

// Verdict is [Judge] on the curve's predictions.
func (c Curve) Verdict() (Verdict, error) { return Judge(c.predictions()) }

func (c Curve) predictions() (all []Prediction) {
	for _, row := range c.Rows {
		all = append(all, row.Prediction)
	}
	return all
}

func (c Curve) along(value func(i int, r Row, k int) float64) []Estimate {
	c.mustBeWhole()
	estimates, values := make([]Estimate, len(c.Time)), make([]float64, len(c.Rows))
	for k := range estimates {
		for i, row := range c.Rows {
			values[i] = value(i, row, k)
		}
		estimates[k] = estimate(values)
	}
	return estimates
}

func (c Curve) mustBeWhole() {
	misuse.If(len(c.Rows) < 2 || slices.ContainsFunc(c.Rows, func(r Row) bool {
		return len(r.Shift) != len(c.Time) || len(r.Spread) != len(c.Time) || len(r.X) != len(c.Rows[0].X)
	}), "the curve needs two rows, with equally long inputs and a value for each time: get one from Restart")
}
