package render

import (
	"bytes"
	"image/color"
	"math"

	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/vgsvg"
)

// SVG draws the page as vectors with its font embedded.
func (pg Page) SVG() ([]byte, error) {
	return pg.render(func(width, height vg.Length) (surface, error) {
		zoom := vg.Length(pg.zoom())
		c := vgsvg.NewWith(vgsvg.UseWH(width*zoom, height*zoom), vgsvg.EmbedFonts(true))
		c.Scale(pg.zoom(), pg.zoom())
		return svgPage{c, width, height}, nil
	})
}

type svgPage struct {
	*vgsvg.Canvas
	width, height vg.Length // before the zoom
}

func (p svgPage) Size() (width, height vg.Length) { return p.width, p.height }

func (p svgPage) FillString(f font.Face, pt vg.Point, text string) {
	p.Canvas.FillString(f, pt, printable(text))
}

func (p svgPage) dots(points []vg.Point, radius vg.Length, c color.NRGBA) {
	p.SetColor(c)
	for _, pt := range points {
		var dot vg.Path
		dot.Move(pt.Add(vg.Point{X: radius}))
		dot.Arc(pt, radius, 0, 2*math.Pi)
		p.Fill(dot)
	}
}

func (p svgPage) encode() ([]byte, error) {
	var out bytes.Buffer
	_, err := p.WriteTo(&out)
	return out.Bytes(), err
}
