package render

import (
	"errors"
	"fmt"
	"image/color"
	"math"
	"slices"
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
func (pg Page) render(newSurface func(width, height vg.Length) (surface, error)) (data []byte, err error) {
	defer func() {
		// Gonum and the plotters of an Edit report their problems by panicking.
		if r := recover(); r != nil {
			err = fmt.Errorf("drawing failed: %v", r)
		}
	}()
	columns := min(pg.Columns, len(pg.Panels))
	pg.Width, pg.Height = pg.Width/pg.zoom(), pg.Height/pg.zoom()
	if pg.FontSize > 0 && pg.Height == 0 {
		// A narrow page takes fewer panels in a row. Rows are only ever split evenly, so that they keep their meaning.
		for across := columns; columns > 1 && (pg.Width/float64(columns) < pg.narrowest() || across%columns != 0); {
			columns--
		}
	}
	rows := (len(pg.Panels) + columns - 1) / columns
	cell := defaultCell(columns, rows)
	width := vg.Length(columns) * cell.X
	if pg.Width > 0 {
		width = vg.Length(pg.Width) * vg.Inch
	}

	all, inner := styleSeries(pg.Panels), width-2*pageMargin
	heading, key := wrap(pg.Title, headingSize, inner), newLegend(all, inner)
	notes := wrap(strings.Join(pg.Notes, "\n"), noteSize, inner)
	above, below := pageMargin+heading.height(), pageMargin+key.height()+notes.height()
	if pg.Title != "" {
		above += gap
	}
	height := above + vg.Length(rows)*cell.Y + below
	if pg.Height > 0 {
		height = vg.Length(pg.Height) * vg.Inch
	}
	if limit := vg.Length(pg.MaxHeight/pg.zoom()) * vg.Inch; limit > 0 && height > limit {
		height = limit
		columns = pg.roomiestColumns(width, height-above-below)
		rows = (len(pg.Panels) + columns - 1) / columns
	}

	page, err := newSurface(width, height)
	if err != nil {
		return nil, err
	}
	c := draw.New(page)
	heading.draw(c, width/2, height-pageMargin, centred)
	if err := pg.drawPanels(page, draw.Crop(c, pageMargin, 0, below, -above), all, columns, rows); err != nil {
		return nil, err
	}
	key.draw(c, below)
	notes.draw(c, pageMargin, pageMargin+notes.height(), flushLeft)
	return page.encode()
}

// roomiestColumns returns the number of panels in a row that cramps them least in an area. Rows are only split or joined evenly.
func (pg Page) roomiestColumns(width, height vg.Length) (best int) {
	const lowest = 1.7 // inches
	across, most := min(pg.Columns, len(pg.Panels)), math.Inf(-1)
	for columns := 1; columns <= len(pg.Panels); columns++ {
		rows := (len(pg.Panels) + columns - 1) / columns
		room := min(float64(width/vg.Inch)/float64(columns)/pg.narrowest(), float64(height/vg.Inch)/float64(rows)/lowest)
		if (across%columns == 0 || columns%across == 0) && room > most {
			best, most = columns, room
		}
	}
	return best
}

// narrowest is the least width of a panel, in inches before the zoom. Bars need room for their names.
func (pg Page) narrowest() float64 {
	for _, p := range pg.Panels {
		if slices.ContainsFunc(p.Layers, func(l Layer) bool { return l.Kind == Bars }) {
			return 2.9
		}
	}
	return 2.2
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
func (pg Page) drawPanels(page surface, c draw.Canvas, all []series, columns, rows int) error {
	cell := vg.Point{X: c.Size().X/vg.Length(columns) - cellGap, Y: c.Size().Y / vg.Length(rows)}
	left, right := make([]vg.Length, columns), make([]vg.Length, columns)
	top, bottom := make([]vg.Length, rows), make([]vg.Length, rows)
	frames := make([]*frame, len(pg.Panels))
	for i, p := range pg.Panels {
		if pg.Letters {
			p.Title = "(" + strings.Repeat(string(rune('a'+i%26)), 1+i/26) + ") " + p.Title
		}
		column, row := i%columns, i/columns
		if first := i - i%pg.Columns; pg.ShareY {
			for _, peer := range pg.Panels[first:min(first+pg.Columns, len(pg.Panels))] {
				p.peers = append(p.peers, peer.Layers...)
			}
		}
		fr, err := newFrame(painter{p, all, page}, cell)
		if err != nil {
			return fmt.Errorf("panel %q: %w", p.Title, err)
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
		return errors.New("the text leaves no room for the data: give the figure a larger Size, or smaller type")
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
