package npz

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/x448/float16"
)

// Numbers returns the values in row-major order. They must be finite.
func (a *Array) Numbers(ctx context.Context) ([]float64, error) {
	decode := a.decoder()
	if decode == nil {
		return nil, fmt.Errorf("the array %q has the type %s%d, and must hold real numbers: save it with .astype(float)",
			a.Name, a.kind, a.size)
	}
	values := make([]float64, a.Len())
	return values, a.each(ctx, a.size, func(place int, raw []byte) error {
		values[place] = decode(raw)
		if math.IsNaN(values[place]) || math.IsInf(values[place], 0) {
			return fmt.Errorf("%s%s is %v", a.Name, a.index(place), values[place])
		}
		return nil
	})
}

// maxLabel is the most characters in a label.
const maxLabel = 1024

// Labels returns the values as text, whether they are text, numbers or dates.
func (a *Array) Labels(ctx context.Context) ([]string, error) {
	labels := make([]string, a.Len())
	switch {
	case (a.kind == "U" || a.kind == "S") && (a.size < 1 || a.size > maxLabel):
		return nil, fmt.Errorf("the array %q has labels of %d characters, and they must have 1 to %d", a.Name, a.size, maxLabel)
	case a.kind == "U":
		return labels, a.each(ctx, 4*a.size, func(place int, raw []byte) error {
			var text []rune
			for char := range slices.Chunk(raw, 4) {
				text = append(text, rune(a.order.Uint32(char)))
			}
			labels[place] = strings.TrimRight(string(text), "\x00")
			return nil
		})
	case a.kind == "S":
		return labels, a.each(ctx, a.size, func(place int, raw []byte) error {
			labels[place] = strings.TrimRight(string(raw), "\x00")
			return nil
		})
	case strings.Contains("iuM", a.kind) && a.size == 8: // a float64 could not tell long identifiers apart
		return labels, a.each(ctx, a.size, func(place int, raw []byte) error {
			labels[place] = strconv.FormatInt(int64(a.order.Uint64(raw)), 10)
			return nil
		})
	}
	values, err := a.Numbers(ctx)
	for place, value := range values {
		labels[place] = strconv.FormatFloat(value, 'g', -1, 64)
	}
	return labels, err
}

func (a *Array) decoder() func([]byte) float64 {
	order := a.order
	return map[string]func([]byte) float64{
		"f8": func(b []byte) float64 { return math.Float64frombits(order.Uint64(b)) },
		"f4": func(b []byte) float64 { return float64(math.Float32frombits(order.Uint32(b))) },
		"f2": func(b []byte) float64 { return float64(float16.Frombits(order.Uint16(b)).Float32()) },
		"i8": func(b []byte) float64 { return float64(int64(order.Uint64(b))) },
		"i4": func(b []byte) float64 { return float64(int32(order.Uint32(b))) },
		"i2": func(b []byte) float64 { return float64(int16(order.Uint16(b))) },
		"i1": func(b []byte) float64 { return float64(int8(b[0])) },
		"u8": func(b []byte) float64 { return float64(order.Uint64(b)) },
		"u4": func(b []byte) float64 { return float64(order.Uint32(b)) },
		"u2": func(b []byte) float64 { return float64(order.Uint16(b)) },
		"u1": func(b []byte) float64 { return float64(b[0]) },
		"b1": func(b []byte) float64 { return float64(b[0]) },
	}[a.kind+strconv.Itoa(a.size)]
}

// each hands a function every element's bytes, with its place in row-major order.
func (a *Array) each(ctx context.Context, size int, use func(place int, raw []byte) error) error {
	return a.read(func(_ string, data io.Reader) error {
		const block = 4096
		buffer, total := make([]byte, block*size), a.Len()
		for first := 0; first < total; first += block {
			count := min(block, total-first)
			if _, err := io.ReadFull(data, buffer[:count*size]); err != nil {
				return err
			}
			for n := range count {
				if err := use(a.place(first+n), buffer[n*size:(n+1)*size]); err != nil {
					return err
				}
			}
			if err := ctx.Err(); err != nil {
				return err
			}
		}
		// The archive checks an entry's sum when its end is reached.
		extra, err := io.Copy(io.Discard, io.LimitReader(data, 1))
		if extra > 0 {
			return errors.New("it is longer than its shape says")
		}
		return err
	})
}

// place returns where the n-th stored element belongs. In Fortran's order the first axis runs fastest.
func (a *Array) place(n int) int {
	if !a.fortran {
		return n
	}
	place := 0
	for _, length := range a.Shape {
		place = place*length + n%length
		n /= length
	}
	return place
}

// index writes a place as NumPy indexes it.
func (a *Array) index(place int) string {
	indices := make([]string, len(a.Shape))
	for axis, length := range slices.Backward(a.Shape) {
		indices[axis] = strconv.Itoa(place % length)
		place /= length
	}
	return "[" + strings.Join(indices, ", ") + "]"
}
