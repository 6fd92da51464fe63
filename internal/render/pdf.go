package render

import (
	"bytes"
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"image/png"
	"math"
	"slices"
	"time"

	"codeberg.org/go-fonts/dejavu/dejavusans"
	"codeberg.org/go-pdf/fpdf"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/vg"
)

// PDF draws the page as vectors with its font embedded. The same page gives the same bytes.
func (pg Page) PDF() ([]byte, error) {
	return pg.render(func(width, height vg.Length) (surface, error) {
		paper := fpdf.SizeType{Wd: width.Points() * pg.zoom(), Ht: height.Points() * pg.zoom()}
		doc := fpdf.NewCustom(&fpdf.InitType{UnitStr: "pt", Size: paper})
		doc.SetCatalogSort(true)
		doc.SetCreationDate(time.Unix(0, 0).UTC())
		doc.SetModificationDate(time.Unix(0, 0).UTC())
		// The copy is because subsetting writes into the font's bytes.
		doc.AddUTF8FontFromBytes("DejaVu", "", slices.Clone(dejavusans.TTF))
		doc.AddPage()
		doc.SetFont("DejaVu", "", 10)
		page := &pdfPage{doc: doc, width: width, height: height, top: vg.Length(paper.Ht)}
		if pg.zoom() != 1 {
			page.Scale(pg.zoom(), pg.zoom())
		}
		page.write("0 J 1 j") // butt caps and round joins, as in the PNG
		return page, doc.Error()
	})
}

// pdfPage is a vg.Canvas that writes PDF operators. Gonum's own is limited to Windows-1252 text,
// embeds whole fonts and stamps the time.
type pdfPage struct {
	doc           *fpdf.Fpdf
	width, height vg.Length // before the zoom
	top           vg.Length // from which fpdf measures
	imageWidth    int       // of the last image
}

func (p *pdfPage) write(format string, args ...any) {
	for i, arg := range args {
		if length, ok := arg.(vg.Length); ok {
			args[i] = settled(length)
		}
	}
	p.doc.RawWriteStr(fmt.Sprintf(format, args...))
}

// settled drops a length's last bits. Layouts are full of ties, such as 123.885, which processors would round differently.
func settled(length vg.Length) float64 { return math.Round(length.Points()*1e6) / 1e6 }

func (p *pdfPage) Size() (width, height vg.Length) { return p.width, p.height }
func (p *pdfPage) SetLineWidth(w vg.Length)        { p.write("%.2f w", w) }
func (p *pdfPage) Translate(pt vg.Point)           { p.write("1 0 0 1 %.2f %.2f cm", pt.X, pt.Y) }
func (p *pdfPage) Scale(x, y float64)              { p.write("%f 0 0 %f 0 0 cm", x, y) }
func (p *pdfPage) Push()                           { p.write("q") }
func (p *pdfPage) Pop()                            { p.write("Q") }
func (p *pdfPage) Stroke(path vg.Path)             { p.trace(path, "S") }
func (p *pdfPage) Fill(path vg.Path)               { p.trace(path, "f") }

func (p *pdfPage) SetLineDash(pattern []vg.Length, offset vg.Length) {
	p.write("%.2f %.2f d", pattern, offset)
}

func (p *pdfPage) Rotate(angle float64) {
	sin, cos := math.Sincos(angle)
	p.write("%f %f %f %f 0 0 cm", cos, sin, -sin, cos)
}

func (p *pdfPage) SetColor(c color.Color) {
	if c == nil {
		c = black
	}
	n := color.NRGBAModel.Convert(c).(color.NRGBA)
	channels := fmt.Sprintf("%.3f %.3f %.3f", float64(n.R)/255, float64(n.G)/255, float64(n.B)/255)
	p.write("%s rg %s RG", channels, channels)
	p.doc.SetAlpha(float64(n.A)/255, "Normal")
}

