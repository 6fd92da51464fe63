package render

import (
	"math"
	"strings"
	"sync"
	"unicode"

	"codeberg.org/go-fonts/dejavu/dejavusans"
	"golang.org/x/image/font/opentype"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/vg"
)

// Type sizes, in points.
const (
	headingSize vg.Length = 12
	titleSize   vg.Length = 10.5
	labelSize   vg.Length = 9.5
	tickSize    vg.Length = 8.5
	noteSize    vg.Length = 8
	leading               = 1.25
)

// dejaVu replaces gonum's default font, which silently drops characters such as ⁻ and ∇.
var dejaVu = sync.OnceValue(func() *opentype.Font {
	parsed, err := opentype.Parse(dejavusans.TTF)
	if err != nil {
		panic(err) // The font is compiled in.
	}
	return parsed
})

func face(size vg.Length) *font.Face {
	return &font.Face{Font: font.Font{Typeface: "DejaVu", Size: size}, Face: dejaVu()}
}

// printable replaces what cannot be drawn, so that nothing vanishes unseen.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if r == '\n' {
			return r
		}
		if unicode.IsSpace(r) {
			return ' '
		}
		if glyph, err := dejaVu().GlyphIndex(nil, r); err != nil || glyph == 0 || r > 0xFFFF {
			return unicode.ReplacementChar
		}
		return r
	}, text)
}

// block is lines of text at one size.
type block struct {
	lines []string
	size  vg.Length
}

// wrap breaks text at spaces, and within a word only if the word alone is too wide.
func wrap(text string, size, width vg.Length) block {
	b, f := block{size: size}, face(size)
	for paragraph := range strings.Lines(printable(text)) {
		line := ""
		for _, word := range strings.Fields(paragraph) {
			if line != "" && f.Width(line+" "+word) <= width {
				line += " " + word
				continue
			}
			if line != "" {
				b.lines, line = append(b.lines, line), ""
			}
			for _, r := range word {
				if line != "" && f.Width(line+string(r)) > width {
					b.lines, line = append(b.lines, line), ""
				}
				line += string(r)
			}
		}
		b.lines = append(b.lines, line)
	}
	return b
}

func oneLine(text string, size vg.Length) block {
	return block{[]string{strings.ReplaceAll(printable(text), "\n", " ")}, size}
}

func (b block) height() vg.Length { return vg.Length(len(b.lines)) * b.size * leading }

func (b block) width() (w vg.Length) {
	for _, line := range b.lines {
		w = max(w, face(b.size).Width(line))
	}
	return w
}

// Alignments: the fraction of a line that lies left of its anchor.
const (
	flushLeft  = 0
	centred    = 0.5
	flushRight = 1
)

// draw writes the block downward from top.
func (b block) draw(c vg.Canvas, x, top, align vg.Length) {
	f := face(b.size)
	c.SetColor(ink)
	for i, line := range b.lines {
		baseline := top - b.size*(0.98+leading*vg.Length(i))
		c.FillString(*f, vg.Point{X: x - align*f.Width(line), Y: baseline}, line)
	}
}

// drawUpward writes the block turned a quarter, rightward from left and centred on y.
func (b block) drawUpward(c vg.Canvas, left, y vg.Length) {
	c.Push()
	c.Rotate(math.Pi / 2)
	b.draw(c, y, -left, centred)
	c.Pop()
}
