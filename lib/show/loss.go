package show

import (
	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
)

func lossCurve(steps, losses []float64) Picture {
	p := plot.New()
	points := make(plotter.XYs, len(steps))
	for i := range points {
		points[i] = plotter.XY{X: steps[i], Y: losses[i]}
	}
	if line, err := plotter.NewLine(points); err == nil {
		p.Add(line)
	}
	return Gonum(p)
}
