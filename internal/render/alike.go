package render

import (
	"bytes"
	"image/color"
	"image/png"
)

// roundingLevels is how far, out of 255, another processor's rounding may move a pixel at the edge of a line.
const roundingLevels = 24

// LookAlike says whether two PNG files show the same picture, apart from rounding.
func LookAlike(first, second []byte) bool {
	if bytes.Equal(first, second) {
		return true
	}
	a, aErr := png.Decode(bytes.NewReader(first))
	b, bErr := png.Decode(bytes.NewReader(second))
	if aErr != nil || bErr != nil || a.Bounds() != b.Bounds() {
		return false
	}
	near := func(p, q uint8) bool { return max(p, q)-min(p, q) <= roundingLevels }
	for y := range a.Bounds().Dy() {
		for x := range a.Bounds().Dx() {
			p := color.RGBAModel.Convert(a.At(x, y)).(color.RGBA)
			q := color.RGBAModel.Convert(b.At(x, y)).(color.RGBA)
			if !near(p.R, q.R) || !near(p.G, q.G) || !near(p.B, q.B) {
				return false
			}
		}
	}
	return true
}
