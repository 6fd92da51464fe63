package chart

import (
	"bytes"
	"image"
	"image/png"
	"os"
	"testing"
)

func decoded(t *testing.T, encode func() ([]byte, error)) image.Image {
	t.Helper()
	data, err := encode()
	if err != nil {
		t.Fatal(err)
	}
	img, err := png.Decode(bytes.NewReader(data))
	if err != nil {
		t.Fatal(err)
	}
	return img
}

// moved counts the pixels that differ by more than rounding and the choice of a palette can explain.
func moved(a, b image.Image) (n int) {
	const tolerance = 48 << 8
	differ := func(u, v uint32) bool { return max(u, v)-min(u, v) > tolerance }
	for y := range a.Bounds().Dy() {
		for x := range a.Bounds().Dx() {
			ar, ag, ab, _ := a.At(x, y).RGBA()
			br, bg, bb, _ := b.At(x, y).RGBA()
			if differ(ar, br) || differ(ag, bg) || differ(ab, bb) {
				n++
			}
		}
	}
	return n
}

// Release 353d53a drew the pictures in testdata. After a change that is meant, CHART_GALLERY keeps new ones.
func TestPixelsHaveNotMoved(t *testing.T) {
	const allowed = 40 // Fused multiply-adds may tip a few edges. One short word has more pixels.
	figures := gallery()
	for _, name := range []string{"kinds", "results"} {
		want := decoded(t, func() ([]byte, error) { return os.ReadFile("testdata/" + name + ".png") })
		if got := decoded(t, figures[name].PNG); got.Bounds() != want.Bounds() {
			t.Errorf("%s has the size %v, want %v", name, got.Bounds().Size(), want.Bounds().Size())
		} else if n := moved(got, want); n > allowed {
			t.Errorf("%s: %d pixels have moved", name, n)
		}
	}
	want := decoded(t, figures["single"].PNG)
	if n := moved(decoded(t, figures["single"].Title("Variance profile!?").PNG), want); n <= allowed {
		t.Errorf("a longer title moves only %d pixels, so the comparison is too lax", n)
	}
}
