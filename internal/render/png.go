package render

import (
	"bytes"
	"cmp"
	"fmt"
	"image"
	"image/color"
	"image/png"
	"math"

	xdraw "golang.org/x/image/draw"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/vgimg"
)

// PNG draws the page, of at most 50 megapixels.
func (pg Page) PNG() ([]byte, error) {
	return pg.render(func(width, height vg.Length) (surface, error) {
		dpi := int(math.Round(float64(cmp.Or(pg.DPI, 144)) * pg.zoom()))
		if pixels := width.Dots(float64(dpi)) * height.Dots(float64(dpi)); pixels > 50e6 {
			return nil, fmt.Errorf("the picture would have %.0f megapixels, and the limit is 50", pixels/1e6)
		}
		c := vgimg.NewWith(vgimg.UseWH(width, height), vgimg.UseDPI(dpi))
		return raster{c, c.Image().(*image.RGBA)}, nil
	})
}

type raster struct {
	*vgimg.Canvas
	img *image.RGBA
}

func (r raster) pixel(pt vg.Point) (x, y float64) {
	return pt.X.Dots(r.DPI()), float64(r.img.Rect.Dy()) - pt.Y.Dots(r.DPI())
}

// DrawImage scales without smoothing, which keeps cells sharp and colours few.
func (r raster) DrawImage(rect vg.Rectangle, img image.Image) {
	x0, y0 := r.pixel(rect.Min)
	x1, y1 := r.pixel(rect.Max)
	target := image.Rect(int(x0+0.5), int(y0+0.5), int(x1+0.5), int(y1+0.5))
	xdraw.NearestNeighbor.Scale(r.img, target, img, img.Bounds(), xdraw.Over, nil)
}

func (r raster) dots(points []vg.Point, radius vg.Length, c color.NRGBA) {
	reach := radius.Dots(r.DPI()) + 0.5
	for _, pt := range points {
		// Dots centred on pixels all look alike, and so compress far better.
		cx, cy := r.pixel(pt)
		box := image.Rect(int(cx), int(cy), int(cx)+1, int(cy)+1).Inset(-int(reach)).Intersect(r.img.Rect)
		for y := box.Min.Y; y < box.Max.Y; y++ {
			for x := box.Min.X; x < box.Max.X; x++ {
				cover := max(0, min(1, reach-math.Hypot(float64(x-int(cx)), float64(y-int(cy))))) * float64(c.A) / 255
				pix := r.img.Pix[r.img.PixOffset(x, y):]
				for i, channel := range [3]uint8{c.R, c.G, c.B} {
					pix[i] = uint8(float64(pix[i]) + cover*(float64(channel)-float64(pix[i])) + 0.5)
				}
			}
		}
	}
}

func (r raster) encode() ([]byte, error) {
	var out bytes.Buffer
	err := png.Encode(&out, paletted(r.img))
	return out.Bytes(), err
}

// shade is one colour of a picture, and the palette entry nearest to it so far.
type shade struct {
	colour   color.RGBA
	pixels   int
	entry    uint8
	distance int
}

// paletted reduces an opaque picture to 256 colours, which makes its file about a third the size.
// Each next entry is the colour whose pixels are in total the worst served, so flat areas stay exact.
func paletted(img *image.RGBA) *image.Paletted {
	shades, shadeOf := collectShades(img)
	out := image.NewPaletted(img.Rect, nil)
	for next := 0; next >= 0 && len(out.Palette) < 256; {
		chosen, entry := shades[next].colour, uint8(len(out.Palette))
		out.Palette = append(out.Palette, chosen)
		worst := 0
		next = -1
		for i := range shades {
			s := &shades[i]
			dr, dg, db := int(s.colour.R)-int(chosen.R), int(s.colour.G)-int(chosen.G), int(s.colour.B)-int(chosen.B)
			if distance := dr*dr + dg*dg + db*db; distance < s.distance {
				s.entry, s.distance = entry, distance
			}
			if loss := s.distance * s.pixels; loss > worst {
				worst, next = loss, i
			}
		}
	}
	for i, s := range shadeOf {
		out.Pix[i] = shades[s].entry
	}
	return out
}

func collectShades(img *image.RGBA) (shades []shade, shadeOf []int32) {
	index := map[color.RGBA]int32{}
	shadeOf = make([]int32, len(img.Pix)/4)
	var current int32
	for i := range shadeOf {
		c := color.RGBA{R: img.Pix[4*i], G: img.Pix[4*i+1], B: img.Pix[4*i+2], A: 255}
		if i == 0 || c != shades[current].colour {
			var seen bool
			if current, seen = index[c]; !seen {
				current = int32(len(shades))
				index[c], shades = current, append(shades, shade{colour: c, distance: math.MaxInt32})
			}
		}
		shades[current].pixels++
		shadeOf[i] = current
	}
	return shades, shadeOf
}
