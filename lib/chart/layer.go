package chart

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/varpath/varpath/internal/render"
)

// add checks that the series have equal lengths and finite values, and adds a copy of l.
func (f *Figure) add(l render.Layer, series ...[]float64) *Figure {
	err := checkFinite(l.X, l.Y, l.Upper)
	for _, s := range series {
		if len(s) != len(series[0]) {
			err = fmt.Errorf("the lengths differ: %d values against %d", len(series[0]), len(s))
			break
		}
		if len(s) == 0 {
			err = errors.New("there are no values")
		}
	}
	if err != nil {
		return f.failSeries(l.Name, err)
	}
	l.X, l.Y, l.Upper = slices.Clone(l.X), slices.Clone(l.Y), slices.Clone(l.Upper)
	return f.each(func(p *render.Panel) { p.Layers = append(p.Layers, l) })
}

func (f *Figure) failSeries(name string, err error) *Figure {
	return f.fail(fmt.Errorf("series %q: %w", name, err))
}

// Line joins the points in the order given.
func (f *Figure) Line(name string, x, y []float64) *Figure {
	return f.add(render.Layer{Kind: render.Line, Name: name, X: x, Y: y}, x, y)
}

// Marked is a line with a marker at each point.
func (f *Figure) Marked(name string, x, y []float64) *Figure {
	return f.add(render.Layer{Kind: render.Marked, Name: name, X: x, Y: y}, x, y)
}

// Reference is a dashed black line, drawn over the others, for what they should match.
func (f *Figure) Reference(name string, x, y []float64) *Figure {
	return f.add(render.Layer{Kind: render.Reference, Name: name, X: x, Y: y}, x, y)
}

// Points draws markers alone. The more there are, the smaller and fainter they get.
func (f *Figure) Points(name string, x, y []float64) *Figure {
	return f.add(render.Layer{Kind: render.Points, Name: name, X: x, Y: y}, x, y)
}

// Curve draws a function. Over a positive range it is also sampled evenly in log x, for [Figure.LogX].
func (f *Figure) Curve(name string, fn func(float64) float64, from, to float64) *Figure {
	if err := render.CheckRange("Curve", from, to); err != nil {
		return f.failSeries(name, err)
	}
	if fn == nil {
		return f.failSeries(name, errors.New("the function is nil"))
	}
	const n = 400
	x := floats.Span(make([]float64, n), from, to)
	if from > 0 {
		x = append(x, floats.LogSpan(make([]float64, n), from, to)[1:n-1]...)
		slices.Sort(x)
	}
	y := make([]float64, len(x))
	for i := range x {
		if y[i] = fn(x[i]); checkFinite(y[i:i+1]) != nil {
			return f.failSeries(name, fmt.Errorf("the function is %v at %g", y[i], x[i]))
		}
	}
	return f.Line(name, x, y)
}

// Band shades between lo and hi. The points may come in any order.
func (f *Figure) Band(name string, x, lo, hi []float64) *Figure {
	band := render.Layer{Kind: render.Band, Name: name, X: sortedBy(x, x), Y: sortedBy(x, lo), Upper: sortedBy(x, hi)}
	return f.add(band, x, lo, hi)
}

// sortedBy returns values in the order of increasing keys. It leaves unequal lengths for add to report.
func sortedBy(keys, values []float64) []float64 {
	if len(keys) != len(values) {
		return values
	}
	order := make([]int, len(keys))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(keys[a], keys[b]) })
	sorted := make([]float64, len(values))
	for i, from := range order {
		sorted[i] = values[from]
	}
	return sorted
}

// Trajectories draws many thin lines: paths[i][k] is trajectory i at x[k].
func (f *Figure) Trajectories(name string, x []float64, paths [][]float64) *Figure {
	if len(paths) == 0 {
		return f.failSeries(name, errors.New("there are no trajectories"))
	}
	for _, y := range paths {
		f.add(render.Layer{Kind: render.Trajectory, Name: name, X: x, Y: y}, x, y)
	}
	return f
}

