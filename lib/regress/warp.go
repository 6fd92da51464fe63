package regress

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

// mostKurtosis is the excess kurtosis that a warp leaves alone: that of a Laplace law.
const mostKurtosis = 3

// newWarp returns the mildest warp that tames the tails. It looks at distinct values,
// so that a much repeated one does not make all others look like outliers.
func newWarp(values []float64) warp {
	distinct := slices.Compact(slices.Sorted(slices.Values(values)))
	n := len(distinct)
	if n == 1 {
		return warp{Centre: distinct[0], Width: 1, SD: 1}
	}
	w := warp{Centre: distinct[n/2]}
	curved := func(width float64, values []float64) []float64 {
		result := make([]float64, len(values))
		for i, y := range values {
			result[i] = math.Asinh((y - w.Centre) / width)
		}
		return result
	}
	span := distinct[n-1] - distinct[0]
	w.Width = 1000 * span
	narrowest := max((distinct[n*3/4]-distinct[n/4])/8, span*1e-30)
	for next := span; next > narrowest && n > 8 && stat.ExKurtosis(curved(w.Width, distinct), nil) > mostKurtosis; next /= 2 {
		w.Width = next
	}
	w.Low, w.High = (distinct[0]-w.Centre)/w.Width, (distinct[n-1]-w.Centre)/w.Width
	w.Mean, w.SD = stat.PopMeanStdDev(curved(w.Width, values), nil)
	return w
}

func (w warp) apply(y float64) float64 {
	t := (y - w.Centre) / w.Width
	inside := clamp(t, w.Low, w.High)
	return (math.Asinh(inside) + (t-inside)/math.Hypot(1, inside) - w.Mean) / w.SD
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
