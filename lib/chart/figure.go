// Package chart draws figures and writes tables in one style. It computes no results.
//
// A figure is built by chaining, and any mistake surfaces once, when it is rendered:
//
//	err := chart.New("Variance", "t", "v").Line("EM", t, v).LogX().Save("variance.png")
//
// A series' name decides its look. Each solver, baseline and mechanism has its own colour and
// marker, and "truth" and "oracle" are dashed black. A name with a qualifier in parentheses, such
// as "EM (no dropout)", is a dashed variant of "EM", and likewise for any other name in the figure.
// The remaining names take unused colours in order of appearance.
// Layers with the same name share one legend entry, and the empty name has none.
//
// Text is plain Unicode in DejaVu Sans; a character that the font lacks is drawn as �.
package chart

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"gonum.org/v1/plot"

	"github.com/varpath/varpath/internal/misuse"
	"github.com/varpath/varpath/internal/render"
)

// Figure is one panel or a [Grid] of them. Its methods change it and return it.
// On a grid, a method that adds data or sets an axis applies to every panel.
type Figure struct {
	page render.Page
	err  error
}

// New starts a figure with one empty panel.
func New(title, xLabel, yLabel string) *Figure {
	panel := render.Panel{Title: title, X: render.Axis{Label: xLabel}, Y: render.Axis{Label: yLabel}}
	return &Figure{page: render.Page{Columns: 1, Panels: []render.Panel{panel}}}
}

// Grid sets copies of the panels in rows, with aligned axes and one legend and note for all.
func Grid(columns int, panels ...*Figure) *Figure {
	grid := &Figure{page: render.Page{Columns: columns}}
	if columns < 1 || len(panels) < 1 || len(panels) > maxPanels {
		return grid.fail(fmt.Errorf("a grid needs at least 1 column and 1 to %d panels, got %d and %d",
			maxPanels, columns, len(panels)))
	}
	for i, f := range panels {
		if f == nil {
			return grid.fail(fmt.Errorf("panel %d is nil", i+1))
		}
		if f.err != nil {
			return grid.fail(fmt.Errorf("panel %d: %w", i+1, f.err))
		}
		for _, p := range f.page.Panels {
			p.Layers, p.Edits = slices.Clone(p.Layers), slices.Clone(p.Edits)
			grid.page.Panels = append(grid.page.Panels, p)
		}
		for _, note := range f.page.Notes {
			grid.Note(note)
		}
	}
	return grid
}

const maxPanels = 64

func (f *Figure) checkNotNil() {
	misuse.If(f == nil, "chart: the figure is nil: start one with New or Grid")
}

// fail keeps the first error for rendering to report.
func (f *Figure) fail(err error) *Figure {
	f.checkNotNil()
	if f.err == nil {
		f.err = err
	}
	return f
}

func (f *Figure) each(change func(*render.Panel)) *Figure {
	f.checkNotNil()
	for i := range f.page.Panels {
		change(&f.page.Panels[i])
	}
	return f
}

// Title sets a grid's overall title, or replaces the title of a single panel.
func (f *Figure) Title(title string) *Figure {
	f.checkNotNil()
	if len(f.page.Panels) == 1 {
		f.page.Panels[0].Title = title
	} else {
		f.page.Title = title
	}
	return f
}

// Letters puts (a), (b), … before the panels' titles.
func (f *Figure) Letters() *Figure {
	f.checkNotNil()
	f.page.Letters = true
	return f
}

// ShareY gives the panels in each row of a grid one automatic y range, so that they can be compared.
func (f *Figure) ShareY() *Figure {
	f.checkNotNil()
	f.page.ShareY = true
	return f
}

// Note adds a small caption under the figure. A repeated note appears once.
func (f *Figure) Note(text string) *Figure {
	f.checkNotNil()
	if text != "" && !slices.Contains(f.page.Notes, text) {
		f.page.Notes = append(f.page.Notes, text)
	}
	return f
}

