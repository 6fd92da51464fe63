package show

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"image/png"

	"github.com/janpfeifer/gonb/gonbui"
	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgimg"

	"github.com/varpath/varpath/lib/chart"
)

// Pictures have more pixels than they take on the page, which keeps them sharp on fine screens.
const pictureDPI, screenDPI = 144, 96

// Picture is anything that can draw itself, such as a figure from package chart.
type Picture interface {
	PNG() ([]byte, error)
}

// Plot shows a picture, at 144 pixels to the inch. One that cannot be drawn ends the cell as in [Check].
func Plot(p Picture) {
	o := output{text: words(p), png: Must(render(p))}
	if figure, _ := p.(*chart.Figure); figure != nil && figure == previewed.figure {
		o.progressID = previewed.id
	}
	previewed.figure, previewed.id = nil, ""
	display(o)
}

// previewed is the picture that a slow figure has last shown. Plotting that figure takes its place.
var previewed struct {
	figure *chart.Figure
	id     string
}

// showPreview skips a picture that cannot be drawn, since the finished one may still be.
func showPreview(figure *chart.Figure) {
	png, err := render(figure)
	if err != nil {
		return
	}
	previewed.figure = figure
	previewed.id = cmp.Or(previewed.id, "preview-"+gonbui.UniqueId())
	display(output{progressID: previewed.id, passing: true, text: figure.Text(), png: png})
}

// words is what stands for a picture where it cannot be shown.
func words(p Picture) string {
	if figure, described := p.(interface{ Text() string }); described {
		return figure.Text()
	}
	return "picture"
}

// Gonum makes a picture of a plot that was built directly with gonum/plot.
func Gonum(p *plot.Plot) Picture { return gonumPicture{p} }

type gonumPicture struct{ plot *plot.Plot }

func (g gonumPicture) PNG() ([]byte, error) {
	if g.plot == nil {
		return nil, errors.New("show: the plot is nil")
	}
	canvas := vgimg.NewWith(vgimg.UseWH(7*vg.Inch, 4*vg.Inch), vgimg.UseDPI(pictureDPI))
	g.plot.Draw(draw.New(canvas))
	var encoded bytes.Buffer
	err := png.Encode(&encoded, canvas.Image())
	return encoded.Bytes(), err
}

func render(p Picture) (encoded []byte, err error) {
	if p == nil {
		return nil, errors.New("show: the picture is nil")
	}
	// gonum/plot panics on some data, such as zero on a logarithmic axis.
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("show: the picture cannot be drawn: %v", cause)
		}
	}()
	if encoded, err = p.PNG(); err == nil && shownWidth(encoded) == 0 {
		return nil, errors.New("show: the picture is not a PNG")
	}
	return encoded, err
}

// shownWidth is a picture's width on the page, or 0 if it is not a PNG.
func shownWidth(encoded []byte) int {
	config, _ := png.DecodeConfig(bytes.NewReader(encoded))
	return (config.Width*screenDPI + pictureDPI - 1) / pictureDPI
}
