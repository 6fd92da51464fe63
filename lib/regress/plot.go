package regress

import (
	"fmt"

	"gonum.org/v1/gonum/floats"

	"github.com/varpath/varpath/lib/chart"
)

// CalibrationPlot draws a row of three panels for each target: the observed values against the means,
// the intervals' coverage against their level, and the histogram of the PIT.
func CalibrationPlot(scores []Scores) (*chart.Figure, error) {
	const bins = 10
	levels := floats.Span(make([]float64, 19), 0.05, 0.95)
	var panels []*chart.Figure
	for _, s := range scores {
		coverage, err := s.PIT.Coverage(levels)
		if err != nil {
			return nil, err
		}
		if len(s.Mean) == 0 || len(s.Mean) != len(s.Observed) {
			return nil, fmt.Errorf("the scores of %q have %d means for %d observed values", s.Target, len(s.Mean), len(s.Observed))
		}
		heights := make([]float64, bins)
		for _, p := range s.PIT {
			heights[min(int(p*bins), bins-1)] += bins / float64(len(s.PIT))
		}
		ends, unit := []float64{floats.Min(s.Mean), floats.Max(s.Mean)}, []float64{0, 1}
		panels = append(panels,
			chart.New(s.Target, "predicted mean", "observed").
				Points("model", s.Mean, s.Observed).Reference("ideal", ends, ends),
			chart.New("Central intervals", "level", "share of targets inside").
				Marked("model", levels, coverage).Reference("ideal", unit, unit),
			chart.New("Where the targets fell", "predicted probability below", "density").
				Histogram("model", floats.Span(make([]float64, bins+1), 0, 1), heights).Reference("ideal", unit, []float64{1, 1}))
	}
	return chart.Grid(3, panels...), nil
}
