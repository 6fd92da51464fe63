package pipeline

import (
	"context"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"math"
	"slices"

	"github.com/varpath/varpath/internal/learner"
	"github.com/varpath/varpath/lib/dataset"
)

// Rows are encoded rows as the stages take them.
type Rows struct {
	// X is standardized, and held within the training range.
	X [][]float64
	// beyond is how far past that range each input lay. It is nil for a row within it.
	beyond   [][]float64
	subjects []string
}

// Select returns some of the rows.
func (r Rows) Select(rows []int) (some Rows) {
	for _, i := range rows {
		some = Rows{append(some.X, r.X[i]), append(some.beyond, r.beyond[i]), append(some.subjects, r.subjects[i])}
	}
	return some
}

// maxInput cuts off a standardized input, so that a wild one cannot make a wild prediction.
const maxInput = 12

func (m *Model) learnInputs(x [][]float64) {
	for j, feature := range m.Schema.Features() {
		column := dataset.Column(x, j)
		w := newWarp(column)
		ends := [2]float64{w.apply(slices.Min(column)), w.apply(slices.Max(column))}
		if feature.Indicator {
			w.SD = 0.5 / w.Width // A rare category must not become a huge number.
			ends = [2]float64{-maxInput, maxInput}
		}
		m.Inputs, m.Ranges = append(m.Inputs, w), append(m.Ranges, ends)
	}
}

// Fingerprint stands for a row of numbers.
func Fingerprint(row []float64) string {
	sum := sha256.Sum256(fmt.Append(nil, row))
	return base64.RawStdEncoding.EncodeToString(sum[:9])
}

// Rows standardizes encoded rows. The subjects may be nil.
func (m *Model) Rows(x [][]float64, subjects []string) Rows {
	rows := Rows{make([][]float64, len(x)), make([][]float64, len(x)), make([]string, len(x))}
	copy(rows.subjects, subjects)
	for i, row := range x {
		if rows.X[i] = make([]float64, len(row)); m.Repeats {
			rows.subjects[i] = Fingerprint(row)
		}
		for j, w := range m.Inputs {
			v := w.apply(row[j])
			if m.Ranges != nil && (v < m.Ranges[j][0] || v > m.Ranges[j][1]) {
				if rows.beyond[i] == nil {
					rows.beyond[i] = make([]float64, len(row))
				}
				inside := clamp(v, m.Ranges[j][0], m.Ranges[j][1])
				rows.beyond[i][j], v = clamp(v-inside, -1e50, 1e50), inside
			}
			rows.X[i][j] = clamp(v, -maxInput, maxInput)
		}
	}
	return rows
}

// trend is how the centre goes on past one end of an input's range, and the standard deviation of that slope.
type trend struct {
	Slope float64 `json:"slope"`
	Doubt float64 `json:"doubt"`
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
		g.Trends[j][0] = trend{slope, math.Hypot(leastDoubt, slope)}
		if g.Trends[j][1] = g.Trends[j][0]; ends[0] < ends[1] && max(-ends[0], ends[1]) < maxInput && len(probed) < mostProbed {
			probed = append(probed, j)
			for _, i := range learner.EveryFew(len(x), probes) {
				for _, share := range []float64{0, 0.25, 0.75, 1} {
					points = append(points, slices.Clone(x[i]))
					points[len(points)-1][j] = ends[0] + share*(ends[1]-ends[0])
				}
			}
		}
	}
	guesses, err := g.plainGuesses(ctx, points)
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

// logisticSD is the standard deviation of a logistic law of unit scale.
var logisticSD = math.Pi / math.Sqrt(3)

// adjusted moves a row's guess by what is known of its subject, and then past the training range.
func (g *Marginal) adjusted(guess logistic, rows Rows, i int) logistic {
	if s, known := g.Subjects[rows.subjects[i]]; known {
		guess.centre, guess.scale = guess.centre+s.Offset, guess.scale*s.Share
	}
	for j, distance := range rows.beyond[i] {
		t := g.Trends[j][0]
		if distance > 0 {
			t = g.Trends[j][1]
		}
		guess.centre, guess.scale = guess.centre+t.Slope*distance, math.Hypot(guess.scale, t.Doubt*distance/logisticSD)
	}
	return guess
}