// Text returns the figure's words, for a reader who cannot see it: a line each for its titles, its legend and its notes.
func (f *Figure) Text() string {
	f.checkNotNil()
	var titles, legend []string
	add := func(list *[]string, text string) {
		if text != "" && !slices.Contains(*list, text) {
			*list = append(*list, text)
		}
	}
	add(&titles, f.page.Title)
	for _, panel := range f.page.Panels {
		add(&titles, panel.Title)
		for _, layer := range panel.Layers {
			add(&legend, layer.Name)
		}
	}
	return fmt.Sprintf("Picture: %s\nLegend: %s\nFooter: %s",
		strings.Join(titles, "; "), strings.Join(legend, "; "), strings.Join(f.page.Notes, " "))
}

// Size sets the whole figure's size in inches, each from 1 to 40.
func (f *Figure) Size(width, height float64) *Figure {
	f.checkNotNil()
	if !(width >= 1 && width <= 40 && height >= 1 && height <= 40) {
		return f.fail(fmt.Errorf("the size is %g × %g inches, but each must be from 1 to 40", width, height))
	}
	f.page.Width, f.page.Height = width, height
	return f
}

// Column lays the figure out again for a column of a paper or a slide: 1 to 40 inches wide, with axis labels of 4 to 40 points.
// Other text and the lines scale with the labels. A grid that is too wide gets more rows, and the height follows,
// unless a later [Figure.Size] sets it.
func (f *Figure) Column(width, fontSize float64) *Figure {
	f.checkNotNil()
	if !(width >= 1 && width <= 40 && fontSize >= 4 && fontSize <= 40) {
		return f.fail(fmt.Errorf("a column is 1 to 40 inches wide with type of 4 to 40 points, not %g and %g", width, fontSize))
	}
	f.page.Width, f.page.Height, f.page.FontSize = width, 0, fontSize
	return f
}

// MaxHeight keeps the figure within 1 to 40 inches. One that would be taller has its panels arranged anew to fit.
func (f *Figure) MaxHeight(height float64) *Figure {
	f.checkNotNil()
	if !(height >= 1 && height <= 40) {
		return f.fail(fmt.Errorf("the height is %g inches, but must be from 1 to 40", height))
	}
	f.page.MaxHeight = height
	return f
}

// DPI sets the PNG's pixels per inch, from 36 to 600. The default is 144.
func (f *Figure) DPI(dpi int) *Figure {
	f.checkNotNil()
	if dpi < 36 || dpi > 600 {
		return f.fail(fmt.Errorf("the resolution is %d dpi, but must be from 36 to 600", dpi))
	}
	f.page.DPI = dpi
	return f
}

// LogX makes the x axis logarithmic. Points at zero or below are left out, and a line breaks there.
// It is an error if that leaves nothing.
func (f *Figure) LogX() *Figure { return f.each(func(p *render.Panel) { p.X.Log = true }) }

// LogY is [Figure.LogX] for the y axis. Bands and bars that reach zero run to the panel's edge.
func (f *Figure) LogY() *Figure { return f.each(func(p *render.Panel) { p.Y.Log = true }) }

// ReverseX makes x fall from left to right, so that a reverse chain reads in the order it runs.
func (f *Figure) ReverseX() *Figure { return f.each(func(p *render.Panel) { p.X.Reverse = true }) }

// XRange fixes the ends of the x axis. What lies outside is cut off.
func (f *Figure) XRange(lo, hi float64) *Figure {
	return f.fail(render.CheckRange("XRange", lo, hi)).each(func(p *render.Panel) { p.X.Lo, p.X.Hi = lo, hi })
}

// YRange fixes the ends of the y axis. What lies outside is cut off.
func (f *Figure) YRange(lo, hi float64) *Figure {
	return f.fail(render.CheckRange("YRange", lo, hi)).each(func(p *render.Panel) { p.Y.Lo, p.Y.Hi = lo, hi })
}

// Edit hands each panel's gonum plot to edit just before it is drawn. Added plotters, the legend,
// the texts, and the axes' ranges, scales and tick markers take effect; fonts and padding stay ours.
func (f *Figure) Edit(edit func(*plot.Plot)) *Figure {
	if edit == nil {
		return f.fail(errors.New("the function given to Edit is nil"))
	}
	return f.each(func(p *render.Panel) { p.Edits = append(p.Edits, edit) })
}
