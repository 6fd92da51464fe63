package measure

import (
	"errors"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/varpath/varpath/lib/metric"
)

// Panel is what Figures 3 to 6 show of one solver's samples, in the data's units.
type Panel struct {
	// Interval is the predictive mean and 95% interval, averaged in narrow bins of x.
	Interval metric.Band
	// Sample holds one sample for each test input, and Targets the observed responses.
	Sample, Targets []float64
	// Pooled and Observed are the densities of all samples and of the targets, between Edges.
	Edges, Pooled, Observed []float64
}

// NewPanel summarizes the samples at the test inputs x.
func NewPanel(x []float64, samples [][]float64, targets []float64) (*Panel, error) {
	const intervalBins, densityBins = 120, 60
	p := &Panel{Targets: targets}
	means, _, meanErr := metric.Moments(samples)
	low, high, intervalErr := metric.Intervals(samples, 0.95)
	err := errors.Join(meanErr, intervalErr)
	for band, values := range map[*[]float64][]float64{&p.Interval.Mean: means, &p.Interval.Lo: low, &p.Interval.Hi: high} {
		if err == nil {
			p.Interval.X, *band, err = metric.Binned(x, values, intervalBins)
		}
	}
	for _, row := range samples {
		p.Sample = append(p.Sample, row[0])
	}
	// The targets set the range, so that all solvers share their bins.
	least, greatest := slices.Min(targets), slices.Max(targets)
	margin := (greatest - least) / 4
	p.Edges = floats.Span(make([]float64, densityBins+1), least-margin, greatest+margin)
	p.Pooled, p.Observed = density(slices.Concat(samples...), p.Edges), density(targets, p.Edges)
	return p, err
}

// density is a histogram over even edges. Values beyond them count towards the total.
func density(values, edges []float64) []float64 {
	heights, width := make([]float64, len(edges)-1), edges[1]-edges[0]
	for _, v := range values {
		if place := (v - edges[0]) / width; place >= 0 && place < float64(len(heights)) {
			heights[int(place)] += 1 / (float64(len(values)) * width)
		}
	}
	return heights
}
