package explorer

import "math"

// term is a multiple of a row of a matrix: the factor, and how many bytes into the matrix the row begins.
// The module in export/simd.go reads this layout.
type term struct {
	value  float32
	offset uint32
}

func termOf(value float32, row, width int) term { return term{value, uint32(4 * row * width)} }

// apply sets out to relu(in)·matrix + bias, for a square matrix that lies row after row. The bias may be out itself.
// The units that are off are skipped.
func (f *forward) apply(out, in, matrix, bias []float32) {
	// Every unit is written down, and the count moves on only past those that are on. A branch on the sign would be
	// guessed wrong too often, and in Go's WebAssembly each turn of a loop is dear.
	count, width := 0, len(in)
	for i := 0; i < width; i += 4 {
		values, on := (*[4]float32)(in[i:]), (*[4]term)(f.on[count:])
		on[0] = termOf(values[0], i, width)
		n := isOn(values[0])
		on[n] = termOf(values[1], i+1, width)
		n += isOn(values[1])
		on[n] = termOf(values[2], i+2, width)
		n += isOn(values[2])
		on[n] = termOf(values[3], i+3, width)
		count += n + isOn(values[3])
	}
	if count == 0 {
		copy(out, bias)
		return
	}
	addRows(out, bias, matrix, f.on[:count])
}

// isOn is 1 for a value without a minus sign, and 0 for one with.
func isOn(value float32) int { return int(^math.Float32bits(value) >> 31) }
