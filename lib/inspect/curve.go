package inspect

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/varpath/varpath/internal/misuse"
	"github.com/varpath/varpath/internal/sampler"
	"github.com/varpath/varpath/internal/verdict"
	"github.com/varpath/varpath/lib/dataset"
)

// Curve is one solver's restarts, for one of the Dim coordinates of the response.
//
// Each held-out y is noised to t_k, and the solver finishes from there. A perfect score and solver give back the law
// of y from every time. So what changes from t_{k−1} to t_k is the error of step k.
type Curve struct {
	Solver          string
	Coordinate, Dim int
	// Time holds the times of the restarts, from the least noisy, and Step the number of steps that are left at each.
	Time []float64
	Step []int
	Rows []Row
	// Sampled says that the restarts were sampled, and not integrated. Standard errors cover that noise.
	Sampled bool
	// Scale is what standardized the coordinate.
	Scale dataset.Scale
}

// Row is the restarts of one held-out row.
type Row struct {
	Prediction
	// Shift[k] is the mean of Y_0 − Mean after a restart at t_k, and Spread[k] that of its square.
	Shift, Spread []float64
	// Samples are the model's at the row. The verdict on all rows gave it its Unit, and found the truth to exceed Mean by Bias.
	Samples []float64
	Unit    int
	Bias    float64
}

// Prediction is a model's mean and variance at an input, beside the response that was observed there.
type Prediction struct {
	X            []float64
	Y, Mean, Var float64
}

// Variance returns R_k − R_0, where R_k is the mean of Spread[k]. Its steps are each step's part of the variance's error.
//
// R_0 is the squared residual, so the curve ends at that error less the mean's squared error. Read it with [Curve.MeanError].
func (c Curve) Variance() []Estimate {
	return c.along(func(r Row, k int) float64 { return r.Spread[k] - r.Spread[0] })
}

// Steps returns R_k − R_{k−1}, with standard errors of their own. Entry 0 is zero.
func (c Curve) Steps() []Estimate {
	return c.along(func(r Row, k int) float64 { return r.Spread[k] - r.Spread[max(k-1, 0)] })
}

// Mean is Variance for the mean: it ends at the average of the predicted mean less the true one.
func (c Curve) Mean() []Estimate {
	return c.along(func(r Row, k int) float64 { return r.Shift[k] - r.Shift[0] })
}

// MeanError is Mean with each row weighted by its Bias, so that errors of opposite signs add up.
// It ends near the root mean square of that error, and is zero if the verdict found none.
func (c Curve) MeanError() []Estimate {
	squares := 0.0
	for _, row := range c.Rows {
		squares += row.Bias * row.Bias / float64(len(c.Rows))
	}
	size := max(math.Sqrt(squares), 1e-300)
	return c.along(func(r Row, k int) float64 { return (r.Shift[0] - r.Shift[k]) * r.Bias / size })
}

// Groups cuts the rows into n equal groups, from the least of some value to the greatest, such as an input or Var.
// The value must not depend on Y.
func (c Curve) Groups(n int, value func(Prediction) float64) []Curve {
	misuse.If(value == nil || n < 1 || 2*n > len(c.Rows), "%d groups need a value and two rows each, and there are %d rows", n, len(c.Rows))
	byValue := func(a, b Row) int { return cmp.Compare(value(a.Prediction), value(b.Prediction)) }
	rows := slices.SortedStableFunc(slices.Values(c.Rows), byValue)
	groups := slices.Repeat([]Curve{c}, n)
	for g := range groups {
		groups[g].Rows = rows[g*len(rows)/n : (g+1)*len(rows)/n]
	}
	return groups
}

// Verdict is [Check] on the curve's rows and coordinate.
func (c Curve) Verdict() (Verdict, error) {
	if c.Coordinate < 0 || c.Coordinate >= c.Dim {
		return Verdict{}, fmt.Errorf("the curve is of coordinate %d of %d: get one from Restart", c.Coordinate, c.Dim)
	}
	data := Samples{Scale: c.Scale}
	for _, row := range c.Rows {
		data.X = append(data.X, row.X)
		data.Y = append(data.Y, []float64{row.Y})
		data.Samples = append(data.Samples, sampler.Coordinate(row.Samples, c.Coordinate, c.Dim))
		data.Groups = append(data.Groups, strconv.Itoa(row.Unit))
	}
	return Check(context.Background(), data)
}

// along averages a value over the rows, at each time.
func (c Curve) along(value func(r Row, k int) float64) []Estimate {
	broken := func(r Row) bool { return len(r.Shift) != len(c.Time) || len(r.Spread) != len(c.Time) || r.Unit < 0 }
	misuse.If(len(c.Rows) < 2 || slices.ContainsFunc(c.Rows, broken),
		"the curve needs two rows, with a value for each time: get one from Restart")
	estimates, values, units := make([]Estimate, len(c.Time)), make([]float64, len(c.Rows)), make([]int, len(c.Rows))
	for k := range estimates {
		for i, row := range c.Rows {
			values[i], units[i] = value(row, k), row.Unit
		}
		estimates[k] = verdict.Average(values, units)
	}
	return estimates
}
