package pipeline

import (
	"context"
	"math"
	"slices"

	"github.com/varpath/varpath/internal/learner"
)

// trend is how the centre goes on past one end of an input's range, and the standard deviation of that slope.
type trend struct {
	Slope float64 `json:"slope"`
	Doubt float64 `json:"doubt"`
	// Along a series the squared scale also grows by Wander·distance^Power.
	Wander float64 `json:"wander,omitempty"`
	Power  float64 `json:"power,omitempty"`
	// Cycles, if it is set, holds the features that follow a date's at the values that they have at this end.
	Cycles []float64 `json:"cycles,omitempty"`
}

// No data can vouch for a slope out there. So it is doubted by a share of itself, and by a little in any case.
const slopeDoubt, leastDoubt = 0.15, 0.05

// fitTrends compares the linear regression's slope with the model's own over the outer quarters of each range.
// Where they agree the trend is plain, and goes on. Where they do not, their difference is doubt.
func (g *Marginal) fitTrends(ctx context.Context, x [][]float64, ranges [][2]float64) error {
	const probes, mostProbed = 24, 200
	g.Trends = make([][2]trend, len(ranges))
	var points [][]float64
	var probed []int
	for j, ends := range ranges {
		slope := g.Means.Ridge.Slopes[j]
		g.Trends[j][0] = trend{Slope: slope, Doubt: math.Hypot(leastDoubt, slope)}
		g.Trends[j][1] = g.Trends[j][0]
		if ends[0] < ends[1] && max(-ends[0], ends[1]) < maxInput && len(probed) < mostProbed {
			probed = append(probed, j)
			for _, i := range learner.EveryFew(len(x), probes) {
				for _, share := range []float64{0, 0.25, 0.75, 1} {
					points = append(points, slices.Clone(x[i]))
					points[len(points)-1][j] = ends[0] + share*(ends[1]-ends[0])
				}
			}
		}
	}
	guesses, err := g.guess(ctx, points, nil)
	for n := 0; n < len(probed) && err == nil; n++ {
		j, each := probed[n], len(points)/len(probed)
		for side := range 2 {
			outer, plain := 0.0, g.Means.Ridge.Slopes[j]
			for p := n*each + 2*side; p < (n+1)*each; p += 4 {
				outer += (guesses[p+1].centre - guesses[p].centre) / ((ranges[j][1] - ranges[j][0]) / 4) / float64(each/4)
			}
			t := trend{Slope: plain}
			if math.Abs(outer-plain) > 0.3*math.Abs(plain) {
				t.Slope = outer / 2
			}
			t.Doubt = math.Hypot(math.Hypot(leastDoubt, slopeDoubt*t.Slope), max(math.Abs(outer-plain), math.Abs(outer-t.Slope)))
			g.Trends[j][side] = t
		}
	}
	return err
}

func (g *Marginal) trendAt(j int, distance float64) trend {
	if distance > 0 {
		return g.Trends[j][1]
	}
	return g.Trends[j][0]
}

// carried moves a row's guess past the training range.
func (g *Marginal) carried(guess logistic, rows Rows, i int) logistic {
	for c, column := range rows.columns {
		for j := column.First; j < column.End && rows.beyond[i] != nil && !g.isLabel(c); j++ {
			if distance := rows.beyond[i][j]; distance != 0 {
				t := g.trendAt(j, distance)
				wander := math.Sqrt(t.Wander * math.Pow(math.Abs(distance), t.Power))
				guess.centre += t.Slope * distance
				guess.scale = math.Hypot(guess.scale, math.Hypot(t.Doubt*distance/logisticSD, wander))
			}
		}
	}
	return guess
}

// holdCycles returns the rows' inputs, with the time of year and of day stopped past the end of a series that does not follow them.
func (g *Marginal) holdCycles(rows Rows) [][]float64 {
	x := slices.Clone(rows.X)
	for i, distances := range rows.beyond {
		for j, distance := range distances {
			if cycles := g.trendAt(j, distance).Cycles; distance != 0 && cycles != nil {
				x[i] = slices.Clone(x[i])
				copy(x[i][j+1:], cycles)
			}
		}
	}
	return x
}
