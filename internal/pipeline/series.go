package pipeline

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/varpath/varpath/internal/learner"
	"github.com/varpath/varpath/internal/table"
	"github.com/varpath/varpath/lib/dataset"
)

// In a series a row's neighbours give it away, and a row past the end has none. So the end is held out: the quick learner is
// fitted up to each of several origins, and forecasts what follows.

const (
	mostSeries, origins = 3, 12
	// minTimes different values leave enough before the first origin.
	minTimes = 16
)

// fitSeries replaces the trends of the columns along which the target wanders.
func (g *Marginal) fitSeries(ctx context.Context, p probe) error {
	var dates, others []table.Encoded
	for c, column := range p.rows.columns {
		if g.isLabel(c) || !p.mayBeTime(column) {
			continue
		}
		if column.Field.Kind == table.Date {
			dates = append(dates, column)
		} else {
			others = append(others, column)
		}
	}
	proposed := slices.Concat(dates, others)
	for _, column := range proposed[:min(len(proposed), mostSeries)] {
		forecasts, usual, err := p.backtest(ctx, column)
		if err != nil {
			return err
		}
		how, wanders := bestForecast(forecasts, usual)
		if !wanders {
			continue
		}
		j, t := column.First, trend{Doubt: leastDoubt}
		t.Wander, t.Power = fitWander(forecasts, how, usual)
		if how&withDrift != 0 {
			t.Slope = p.line.Slopes[j]
		}
		order := sortedBy(p.rows.X, j)
		for side, end := range []int{order[0], order[len(order)-1]} {
			if how&withCycles == 0 {
				t.Cycles = slices.Clone(cyclesOf(p.rows.X[end], column))
			}
			g.Trends[j][side] = t
		}
	}
	return nil
}

// mayBeTime proposes dates, numbers that the file is sorted by, and numbers in even steps.
func (p probe) mayBeTime(column table.Encoded) bool {
	if !isNumeric(column) {
		return false
	}
	values := dataset.Column(p.rows.X, column.First)
	times, _ := tabulate(values)
	if len(times) < minTimes {
		return false
	}
	var steps []float64
	for k, time := range times[1:] {
		steps = append(steps, time-times[k])
	}
	least := slices.Min(steps)
	even := 2*floats.Count(func(step float64) bool { return step < 1.2*least }, steps) > len(steps)
	inFile := upTo(len(values))
	slices.SortFunc(inFile, func(a, b int) int { return p.rows.index[a] - p.rows.index[b] })
	return column.Field.Kind == table.Date || even || isMonotone(pick(values, inFile))
}

// cyclesOf returns the part of a row that holds a date's time of year and of day.
func cyclesOf(x []float64, column table.Encoded) []float64 {
	if column.Field.HasGaps {
		return x[column.First+1 : column.End-1]
	}
	return x[column.First+1 : column.End]
}

// A forecast holds the level at the origin. It may also carry on the line's drift, and the cycles.
const (
	withDrift = 1 << iota
	withCycles
	forecastKinds
)

// forecast is one held-out row: its distance from the origin, and the error of each kind of forecast.
type forecast struct {
	distance float64
	errs     [forecastKinds]float64
}

// backtest also returns the mean size of the errors on rows that do have their neighbours.
func (p probe) backtest(ctx context.Context, column table.Encoded) (forecasts []forecast, usual float64, _ error) {
	j := column.First
	order := sortedBy(p.rows.X[:len(p.sample())], j)
	x, y := pick(p.rows.X, order), pick(p.y, order)
	for k := range origins {
		cut := len(x)/2 + k*len(x)/(2*origins)
		for cut < len(x) && x[cut][j] == x[cut-1][j] {
			cut++
		}
		line, err := p.fitLine(order[:cut])
		if err != nil {
			return nil, 0, err
		}
		forest, errs, err := p.trees(ctx, x[:cut], leftBy(line, x[:cut], y[:cut]), nil)
		if err != nil {
			return nil, 0, err
		}
		usual += meanSize(errs) / origins
		origin := x[cut-1]
		for _, ahead := range learner.EveryFew(len(x)-cut, 300) {
			row, f := slices.Clone(x[cut+ahead]), forecast{}
			f.distance, row[j] = row[j]-origin[j], origin[j]
			for _, how := range []int{withCycles, 0} {
				if how == 0 {
					copy(cyclesOf(row, column), cyclesOf(origin, column))
				}
				f.errs[how] = y[cut+ahead] - line.Predict(row) - forest.Predict(row).Mean
				f.errs[how|withDrift] = f.errs[how] - line.Slopes[j]*f.distance
			}
			forecasts = append(forecasts, f)
		}
	}
	return forecasts, usual, nil
}

// bestForecast also says whether forecasting costs anything: whether the fullest kind errs more than rows with neighbours do.
func bestForecast(forecasts []forecast, usual float64) (how int, wanders bool) {
	var sizes [forecastKinds]float64
	for _, f := range forecasts {
		for kind, err := range f.errs {
			sizes[kind] += math.Abs(err) / float64(len(forecasts))
		}
	}
	wanders = (1-leastGain)*sizes[withDrift|withCycles] > usual
	// One history is little evidence, and a random walk often seems to drift. So each addition must clearly earn its place.
	floats.AddConst(-usual, sizes[:])
	floats.Mul(sizes[:], []float64{0: 1, withDrift: 1.6, withCycles: 1.2, withDrift | withCycles: 1.9})
	return floats.MinIdx(sizes[:]), wanders
}

// fitWander finds the likeliest law of the form: squared mean size of an error = usual² + wander·distance^power.
// A random walk has the power 1, and a slope that is wrong 2. It returns the wander as a squared logistic scale.
func fitWander(forecasts []forecast, how int, usual float64) (wander, power float64) {
	best := math.Inf(1)
	for p := 0.0; p <= 2; p += 0.25 {

		for w := 1e-4; w < 1e3; w *= 1.25 {
			loss := 0.0
			for _, i := range learner.EveryFew(len(forecasts), 1000) {
				f := forecasts[i]
				size := math.Sqrt(usual*usual + w*math.Pow(f.distance, p))
				// Far forecasts are many, but share a few errors between them. So every octave of distance counts alike.
				loss += (math.Log(size) + math.Abs(f.errs[how])/size) / (f.distance + 0.02)
			}
			if loss < best {
				best, wander, power = loss, w, p
			}
		}
	}
	return wanderMargin * wander / (logisticMeanSize * logisticMeanSize), power
}

// wanderMargin allows for the doubt in a variance that comes from one history.
const wanderMargin = 1.3
