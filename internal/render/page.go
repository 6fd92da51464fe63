// Package render lays out and paints what package chart has collected, and encodes it as PNG, PDF or SVG.
package render

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/plot"
)

// Page is everything that a figure shows. It needs at least one panel and one column.
type Page struct {
	Panels          []Panel
	Columns         int
	Title           string // above all panels
	Notes           []string
	Letters, ShareY bool
	Width, Height   float64 // inches; zero is automatic
	MaxHeight       float64 // inches; zero is no limit
	DPI             int
	FontSize        float64 // of the axes' labels, in points; zero is labelSize
}

// zoom is the size on paper of what is laid out at size 1. All type and lines scale together.
func (pg Page) zoom() float64 { return cmp.Or(pg.FontSize, float64(labelSize)) / float64(labelSize) }

// Panel is one pair of axes, and what is drawn on them.
type Panel struct {
	Title  string
	X, Y   Axis
	Layers []Layer
	Edits  []func(*plot.Plot)
	peers  []Layer // of other panels, which the y axis must also span
}

// HeatIndex returns the place of the panel's heat map among its layers, or -1.
func (p Panel) HeatIndex() int {
	return slices.IndexFunc(p.Layers, func(l Layer) bool { return l.Kind == HeatMap })
}

// Kind is a way of drawing.
type Kind int

// Kinds are painted in this order, so that areas never hide lines.
const (
	HeatMap Kind = iota
	Band
	Histogram
	Bars
	Points
	Trajectory
	Rule
	Line
	Marked
	Reference
)

// Layer is one series in one panel.
type Layer struct {
	Kind       Kind
	Name       string
	X, Y       []float64 // a rule has only one of them; a histogram's X are its edges
	Upper      []float64 // of a band, whose lower edge is Y
	Categories []string  // of bars
	Heat       *Heat
}

// CheckRange reports ends that no axis can have.
func CheckRange(what string, lo, hi float64) error {
	if !(lo < hi) || math.IsInf(hi-lo, 0) {
		return fmt.Errorf("%s needs finite ends in increasing order, got %g and %g", what, lo, hi)
	}
	return nil
}
