package show

import (
	"bytes"
	"errors"
	"fmt"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
)

// Picture is anything that can draw itself, such as a figure from package chart.
type Picture interface {
	PNG() ([]byte, error)
}

// Plot shows a picture. One that cannot be drawn ends the cell as in [Check].
func Plot(p Picture) {
	display(output{text: "picture", png: Must(render(p))})
}

// Gonum makes a picture of a plot that was built directly with gonum/plot.
func Gonum(p *plot.Plot) Picture { return gonumPicture{p} }

type gonumPicture struct{ plot *plot.Plot }

func (g gonumPicture) PNG() ([]byte, error) {
	writer, err := g.plot.WriterTo(7*vg.Inch, 4*vg.Inch, "png")
	if err != nil {
		return nil, err
	}
	var png bytes.Buffer
	_, err = writer.WriteTo(&png)
	return png.Bytes(), err
}

func render(p Picture) (png []byte, err error) {
	if p == nil {
		return nil, errors.New("show: the picture is nil")
	}
	// gonum/plot panics on some data, such as zero on a logarithmic axis.
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("show: the picture cannot be drawn: %v", cause)
		}
	}()
	return p.PNG()
}
