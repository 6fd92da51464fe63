package pipeline

import (
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"
)

// warp standardizes a column, after pulling in heavy tails with asinh((y − Centre)/Width).
// A large Width makes that a straight line, and a small one a logarithm.
type warp struct {
	Centre float64 `json:"centre"`
	Width  float64 `json:"width"`
	// Low and High bound (y − Centre)/Width in training. Beyond them the curve goes on straight,
	// so that undoing it cannot blow a tail up exponentially.
	Low  float64 `json:"low"`
	High float64 `json:"high"`
	Mean float64 `json:"mean"`
	SD   float64 `json:"sd"`
}

// maxKurtosis is the excess kurtosis that a warp leaves alone: that of a Laplace law.
const maxKurtosis = 3

// newWarp leaves light tails alone, and gives heavy ones the curve under which the values are likeliest to be normal.
// It looks at distinct values, so that a much repeated one does not make all others look like outliers.
func newWarp(values []float64) warp {
	distinct := slices.Compact(slices.Sorted(slices.Values(values)))
	n := len(distinct)
	if n == 1 {
		return warp{Centre: distinct[0], Width: 1, SD: 1}
	}
	least, median, greatest := distinct[0], distinct[n/2], distinct[n-1]
	span := greatest - least
	w := warp{Centre: median, Width: 1000 * span}
	if n >= 20 && stat.ExKurtosis(w.curve(distinct), nil) > maxKurtosis {
		best := w.normality(distinct)
		// Bending hard beside a much repeated end, such as a zero, would only open a gap there.
		near := func(end float64) int {
			others := slices.DeleteFunc(slices.Clone(values), func(y float64) bool { return y == end })
			if len(values)-len(others) > len(values)/10 {
				return n / 2
			}
			return n / 10
		}
		// The curve bends at the middle for two heavy tails, and at the other end for one.
		for _, tightest := range []warp{
			{Centre: median, Width: distinct[n*3/4] - distinct[n/4]},
			{Centre: least, Width: distinct[near(least)] - least},
			{Centre: greatest, Width: greatest - distinct[n-1-near(greatest)]},
		} {
			for tightest.Width = max(tightest.Width, span*1e-30); tightest.Width < span; tightest.Width *= 3 {
				if normality := tightest.normality(distinct); normality > best {
					w, best = tightest, normality
				}
			}
		}
	}
	w.Low, w.High = (least-w.Centre)/w.Width, (greatest-w.Centre)/w.Width
	w.Mean, w.SD = stat.PopMeanStdDev(w.curve(values), nil)
	return w
}

func (w warp) curve(values []float64) []float64 {
	curved := make([]float64, len(values))
	for i, y := range values {
		curved[i] = math.Asinh((y - w.Centre) / w.Width)
	}
	return curved
}

// normality is the values' mean log likelihood, up to a constant, if they are normal after the curve.
func (w warp) normality(values []float64) float64 {
	sum := 0.0
	for _, y := range values {
		sum -= math.Log(math.Hypot(w.Width, y-w.Centre))
	}
	return sum/float64(len(values)) - math.Log(stat.StdDev(w.curve(values), nil))
}

func (w warp) apply(y float64) float64 {
	t := (y - w.Centre) / w.Width
	inside := clamp(t, w.Low, w.High)
	return (math.Asinh(inside) + (t-inside)/math.Hypot(1, inside) - w.Mean) / w.SD
}

func (w warp) applyAll(values []float64) []float64 {
	applied := make([]float64, len(values))
	for i, y := range values {
		applied[i] = w.apply(y)
	}
	return applied
}

func (w warp) undo(v float64) float64 {
	curved := w.Mean + w.SD*v
	inside := clamp(curved, math.Asinh(w.Low), math.Asinh(w.High))
	return w.Centre + w.Width*(math.Sinh(inside)+(curved-inside)*math.Cosh(inside))
}

// logSlope returns the logarithm of apply's derivative.
func (w warp) logSlope(y float64) float64 {
	return -math.Log(w.Width) - math.Log(w.SD*math.Hypot(1, clamp((y-w.Centre)/w.Width, w.Low, w.High)))
}

func (w warp) validate() error {
	if !(w.Width > 0 && w.SD > 0 && w.Low <= w.High) {
		return errors.New("a column's scale is out of range")
	}
	return nil
}

func clamp(v, low, high float64) float64 { return max(low, min(v, high)) }
