package chart

import (
	"errors"
	"fmt"
	"image/color"
	"strings"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// surface is a page in one file format.
type surface interface {
	vg.CanvasSizer
	// dots draws a cloud of points far faster and smaller than as many circles would be.
	dots(points []vg.Point, radius vg.Length, c color.NRGBA)
	encode() ([]byte, error)
}

const pageMargin, cellGap vg.Length = 7, 8

// render lays out the heading, the panels, the legend and the notes from top to bottom.
func (f *Figure) render(newSurface func(width, height vg.Length) (surface, error)) (data []byte, err error) {
	defer func() {
		// Gonum and the plotters of an Edit report their problems by panicking.
		if r := recover(); r != nil {
			err = fmt.Errorf("drawing failed: %v", r)
		}
		if err != nil {
			data, err = nil, fmt.Errorf("chart: %w", err)
		}
	}()
	if f != nil && f.err != nil {
		return nil, f.err
	}
	if f == nil || len(f.panels) == 0 {
		return nil, errors.New("the figure is empty: start one with New or Grid")
	}
	columns := min(f.columns, len(f.panels))
	rows := (len(f.panels) + columns - 1) / columns
	cell := defaultCell(columns, rows)
	width := vg.Length(columns) * cell.X
	if f.width > 0 {
		width = vg.Length(f.width) * vg.Inch
	}

	all, inner := styleSeries(f.panels), width-2*pageMargin
	heading, key, notes := wrap(f.title, headingSize, inner), newLegend(all, inner), wrap(strings.Join(f.notes, "\n"), noteSize, inner)
	above, below := pageMargin+heading.height(), pageMargin+key.height()+notes.height()
	if f.title != "" {
		above += gap
	}
	height := above + vg.Length(rows)*cell.Y + below
	if f.height > 0 {
		height = vg.Length(f.height) * vg.Inch
	}

	page, err := newSurface(width, height)
	if err != nil {
		return nil, err
	}
	c := draw.New(page)
	heading.draw(c, width/2, height-pageMargin, centred)
	if err := f.drawPanels(page, draw.Crop(c, pageMargin, 0, below, -above), all, columns, rows); err != nil {
		return nil, err
	}
	key.draw(c, below)
	notes.draw(c, pageMargin, pageMargin+notes.height(), flushLeft)
	return page.encode()
}

func defaultCell(columns, rows int) vg.Point {
	switch {
	case columns == 1 && rows == 1:
		return vg.Point{X: 6 * vg.Inch, Y: 3.4 * vg.Inch}
	case columns == 1:
		return vg.Point{X: 6 * vg.Inch, Y: 2.4 * vg.Inch}
	case columns == 2:
		return vg.Point{X: 4 * vg.Inch, Y: 2.9 * vg.Inch}
	}
	return vg.Point{X: 3 * vg.Inch, Y: 2.5 * vg.Inch}
}

// drawPanels gives all panels data areas of one size, with each column's and row's margins its widest.
func (f *Figure) drawPanels(page surface, c draw.Canvas, all []series, columns, rows int) error {
	cell := vg.Point{X: c.Size().X/vg.Length(columns) - cellGap, Y: c.Size().Y / vg.Length(rows)}
	left, right := make([]vg.Length, columns), make([]vg.Length, columns)
	top, bottom := make([]vg.Length, rows), make([]vg.Length, rows)
	frames := make([]*frame, len(f.panels))
	for i, p := range f.panels {
		if f.letters {
			p.title = "(" + strings.Repeat(string(rune('a'+i%26)), 1+i/26) + ") " + p.title
		}
		column, row := i%columns, i/columns
		if f.shareY {
			for _, peer := range f.panels[row*columns : min((row+1)*columns, len(f.panels))] {
				p.peers = append(p.peers, peer.layers...)
			}
		}
		fr, err := newFrame(painter{p, all, page}, cell)
		if err != nil {
			return fmt.Errorf("panel %q: %w", p.title, err)
		}
		frames[i] = fr
		left[column], right[column] = max(left[column], fr.left()), max(right[column], fr.right(cell.Y))
		top[row], bottom[row] = max(top[row], fr.top()), max(bottom[row], fr.bottom()+cellGap)
	}
	size := vg.Point{
		X: (c.Size().X - sum(left) - sum(right)) / vg.Length(columns),
		Y: (c.Size().Y - sum(top) - sum(bottom)) / vg.Length(rows),
	}
	if size.X < 30 || size.Y < 30 {
		return errors.New("the text leaves no room for the data: give the figure a larger Size")
	}
	for i, fr := range frames {
		column, row := i%columns, i/columns
		area := c
		area.Min.X += sum(left[:column+1]) + sum(right[:column]) + vg.Length(column)*size.X
		area.Max.Y -= sum(top[:row+1]) + sum(bottom[:row]) + vg.Length(row)*size.Y
		area.Max.X, area.Min.Y = area.Min.X+size.X, area.Max.Y-size.Y
		fr.draw(area, left[column])
	}
	return nil
}

func sum(lengths []vg.Length) (total vg.Length) {
	for _, l := range lengths {
		total += l
	}
	return total
}
