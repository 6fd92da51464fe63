package chart

import (
	"errors"
	"fmt"
	"slices"

	"github.com/varpath/varpath/internal/render"
)

// Heat draws z[i][j] as a cell at (x[i], y[j]), from light to dark, with a labelled colour bar.
// Both x and y must increase, but need not be evenly spaced. A panel holds one heat map.
func (f *Figure) Heat(label string, x, y []float64, z [][]float64) *Figure {
	return f.addHeat(label, x, y, z, false)
}

// SignedHeat is [Figure.Heat] from blue through white at zero to red.
func (f *Figure) SignedHeat(label string, x, y []float64, z [][]float64) *Figure {
	return f.addHeat(label, x, y, z, true)
}

// ColorRange fixes the ends of the colour bar of a heat map already added, so that panels can be compared.
func (f *Figure) ColorRange(lo, hi float64) *Figure {
	found := false
	f.fail(render.CheckRange("ColorRange", lo, hi)).each(func(p *render.Panel) {
		if i := p.HeatIndex(); i >= 0 {
			h := *p.Layers[i].Heat
			h.Lo, h.Hi, found = lo, hi, true
			p.Layers[i].Heat = &h
		}
	})
	if !found {
		f.fail(errors.New("ColorRange must follow Heat or SignedHeat"))
	}
	return f
}

func (f *Figure) addHeat(label string, x, y []float64, z [][]float64, signed bool) *Figure {
	f.checkNotNil()
	if len(x) < 2 || len(y) < 2 || !slices.IsSorted(x) || !slices.IsSorted(y) {
		return f.failSeries(label, errors.New("a heat map needs at least two x and two y, in increasing order"))
	}
	if len(z) != len(x) || slices.ContainsFunc(z, func(row []float64) bool { return len(row) != len(y) }) {
		return f.failSeries(label, fmt.Errorf("z must have %d rows, one for each x, of %d values, one for each y", len(x), len(y)))
	}
	if slices.ContainsFunc(f.page.Panels, func(p render.Panel) bool { return p.HeatIndex() >= 0 }) {
		return f.failSeries(label, errors.New("the panel already has a heat map"))
	}
	if err := checkFinite(z...); err != nil {
		return f.failSeries(label, err)
	}
	h := render.NewHeat(label, z, signed)
	f.fail(render.CheckRange("the colour bar", h.Lo, h.Hi))
	return f.add(render.Layer{Kind: render.HeatMap, X: x, Y: y, Heat: h})
}