// HLine draws a thin grey rule across the panel at y.
func (f *Figure) HLine(name string, y float64) *Figure {
	return f.add(render.Layer{Kind: render.Rule, Name: name, Y: []float64{y}})
}

// VLine draws a thin grey rule up the panel at x.
func (f *Figure) VLine(name string, x float64) *Figure {
	return f.add(render.Layer{Kind: render.Rule, Name: name, X: []float64{x}})
}

// Bars draws one bar for each category. The bars of several calls are grouped by category.
func (f *Figure) Bars(name string, categories []string, heights []float64) *Figure {
	bars := render.Layer{Kind: render.Bars, Name: name, Y: heights, Categories: slices.Clone(categories)}
	return f.add(bars, make([]float64, len(categories)), heights)
}

// Histogram draws bins with the given heights between increasing edges, of which there is one more.
func (f *Figure) Histogram(name string, edges, heights []float64) *Figure {
	if len(edges) != len(heights)+1 || !slices.IsSorted(edges) {
		return f.failSeries(name, fmt.Errorf("%d heights need %d edges in increasing order, got %d",
			len(heights), len(heights)+1, len(edges)))
	}
	return f.add(render.Layer{Kind: render.Histogram, Name: name, X: edges, Y: heights}, heights)
}

// Density draws the histogram of samples in 1 to 10,000 equal bins over their range, with area one.
func (f *Figure) Density(name string, samples []float64, bins int) *Figure {
	if len(samples) == 0 || bins < 1 || bins > 10_000 {
		return f.failSeries(name, fmt.Errorf("a density needs samples and 1 to 10,000 bins, got %d and %d", len(samples), bins))
	}
	lo, hi := floats.Min(samples), floats.Max(samples)
	if lo == hi {
		half := max(0.5, 1e-6*math.Abs(lo))
		lo, hi = lo-half, hi+half
	}
	if err := cmp.Or(checkFinite(samples), render.CheckRange("Density", lo, hi)); err != nil {
		return f.failSeries(name, err)
	}
	heights := make([]float64, bins)
	for _, v := range samples {
		heights[min(int((v-lo)/(hi-lo)*float64(bins)), bins-1)] += float64(bins) / (hi - lo) / float64(len(samples))
	}
	return f.Histogram(name, floats.Span(make([]float64, bins+1), lo, hi), heights)
}

// Ellipse outlines the region that holds 95% of a Gaussian with this mean and 2 × 2 covariance.
func (f *Figure) Ellipse(name string, mean []float64, cov [][]float64) *Figure {
	if len(mean) != 2 || len(cov) != 2 || len(cov[0]) != 2 || len(cov[1]) != 2 {
		return f.failSeries(name, errors.New("an ellipse needs a mean of length 2 and a 2 × 2 covariance"))
	}
	sx, sy := math.Sqrt(cov[0][0]), math.Sqrt(cov[1][1])
	if !(math.Abs(cov[0][1]) <= sx*sy*(1+1e-9) && math.Abs(cov[0][1]-cov[1][0]) <= 1e-6*sx*sy) {
		return f.failSeries(name, fmt.Errorf("%v is not symmetric and positive semidefinite", cov))
	}
	// Two cosines whose phases differ by acos ρ trace the contour of correlation ρ.
	var phase float64
	if sx*sy > 0 {
		phase = math.Acos(max(-1, min(1, cov[0][1]/(sx*sy))))
	}
	radius := math.Sqrt(-2 * math.Log(0.05))
	var x, y []float64
	for _, angle := range floats.Span(make([]float64, 121), 0, 2*math.Pi) {
		x = append(x, mean[0]+radius*sx*math.Cos(angle))
		y = append(y, mean[1]+radius*sy*math.Cos(angle+phase))
	}
	return f.Line(name, x, y)
}

func checkFinite(series ...[]float64) error {
	for _, s := range series {
		for i, v := range s {
			if math.IsNaN(v) || math.IsInf(v, 0) {
				return fmt.Errorf("value %d is %v", i, v)
			}
		}
	}
	return nil
}
