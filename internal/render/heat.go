package render

import (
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

// Heat is a heat map's values, and the ends of its colour bar.
type Heat struct {
	label  string
	z      [][]float64
	Lo, Hi float64
	ramp   []color.NRGBA
}

var (
	sequentialRamp = []color.NRGBA{rgb(0xFFFFFF), rgb(0xD5EBD0), rgb(0x7CC6BE), rgb(0x3A8FBF), rgb(0x22408F)}
	divergingRamp  = []color.NRGBA{rgb(0x1F5FA8), rgb(0x8DBEDC), rgb(0xFAFAFA), rgb(0xF2A37F), rgb(0xB01C2E)}
)

// NewHeat copies z, whose rows must be equally long. A signed map is white at zero.
func NewHeat(label string, z [][]float64, signed bool) *Heat {
	values := slices.Concat(z...)
	h := &Heat{label, slices.Collect(slices.Chunk(values, len(z[0]))), floats.Min(values), floats.Max(values), sequentialRamp}
	if signed {
		h.Hi, h.ramp = max(-h.Lo, h.Hi), divergingRamp
		h.Lo = -h.Hi
	}
	if h.Lo == h.Hi {
		half := max(1, 0.1*math.Abs(h.Hi))
		h.Lo, h.Hi = h.Lo-half, h.Hi+half
	}
	return h
}

// heatLevels is few enough that two ramps and the text fit in one PNG palette.
const heatLevels = 64

func (h *Heat) colour(fraction float64) color.NRGBA {
	at := math.Round(max(0, min(1, fraction))*heatLevels) / heatLevels * float64(len(h.ramp)-1)
	i := min(int(at), len(h.ramp)-2)
	mix := func(a, b uint8) uint8 { return uint8(math.Round(float64(a) + (at-float64(i))*(float64(b)-float64(a)))) }
	a, b := h.ramp[i], h.ramp[i+1]
	return color.NRGBA{R: mix(a.R, b.R), G: mix(a.G, b.G), B: mix(a.B, b.B), A: 255}
}

// paintHeat colours each pixel by its nearest node, which works for any spacing and scale.
func paintHeat(c draw.Canvas, p *plot.Plot, l Layer) {
	const pixelsPerPoint = 3
	columns := nearestNodes(p.X, l.X, int(c.Size().X*pixelsPerPoint))
	rows := nearestNodes(p.Y, l.Y, int(c.Size().Y*pixelsPerPoint))
	img := image.NewNRGBA(image.Rect(0, 0, len(columns), len(rows)))
	for py, j := range rows {
		for px, i := range columns {
			if i >= 0 && j >= 0 {
				img.SetNRGBA(px, len(rows)-1-py, l.Heat.colour((l.Heat.z[i][j]-l.Heat.Lo)/(l.Heat.Hi-l.Heat.Lo)))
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

func (h *Heat) barRoom(height vg.Length) vg.Length {
	ticks := linearTicks(h.Lo, h.Hi)
	return colourBarGap + colourBarWidth + tickRoom + labelsWidth(ticks) + gap + wrap(h.label, labelSize, height).height()
}

// drawBar draws the colour bar to the right of the data area c.
func (h *Heat) drawBar(c draw.Canvas) {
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
	ticks := linearTicks(h.Lo, h.Hi)
	for _, t := range ticks {
		y := c.Y((t.Value - h.Lo) / (h.Hi - h.Lo))
		c.StrokeLine2(frameStyle, c.Max.X, y, c.Max.X+tickLength, y)
		label := oneLine(t.Label, tickSize)
		label.draw(c, c.Max.X+tickRoom, y+label.height()/2, flushLeft)
	}
	wrap(h.label, labelSize, c.Size().Y).drawUpward(c, c.Max.X+tickRoom+labelsWidth(ticks)+gap, c.Center().Y)
}