func (p *pdfPage) trace(path vg.Path, paint string) {
	if len(path) == 0 {
		return
	}
	join := "m"
	lineTo := func(pt vg.Point) {
		p.write("%.2f %.2f %s", pt.X, pt.Y, join)
		join = "l"
	}
	var at vg.Point
	for _, step := range path {
		switch step.Type {
		case vg.MoveComp:
			join = "m"
			lineTo(step.Pos)
		case vg.LineComp:
			lineTo(step.Pos)
		case vg.ArcComp:
			const chords = 24 // arcs are only ever small markers
			for i := range chords + 1 {
				sin, cos := math.Sincos(step.Start + step.Angle*float64(i)/chords)
				lineTo(step.Pos.Add(vg.Point{X: vg.Length(cos), Y: vg.Length(sin)}.Scale(step.Radius)))
			}
		case vg.CurveComp:
			a, b := step.Control[0], step.Control[len(step.Control)-1]
			if len(step.Control) == 1 {
				a, b = at.Add(a.Scale(2)).Scale(1.0/3), step.Pos.Add(b.Scale(2)).Scale(1.0/3)
			}
			p.write("%.2f %.2f %.2f %.2f %.2f %.2f c", a.X, a.Y, b.X, b.Y, step.Pos.X, step.Pos.Y)
		case vg.CloseComp:
			p.write("h")
		}
		at = step.Pos
	}
	p.write("%s", paint)
}

// FillString always uses the one embedded font. Fpdf measures y from the top.
func (p *pdfPage) FillString(f font.Face, pt vg.Point, text string) {
	p.doc.SetFontSize(f.Font.Size.Points())
	p.doc.Text(settled(pt.X), settled(p.top-pt.Y), printable(text))
}

func (p *pdfPage) DrawImage(rect vg.Rectangle, img image.Image) {
	// Fpdf orders images by width alone, so equal widths would come out in random order.
	// Each image therefore gets a width of its own, by columns that are clipped away.
	bounds := img.Bounds()
	p.imageWidth = max(p.imageWidth+1, bounds.Dx())
	padded := image.NewRGBA(image.Rect(0, 0, p.imageWidth, bounds.Dy()))
	draw.Draw(padded, padded.Rect, image.White, image.Point{}, draw.Src)
	draw.Draw(padded, padded.Rect, img, bounds.Min, draw.Over)
	var encoded bytes.Buffer
	if err := png.Encode(&encoded, padded); err != nil {
		p.doc.SetError(err)
		return
	}
	name, size := fmt.Sprint(p.imageWidth), rect.Size()
	options := fpdf.ImageOptions{ImageType: "png", AllowNegativePosition: true}
	p.doc.RegisterImageOptionsReader(name, options, &encoded)
	p.write("q %.2f %.2f %.2f %.2f re W n", rect.Min.X, rect.Min.Y, size.X, size.Y)
	p.doc.SetAlpha(1, "Normal")
	paddedWidth := size.X.Points() * float64(p.imageWidth) / float64(bounds.Dx())
	left, top := rect.Min.X.Points(), (p.top - rect.Max.Y).Points()
	p.doc.ImageOptions(name, left, top, paddedWidth, size.Y.Points(), false, options, 0, "")
	p.Pop()
}

// dots are very short lines with round caps, in whole tenths of a point.
func (p *pdfPage) dots(points []vg.Point, radius vg.Length, c color.NRGBA) {
	p.Push()
	p.SetColor(c)
	p.write("0.1 0 0 0.1 0 0 cm 1 J [] 0 d %.1f w", 20*radius)
	for _, pt := range points {
		x, y := int(settled(10*pt.X)), int(settled(10*pt.Y))
		p.write("%d %d m %d %d l S", x, y, x, y+1)
	}
	p.Pop()
}

func (p *pdfPage) encode() ([]byte, error) {
	var out bytes.Buffer
	err := p.doc.Output(&out)
	return out.Bytes(), err
}
