package show

import (
	"strings"
	"testing"

	"gonum.org/v1/plot"

	"github.com/varpath/varpath/lib/chart"
)

func blank() Picture { return Gonum(plot.New()) }

type rawPicture string

func (r rawPicture) PNG() ([]byte, error) { return []byte(r), nil }

func TestPicturesKeepTheirSizeInInches(t *testing.T) {
	shown := capture(t)
	Plot(blank())
	Plot(chart.New("", "x", "y").Line("", []float64{0, 1}, []float64{0, 1}).Size(7, 4))
	for _, o := range *shown {
		if got := shownWidth(o.png); got != 7*96 {
			t.Errorf("seven inches take %d pixels on the page", got)
		}
	}
}

func TestAPictureThatCannotBeDrawnIsAnError(t *testing.T) {
	logOfZero := plot.New()
	logOfZero.Y.Scale, logOfZero.Y.Tick.Marker = plot.LogScale{}, plot.LogTicks{}
	for want, picture := range map[string]Picture{"is nil": nil, "cannot be drawn": Gonum(logOfZero),
		"not a PNG": rawPicture("GIF")} {
		if _, err := render(picture); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error that says %q", err, want)
		}
	}
}
