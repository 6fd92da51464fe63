package chart

import (
	"bytes"
	"image/color"
	"image/png"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
)

var (
	ramp = []float64{1, 2, 3}
	// The colours of EM, of ExpInt and of neither.
	blue   = color.NRGBA{G: 0x72, B: 0xB2, A: 255}
	orange = color.NRGBA{R: 0xE6, G: 0x9F, A: 255}
	wine   = color.NRGBA{R: 0x88, G: 0x22, B: 0x55, A: 255}
)

func blank() *Figure { return New("title", "x", "y") }

// pixels counts the picture's pixels of one colour in its top-left quarter, away from the legend.
func pixels(t *testing.T, f *Figure, c color.NRGBA) (n int) {
	t.Helper()
	data, err := f.PNG()
	if err != nil {
		t.Fatal(err)
	}
	img, err := png.Decode(bytes.NewReader(data))
	if err != nil {
		t.Fatal(err)
	}
	for y := range img.Bounds().Dy() * 2 / 5 {
		for x := range img.Bounds().Dx() / 2 {
			if color.NRGBAModel.Convert(img.At(x, y)) == c {
				n++
			}
		}
	}
	return n
}

func TestCoincidingSolversBothShow(t *testing.T) {
	f := blank().Line("ExpInt", ramp, ramp).Line("EM", ramp, ramp)
	if pixels(t, f, blue) != 0 {
		t.Error("a rising line crosses the top-left quarter")
	}
	if f.ReverseX(); pixels(t, f, blue) < 100 || pixels(t, f, orange) < 100 {
		t.Error("one line hides the other, or x is not reversed")
	}
}

func TestShareYSpansTheRow(t *testing.T) {
	f := Grid(2, blank().Line("EM", ramp, ramp), blank().Line("", ramp, []float64{1, 10, 100}))
	if pixels(t, f, blue) == 0 || pixels(t, f.ShareY(), blue) != 0 {
		t.Error("the first panel's line should reach the top only on an axis of its own")
	}
}

func TestEditAddsPlotters(t *testing.T) {
	line := plotter.NewFunction(func(float64) float64 { return 2.8 })
	line.Color, line.Width = wine, 3
	if pixels(t, blank().Line("", ramp, ramp).Edit(func(p *plot.Plot) { p.Add(line) }), wine) == 0 {
		t.Error("the added line is missing")
	}
}

func TestMistakesAreReported(t *testing.T) {
	line := func() *Figure { return blank().Line("a", ramp, ramp) }
	for want, f := range map[string]*Figure{
		"lengths differ":       blank().Band("a", ramp, ramp, ramp[:2]),
		"is NaN":               blank().Line("a", ramp, []float64{1, math.NaN(), 2}),
		"no value is positive": blank().Line("a", ramp, []float64{0, -1, 0}).LogY(),
		"cannot start at 0":    line().LogX().XRange(0, 1),
		"increasing order":     line().YRange(2, 1),
		"nothing to draw":      blank(),
		"figure is empty":      {},
		"panel 2":              Grid(2, line(), blank().Points("a", nil, nil)),
		"semidefinite":         blank().Ellipse("a", ramp[:2], [][]float64{{1, 2}, {2, 1}}),
		"one for each x":       blank().Heat("z", ramp, ramp, [][]float64{ramp}),
		"megapixels":           line().Size(40, 40).DPI(600),
		"larger Size":          line().Size(1, 1),
	} {
		if _, err := f.PNG(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestAwkwardDataStillDraws(t *testing.T) {
	for name, f := range map[string]*Figure{
		"one point":    blank().Line("a", ramp[:1], []float64{0}),
		"zero on log":  blank().Band("a", ramp, []float64{0, -1, 1}, ramp).Line("a", ramp, []float64{1, 0, 2}).HLine("", 0).LogY(),
		"huge range":   blank().Marked("a", ramp, []float64{1e-300, 1, 1e200}).LogY(),
		"far outside":  blank().Line("a", ramp, []float64{0, 1e300, 0}).YRange(0, 1),
		"one value":    blank().Density("a", []float64{2, 2}, 5),
		"unusual text": New(`(a\ 温度 😀`, "", "").Bars("a\nb", []string{""}, ramp[:1]),
	} {
		for _, render := range []func() ([]byte, error){f.PNG, f.PDF} {
			if _, err := render(); err != nil {
				t.Errorf("%s: %v", name, err)
			}
		}
	}
}

func TestSaveLeavesEqualFilesAlone(t *testing.T) {
	path, f := filepath.Join(t.TempDir(), "new", "f.png"), blank().Line("a", ramp, ramp)
	save := func() os.FileInfo {
		if err := f.Save(path); err != nil {
			t.Fatal(err)
		}
		info, _ := os.Stat(path)
		return info
	}
	first := save()
	if !os.SameFile(first, save()) {
		t.Error("an unchanged figure was rewritten")
	}
	if f.Note("changed"); os.SameFile(first, save()) {
		t.Error("a changed figure was not replaced")
	}
}
