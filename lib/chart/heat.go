package chart

import (
	"errors"
	"fmt"
	"image"
	"image/color"
	"math"
	"slices"
	"sort"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

type heat struct {
	label  string
	z      [][]float64
	lo, hi float64
	ramp   []color.NRGBA
}

var (
	sequentialRamp = []color.NRGBA{rgb(0xFFFFFF), rgb(0xD5EBD0), rgb(0x7CC6BE), rgb(0x3A8FBF), rgb(0x22408F)}
	divergingRamp  = []color.NRGBA{rgb(0x1F5FA8), rgb(0x8DBEDC), rgb(0xFAFAFA), rgb(0xF2A37F), rgb(0xB01C2E)}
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
	f.fail(checkRange("ColorRange", lo, hi)).each(func(p *panel) {
		if i := p.heatIndex(); i >= 0 {
			h := *p.layers[i].heat
			h.lo, h.hi, found = lo, hi, true
			p.layers[i].heat = &h
		}
	})
	if !found {
		f.fail(errors.New("ColorRange must follow Heat or SignedHeat"))
	}
	return f
}

func (p panel) heatIndex() int {
	return slices.IndexFunc(p.layers, func(l layer) bool { return l.kind == heatKind })
}

func (f *Figure) addHeat(label string, x, y []float64, z [][]float64, signed bool) *Figure {
	if len(x) < 2 || len(y) < 2 || !slices.IsSorted(x) || !slices.IsSorted(y) {
		return f.failSeries(label, errors.New("a heat map needs at least two x and two y, in increasing order"))
	}
	if len(z) != len(x) || slices.ContainsFunc(z, func(row []float64) bool { return len(row) != len(y) }) {
		return f.failSeries(label, fmt.Errorf("z must have %d rows, one for each x, of %d values, one for each y", len(x), len(y)))
	}
	if slices.ContainsFunc(f.panels, func(p panel) bool { return p.heatIndex() >= 0 }) {
		return f.failSeries(label, errors.New("the panel already has a heat map"))
	}
	if err := checkFinite(z...); err != nil {
		return f.failSeries(label, err)
	}
	values := slices.Concat(z...)
	h := &heat{label, slices.Collect(slices.Chunk(values, len(y))), floats.Min(values), floats.Max(values), sequentialRamp}
	if signed {
		h.hi, h.ramp = max(-h.lo, h.hi), divergingRamp
		h.lo = -h.hi
	}
	if h.lo == h.hi {
		half := max(1, 0.1*math.Abs(h.hi))
		h.lo, h.hi = h.lo-half, h.hi+half
	}
	return f.fail(checkRange("the colour bar", h.lo, h.hi)).add(layer{kind: heatKind, x: x, y: y, heat: h})
}

// heatLevels is few enough that two ramps and the text fit in one PNG palette.
const heatLevels = 64

func (h *heat) colour(fraction float64) color.NRGBA {
	at := math.Round(max(0, min(1, fraction))*heatLevels) / heatLevels * float64(len(h.ramp)-1)
	i := min(int(at), len(h.ramp)-2)
	mix := func(a, b uint8) uint8 { return uint8(math.Round(float64(a) + (at-float64(i))*(float64(b)-float64(a)))) }
	a, b := h.ramp[i], h.ramp[i+1]
	return color.NRGBA{R: mix(a.R, b.R), G: mix(a.G, b.G), B: mix(a.B, b.B), A: 255}
}

// paintHeat colours each pixel by its nearest node, which works for any spacing and scale.
func paintHeat(c draw.Canvas, p *plot.Plot, l layer) {
	const pixelsPerPoint = 3
	columns := nearestNodes(p.X, l.x, int(c.Size().X*pixelsPerPoint))
	rows := nearestNodes(p.Y, l.y, int(c.Size().Y*pixelsPerPoint))
	img := image.NewNRGBA(image.Rect(0, 0, len(columns), len(rows)))
	for py, j := range rows {
		for px, i := range columns {
			if i >= 0 && j >= 0 {
				img.SetNRGBA(px, len(rows)-1-py, l.heat.colour((l.heat.z[i][j]-l.heat.lo)/(l.heat.hi-l.heat.lo)))
			}
		}
	}
	c.DrawImage(c.Rectangle, img)
}

// nearestNodes gives the node closest to each of n pixels along the axis, or -1 beyond the nodes.
func nearestNodes(a plot.Axis, nodes []float64, n int) []int {
	direction := math.Copysign(1, a.Norm(a.Max)-a.Norm(a.Min))
	at := make([]float64, len(nodes))
	for i, v := range nodes {
		at[i] = direction * a.Norm(v)
	}
	nearest := make([]int, n)
	for pixel := range nearest {
		here := direction * (float64(pixel) + 0.5) / float64(n)
		i := sort.SearchFloat64s(at, here)
		if i == 0 || i == len(at) {
			i = -1
		} else if here-at[i-1] < at[i]-here {
			i--
		}
		nearest[pixel] = i
	}
	return nearest
}

const colourBarGap, colourBarWidth, barPixels = 8, 9, 32

func (h *heat) barRoom(height vg.Length) vg.Length {
	return colourBarGap + colourBarWidth + tickRoom + labelsWidth(linearTicks(h.lo, h.hi)) + gap + wrap(h.label, labelSize, height).height()
}

// drawBar draws the colour bar to the right of the data area c.
func (h *heat) drawBar(c draw.Canvas) {
	c.Min.X, c.Max.X = c.Max.X+colourBarGap, c.Max.X+colourBarGap+colourBarWidth
	img := image.NewNRGBA(image.Rect(0, 0, barPixels, 4*heatLevels))
	for y := range 4 * heatLevels {
		for x := range barPixels {
			img.SetNRGBA(x, y, h.colour(1-(float64(y)+0.5)/(4*heatLevels)))
		}
	}
	c.DrawImage(c.Rectangle, img)
	c.SetLineStyle(frameStyle)
	c.Stroke(c.Path())
	ticks := linearTicks(h.lo, h.hi)
	for _, t := range ticks {
		y := c.Y((t.Value - h.lo) / (h.hi - h.lo))
		c.StrokeLine2(frameStyle, c.Max.X, y, c.Max.X+tickLength, y)
		label := oneLine(t.Label, tickSize)
		label.draw(c, c.Max.X+tickRoom, y+label.height()/2, flushLeft)
	}
	wrap(h.label, labelSize, c.Size().Y).drawUpward(c, c.Max.X+tickRoom+labelsWidth(ticks)+gap, c.Center().Y)
}
