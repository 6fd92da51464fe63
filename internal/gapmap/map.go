package gapmap

import (
	"fmt"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/varpath/varpath/lib/chart"
	"github.com/varpath/varpath/lib/mechanism"
)

// A map's cells are equal, so that the eye can add them up. The top row takes in all that lies beyond it.
const (
	timeCells, distanceCells = 20, 10
	farthest                 = 5.0
)

// Map holds the share of the variance's gap that arises in each cell of time and of |z|.
type Map struct {
	Horizon float64
	// Share[i][j] is for the ith cell of time and the jth of |z|. Accounts that are sampled have only one cell of |z|.
	Share [][]float64
}

// Of pools the maps of some inputs. A step's part is spread evenly over the time that the step covers.
func Of(inputs []mechanism.Attribution) Map {
	time := inputs[0].Var.Time
	m := Map{Horizon: time[len(time)-1], Share: make([][]float64, timeCells)}
	times := floats.Span(make([]float64, timeCells+1), 0, m.Horizon)
	for i, weight := range Weights(inputs, Var) {
		folded := fold(inputs[i])
		for c := range m.Share {
			if m.Share[c] == nil {
				m.Share[c] = make([]float64, len(folded[0]))
			}
			for k := 1; k < len(time); k++ {
				overlap := max(0, min(time[k], times[c+1])-max(time[k-1], times[c]))
				floats.AddScaled(m.Share[c], weight*overlap/(time[k]-time[k-1]), folded[k])
			}
		}
	}
	return m
}

func fold(a mechanism.Attribution) [][]float64 {
	if a.Var.Map == nil {
		return slices.Collect(slices.Chunk(a.Var.Parts, 1))
	}
	return a.Fold(a.Var, floats.Span(make([]float64, distanceCells+1), 0, farthest))
}

// Average returns the mean of some maps of one shape.
func Average(maps []Map) Map {
	mean := Map{Horizon: maps[0].Horizon}
	for c, first := range maps[0].Share {
		mean.Share = append(mean.Share, make([]float64, len(first)))
		for _, m := range maps {
			floats.AddScaled(mean.Share[c], 1/float64(len(maps)), m.Share[c])
		}
	}
	return mean
}

// Draw returns the map as a panel. Without a map it draws the shares by time alone.
func (m Map) Draw(title string) *chart.Figure {
	const timeLabel, shareLabel = "time t", "% of the gap"
	percent := make([][]float64, len(m.Share))
	for c, shares := range m.Share {
		percent[c] = floats.ScaleTo(make([]float64, len(shares)), 100, shares)
	}
	times := centres(timeCells, m.Horizon)
	if len(percent[0]) == 1 {
		return chart.New(title+" (no map)", timeLabel, shareLabel).ReverseX().Marked("", times[1:timeCells+1], slices.Concat(percent...))
	}
	for c := range percent {
		percent[c] = padded(percent[c])
	}
	return chart.New(title, timeLabel, "distance |z|").ReverseX().
		SignedHeat(shareLabel, times, centres(distanceCells, farthest), padded(percent))
}

// Legend says how to read the panels.
var Legend = fmt.Sprintf("Each cell shows its share of the variance's gap: red adds to the gap, and blue takes from it. Sampling runs "+
	"left to right. |z| is the distance from the oracle chain's mean in its standard deviations, and the top row holds all beyond %g.",
	farthest*(distanceCells-1)/distanceCells)

// centres returns the centres of n equal cells from 0 to end, between those two ends. A heat map stops at its outermost points.
func centres(n int, end float64) []float64 {
	half := end / float64(2*n)
	return slices.Concat([]float64{0}, floats.Span(make([]float64, n), half, end-half), []float64{end})
}

// padded repeats the first and the last value, to go with centres.
func padded[T any](values []T) []T { return slices.Concat(values[:1], values, values[len(values)-1:]) }
