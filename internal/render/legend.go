package render

import (
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// legend is rows of entries under the panels, where it cannot cover any data.
type legend [][]legendEntry

type legendEntry struct {
	series
	label block
}

const swatchWidth, entryGap vg.Length = 22, 13

func (e legendEntry) width() vg.Length { return swatchWidth + gap + e.label.width() + entryGap }

func newLegend(all []series, width vg.Length) (rows legend) {
	var used vg.Length
	for _, s := range all {
		if s.name == "" {
			continue
		}
		entry := legendEntry{s, wrap(s.name, labelSize-0.5, width-swatchWidth-gap)}
		if len(rows) == 0 || used+entry.width()-entryGap > width {
			rows, used = append(rows, nil), 0
		}
		rows[len(rows)-1] = append(rows[len(rows)-1], entry)
		used += entry.width()
	}
	return rows
}

func rowSize(row []legendEntry) (width, height vg.Length) {
	for _, e := range row {
		width, height = width+e.width(), max(height, e.label.height())
	}
	return width - entryGap, height + gap
}

func (l legend) height() (total vg.Length) {
	for _, row := range l {
		_, height := rowSize(row)
		total += height
	}
	return total
}

func (l legend) draw(c draw.Canvas, top vg.Length) {
	for _, row := range l {
		width, height := rowSize(row)
		x := c.Center().X - width/2
		for _, e := range row {
			e.drawSwatch(c, x, top-e.label.size*leading/2)
			e.label.draw(c, x+swatchWidth+gap, top, flushLeft)
			x += e.width()
		}
		top -= height
	}
}

// drawSwatch shows every way in which the series is drawn, one over the other.
func (s series) drawSwatch(c draw.Canvas, left, y vg.Length) {
	lo, hi := vg.Point{X: left, Y: y - 4.5}, vg.Point{X: left + swatchWidth, Y: y + 4.5}
	box := []vg.Point{lo, {X: lo.X, Y: hi.Y}, hi, {X: hi.X, Y: lo.Y}, lo}
	if s.has(Band) || s.has(Histogram) && s.colour != black {
		c.FillPolygon(faint(s.colour, areaOpacity), box)
	}
	if s.has(Rule, Trajectory, Line, Marked, Reference) {
		c.StrokeLine2(s.line(), lo.X, y, hi.X, y)
	} else if s.has(Bars) {
		paintBar(c, s.style, lo, hi)
	} else if s.has(Histogram) {
		c.StrokeLines(draw.LineStyle{Color: s.colour, Width: 1, Dashes: s.dashes}, box)
	}
	if s.has(Points, Marked) {
		glyph := s.glyph()
		if s.dotted {
			glyph.Shape, glyph.Radius = draw.CircleGlyph{}, 2.2
		}
		c.DrawGlyph(glyph, vg.Point{X: left + swatchWidth/2, Y: y})
	}
}
