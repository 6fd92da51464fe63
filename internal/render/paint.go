package render

import (
	"cmp"
	"image/color"
	"math"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// painter is the gonum plotter of a panel's layers.
type painter struct {
	Panel
	series  []series
	surface surface
}

const (
	areaOpacity = 0.2
	// manyPoints is where markers give way to small dots.
	manyPoints = 150
)

func (p painter) style(l Layer) style {
	switch {
	case l.Name == "" && l.Kind == Reference:
		return referenceStyle(0)
	case l.Name == "" && l.Kind == Rule:
		return ruleStyle(0)
	}
	return p.series[slices.IndexFunc(p.series, func(s series) bool { return s.name == l.Name })].style
}

// Plot implements plot.Plotter.
func (p painter) Plot(c draw.Canvas, plt *plot.Plot) {
	toX, toY := plt.Transforms(&c)
	// Far-off points are drawn in to where clipping still has the precision to work.
	at := func(x, y float64) vg.Point {
		return vg.Point{X: max(-1e9, min(1e9, toX(x))), Y: max(-1e9, min(1e9, toY(y)))}
	}
	for _, l := range p.paintOrder() {
		s := p.style(l)
		switch l.Kind {
		case HeatMap:
			paintHeat(c, plt, l)
		case Band:
			var lower, upper []vg.Point
			for i, x := range l.X {
				lower, upper = append(lower, at(x, l.Y[i])), append(upper, at(x, l.Upper[i]))
			}
			slices.Reverse(upper)
			c.FillPolygon(faint(s.colour, areaOpacity), c.ClipPolygonXY(append(lower, upper...)))
		case Histogram:
			outline := []vg.Point{at(l.X[0], 0)}
			for i, height := range l.Y {
				outline = append(outline, at(l.X[i], height), at(l.X[i+1], height))
			}
			outline = append(outline, at(l.X[len(l.Y)], 0))
			if s.colour != black {
				c.FillPolygon(faint(s.colour, areaOpacity), c.ClipPolygonXY(outline))
			}
			s.width = min(s.width, 1.1)
			stroke(c, s.line(), outline)
		case Bars:
			p.paintBars(c, l, at)
		case Rule:
			if len(l.X) > 0 {
				stroke(c, s.line(), []vg.Point{{X: toX(l.X[0]), Y: c.Min.Y}, {X: toX(l.X[0]), Y: c.Max.Y}})
			} else {
				stroke(c, s.line(), []vg.Point{{X: c.Min.X, Y: toY(l.Y[0])}, {X: c.Max.X, Y: toY(l.Y[0])}})
			}
		case Trajectory:
			stroke(c, draw.LineStyle{Color: faint(s.colour, 0.4), Width: 0.55}, p.runs(l, at)...)
		case Points:
			p.paintPoints(c, s, slices.Concat(p.runs(l, at)...))
		default:
			runs := p.runs(l, at)
			stroke(c, s.line(), runs...)
			for _, run := range runs {
				// A lone point would not show as a line.
				if l.Kind == Marked || len(run) == 1 {
					p.paintPoints(c, s, run)
				}
			}
		}
	}
}

// paintOrder puts areas under lines, wide lines under narrow ones, and black on top.
func (p painter) paintOrder() []Layer {
	return slices.SortedStableFunc(slices.Values(p.Layers), func(a, b Layer) int {
		if a.Kind >= Line && b.Kind >= Line {
			return cmp.Compare(p.style(b).width, p.style(a).width)
		}
		return cmp.Compare(a.Kind, b.Kind)
	})
}

// runs splits a layer's points wherever a log axis cannot show one.
func (p painter) runs(l Layer, at func(x, y float64) vg.Point) [][]vg.Point {
	runs := [][]vg.Point{nil}
	for i, x := range l.X {
		if last := len(runs) - 1; p.X.shows(x) && p.Y.shows(l.Y[i]) {
			runs[last] = append(runs[last], at(x, l.Y[i]))
		} else if runs[last] != nil {
			runs = append(runs, nil)
		}
	}
	return runs
}

// stroke clips lines to the panel. It skips steps too short to see, which the rasterizer draws ragged.
func stroke(c draw.Canvas, s draw.LineStyle, lines ...[]vg.Point) {
	for _, line := range lines {
		var kept []vg.Point
		for i, pt := range line {
			if i > 0 && i < len(line)-1 {
				if step := pt.Sub(kept[len(kept)-1]); step.Dot(step) < 0.25 {
					continue
				}
			}
			kept = append(kept, pt)
		}
		if len(kept) > 1 {
			c.StrokeLines(s, c.ClipLinesXY(kept)...)
		}
	}
}

func (p painter) paintPoints(c draw.Canvas, s style, points []vg.Point) {
	n := float64(len(points))
	points = slices.DeleteFunc(points, func(pt vg.Point) bool { return !c.Contains(pt) })
	if n <= manyPoints {
		for _, pt := range points {
			c.DrawGlyph(s.glyph(), pt)
		}
		return
	}
	shrink := math.Pow(manyPoints/n, 0.25)
	p.surface.dots(points, vg.Length(max(0.7, 2*shrink)), faint(s.colour, max(0.2, 0.8*shrink)))
}

// bars lists a panel's categories and the names of its bar series, in order of appearance.
func (p Panel) bars() (categories, names []string) {
	for _, l := range p.Layers {
		if l.Kind == Bars && !slices.Contains(names, l.Name) {
			names = append(names, l.Name)
		}
		for _, category := range l.Categories {
			if !slices.Contains(categories, category) {
				categories = append(categories, category)
			}
		}
	}
	return categories, names
}

func (p painter) paintBars(c draw.Canvas, l Layer, at func(x, y float64) vg.Point) {
	categories, names := p.bars()
	width := 0.76 / float64(len(names))
	for i, height := range l.Y {
		if height == 0 {
			continue
		}
		left := float64(slices.Index(categories, l.Categories[i])) - 0.38 + width*float64(slices.Index(names, l.Name))
		left, right := left+0.04*width, left+0.96*width
		paintBar(c, p.style(l), at(left, 0), at(right, height))
	}
}

// paintBar fills the box between two corners. A dashed series is pale and has its dashes as an outline.
func paintBar(c draw.Canvas, s style, a, b vg.Point) {
	box := []vg.Point{a, {X: a.X, Y: b.Y}, b, {X: b.X, Y: a.Y}, a}
	var fill color.Color = s.colour
	if s.dashes != nil {
		fill, s.width = faint(s.colour, 0.35), 0.8
		defer stroke(c, s.line(), box)
	}
	c.FillPolygon(fill, c.ClipPolygonXY(box))
}
