package show

import (
	"bytes"
	"cmp"
	"image"
	"image/color"
	"image/draw"
	"image/png"
	"maps"
	"slices"
)

// toPalette re-encodes a PNG with at most 256 colours, which takes a chart to about a third of its size.
func toPalette(encoded []byte) ([]byte, error) {
	decoded, err := png.Decode(bytes.NewReader(encoded))
	if err != nil {
		return nil, err
	}
	if _, ok := decoded.(*image.Paletted); ok {
		return encoded, nil
	}
	bounds := decoded.Bounds()
	full := image.NewRGBA(bounds)
	draw.Draw(full, bounds, image.White, image.Point{}, draw.Src)
	draw.Draw(full, bounds, decoded, bounds.Min, draw.Over)

	counts := map[uint32]int{}
	for i := 0; i < len(full.Pix); i += 4 {
		counts[pack(full.Pix[i:])]++
	}
	small := image.NewPaletted(bounds, commonColours(counts))
	index := make(map[uint32]uint8, len(counts))
	for rgb := range counts {
		index[rgb] = uint8(small.Palette.Index(unpack(rgb)))
	}
	for i := range small.Pix {
		small.Pix[i] = index[pack(full.Pix[4*i:])]
	}
	var out bytes.Buffer
	err = png.Encode(&out, small)
	return out.Bytes(), err
}

// commonColours takes colours by frequency, but only one from each small cube of colour space,
// so that the shades of one gradient cannot crowd out a thin line's colour.
func commonColours(counts map[uint32]int) color.Palette {
	byFrequency := slices.SortedFunc(maps.Keys(counts), func(a, b uint32) int {
		return cmp.Or(cmp.Compare(counts[b], counts[a]), cmp.Compare(a, b))
	})
	var palette color.Palette
	for _, cube := range []uint32{0xf8f8f8, 0xf0f0f0, 0xe0e0e0, 0xc0c0c0} {
		palette = nil
		taken := map[uint32]bool{}
		for _, rgb := range byFrequency {
			if !taken[rgb&cube] {
				taken[rgb&cube] = true
				palette = append(palette, unpack(rgb))
			}
		}
		if len(palette) <= 256 {
			break
		}
	}
	return palette
}

func pack(pixel []byte) uint32 { return uint32(pixel[0])<<16 | uint32(pixel[1])<<8 | uint32(pixel[2]) }

func unpack(rgb uint32) color.RGBA {
	return color.RGBA{R: uint8(rgb >> 16), G: uint8(rgb >> 8), B: uint8(rgb), A: 255}
}
