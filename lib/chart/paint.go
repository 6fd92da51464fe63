package chart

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
	panel
	series  []series
	surface surface
}

const (
	areaOpacity = 0.2
	// manyPoints is where markers give way to small dots.
	manyPoints = 150
)

func (p painter) style(l layer) style {
	switch {
	case l.name == "" && l.kind == referenceKind:
		return referenceStyle(0)
	case l.name == "" && l.kind == ruleKind:
		return ruleStyle(0)
	}
	return p.series[slices.IndexFunc(p.series, func(s series) bool { return s.name == l.name })].style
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
		switch l.kind {
		case heatKind:
			paintHeat(c, plt, l)
		case bandKind:
			var lower, upper []vg.Point
			for i, x := range l.x {
				lower, upper = append(lower, at(x, l.y[i])), append(upper, at(x, l.upper[i]))
			}
			slices.Reverse(upper)
			c.FillPolygon(faint(s.colour, areaOpacity), c.ClipPolygonXY(append(lower, upper...)))
		case histogramKind:
			outline := []vg.Point{at(l.x[0], 0)}
			for i, height := range l.y {
				outline = append(outline, at(l.x[i], height), at(l.x[i+1], height))
			}
			outline = append(outline, at(l.x[len(l.y)], 0))
			if s.colour != black {
				c.FillPolygon(faint(s.colour, areaOpacity), c.ClipPolygonXY(outline))
			}
			s.width = min(s.width, 1.1)
			stroke(c, s.line(), outline)
		case barsKind:
			p.paintBars(c, l, at)
		case ruleKind:
			if len(l.x) > 0 {
				stroke(c, s.line(), []vg.Point{{X: toX(l.x[0]), Y: c.Min.Y}, {X: toX(l.x[0]), Y: c.Max.Y}})
			} else {
				stroke(c, s.line(), []vg.Point{{X: c.Min.X, Y: toY(l.y[0])}, {X: c.Max.X, Y: toY(l.y[0])}})
			}
		case trajectoryKind:
			stroke(c, draw.LineStyle{Color: faint(s.colour, 0.4), Width: 0.55}, p.runs(l, at)...)
		case pointsKind:
			p.paintPoints(c, s, slices.Concat(p.runs(l, at)...))
		default:
			runs := p.runs(l, at)
			stroke(c, s.line(), runs...)
			for _, run := range runs {
				// A lone point would not show as a line.
				if l.kind == markedKind || len(run) == 1 {
					p.paintPoints(c, s, run)
				}
			}
		}
	}
}

// paintOrder puts areas under lines, wide lines under narrow ones, and black on top.
func (p painter) paintOrder() []layer {
	return slices.SortedStableFunc(slices.Values(p.layers), func(a, b layer) int {
		if a.kind >= lineKind && b.kind >= lineKind {
			return cmp.Compare(p.style(b).width, p.style(a).width)
		}
		return cmp.Compare(a.kind, b.kind)
	})
}

// runs splits a layer's points wherever a log axis cannot show one.
func (p painter) runs(l layer, at func(x, y float64) vg.Point) [][]vg.Point {
	runs := [][]vg.Point{nil}
	for i, x := range l.x {
		if last := len(runs) - 1; p.x.shows(x) && p.y.shows(l.y[i]) {
			runs[last] = append(runs[last], at(x, l.y[i]))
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
func (p panel) bars() (categories, names []string) {
	for _, l := range p.layers {
		if l.kind == barsKind && !slices.Contains(names, l.name) {
			names = append(names, l.name)
		}
		for _, category := range l.categories {
			if !slices.Contains(categories, category) {
				categories = append(categories, category)
			}
		}
	}
	return categories, names
}

func (p painter) paintBars(c draw.Canvas, l layer, at func(x, y float64) vg.Point) {
	categories, names := p.bars()
	width := 0.76 / float64(len(names))
	for i, height := range l.y {
		if height == 0 {
			continue
		}
		left := float64(slices.Index(categories, l.categories[i])) - 0.38 + width*float64(slices.Index(names, l.name))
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
