package report

import (
	"encoding/base64"
	"html/template"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/varpath/varpath/lib/chart"
	"github.com/varpath/varpath/lib/inspect"
)

// picture is one panel, small enough for a phone.
type picture struct {
	Source template.URL
	Alt    string
}

type drawing struct {
	figure *chart.Figure
	alt    string
}

func render(drawings ...drawing) (pictures []picture, _ error) {
	for _, d := range drawings {
		data, err := d.figure.Size(4.4, 3.3).DPI(170).PNG()
		if err != nil {
			return nil, err
		}
		source := template.URL("data:image/png;base64," + base64.StdEncoding.EncodeToString(data)) //nolint:gosec // It is our own picture.
		pictures = append(pictures, picture{source, d.alt})
	}
	return pictures, nil
}

func (r Report) drawRanks() drawing {
	bins := len(r.Scores.Ranks)
	heights := floats.ScaleTo(make([]float64, bins), float64(bins), r.Scores.Ranks)
	figure := chart.New("Rank histogram", "the response's rank among the samples", "frequency (1 is right)").
		Histogram("", floats.Span(make([]float64, bins+1), 0, 1), heights).HLine("", 1)
	return drawing{figure, "The histogram of the responses' ranks among the samples"}
}

// panel has the times, which run from the least noisy, in the order of sampling.
func panel(title, label string, times []float64) *chart.Figure {
	figure := chart.New(title, "time (sampling runs left to right)", label)
	if times[0] < times[len(times)-1] {
		figure.ReverseX()
	}
	// Times that crowd near zero, as EDM's do, need a logarithmic axis.
	sorted := slices.Sorted(slices.Values(times))
	if sorted[0] > 0 && sorted[len(sorted)/2] < sorted[len(sorted)-1]/8 {
		figure.LogX()
	}
	return figure
}

func (r Report) band(c inspect.Curve, path []inspect.Estimate, unit float64) chart.Spread {
	band := chart.Spread{X: c.Time[r.firstShown():]}
	for _, e := range path[r.firstShown():] {
		band.Mean = append(band.Mean, unit*e.Value)
		band.Lo = append(band.Lo, unit*(e.Value-1.96*e.Err))
		band.Hi = append(band.Hi, unit*(e.Value+1.96*e.Err))
	}
	return band
}

func (r Report) drawCurves() []drawing {
	if r.Curves == nil {
		return nil
	}
	j, input := r.focus()
	own, sd := r.Curves[j], r.sd(j)
	const label = "error still to be made"
	variance, mean := panel("Variance", label, own.Time).HLine("", 0), panel("Mean", label, own.Time).HLine("", 0)
	for _, curves := range r.allCurves() {
		c := curves[j]
		variance.Spread(c.Solver, r.band(c, c.Variance(), sd*sd))
		// With no sure error to weight the rows by, the plain average is all there is to show.
		path := c.Mean()
		if slices.ContainsFunc(own.Rows, func(row inspect.Row) bool { return row.Bias != 0 }) {
			path = c.MeanError()
		}
		mean.Spread(c.Solver, r.band(c, path, sd))
	}
	inThirds := func(by string, value func(inspect.Prediction) float64) drawing {
		figure := panel("Variance, by "+by, label, own.Time).HLine("", 0)
		for g, c := range own.Groups(3, value) {
			figure.Spread(thirds[g], r.band(c, c.Variance(), sd*sd))
		}
		return drawing{figure, "The restart curve of the variance, in thirds of the rows by " + by}
	}
	drawings := []drawing{{variance, "The restart curve of the variance"}, {mean, "The restart curve of the mean"},
		inThirds("predicted variance", byVariance)}
	if input >= 0 {
		name := []rune(r.input(input))
		drawings = append(drawings, inThirds(string(name[:min(len(name), 24)]), byInput(input)))
	}
	return drawings
}

// changedTimes returns the sampler's own times at which the repair does anything.
func (r Report) changedTimes() (times []float64) {
	for _, level := range r.about.Asked {
		n, _ := slices.BinarySearch(r.Repair.Time, level.OU().T)
		for j := range r.Repair.A {
			if n < len(r.Repair.Time) && (r.Repair.A[j][n] != 1 || r.Repair.B[j][n] != 0 || r.Repair.C[j][n] != 0) {
				times = append(times, level.Time)
				break
			}
		}
	}
	return times
}
