package export

import (
	"encoding/binary"
	"slices"

	"github.com/varpath/varpath/internal/explorer"
)

// A drag of the input is mostly matrix products, and Go cannot compile to WebAssembly's vector instructions.
// So the one loop that matters, explorer's addRows, is spelled out here as a module of its own that works on Go's memory.

// code is a piece of WebAssembly's binary format. The functions below write its instructions, each after its operands.
type code = []byte

func get(local byte) code                 { return code{0x20, local} }
func set(local byte, value code) code     { return slices.Concat(value, code{0x21, local}) }
func constant(n int) code                 { return code{0x41, byte(n) | 0x80, byte(n>>7) & 0x7f} } // for |n| < 8192
func add(a, b code) code                  { return slices.Concat(a, b, code{0x6a}) }
func load(at code, offset byte) code      { return slices.Concat(at, code{0x28, 2, offset}) }
func load4(at code, offset byte) code     { return slices.Concat(at, code{0xfd, 0x00, 2, offset}) }
func loadSplat(at code) code              { return slices.Concat(at, code{0xfd, 0x09, 2, 0}) }
func store4(at, v code, offset byte) code { return slices.Concat(at, v, code{0xfd, 0x0b, 2, offset}) }
func add4(a, b code) code                 { return slices.Concat(a, b, code{0xfd, 0xe4, 0x01}) }
func multiply4(a, b code) code            { return slices.Concat(a, b, code{0xfd, 0xe6, 0x01}) }

// advance adds a number to a local.
func advance(local byte, by int) code { return set(local, add(get(local), constant(by))) }

// repeat runs a body as many times as a local says, which must be at least once, and counts that local down.
func repeat(counter byte, body ...code) code {
	loop, againIfNotZero, end := code{0x03, 0x40}, code{0x0d, 0}, code{0x0b}
	return slices.Concat(loop, slices.Concat(body...), advance(counter, -1), get(counter), againIfNotZero, end)
}

// sized puts a length before some bytes.
func sized(content ...code) code {
	whole := slices.Concat(content...)
	return append(binary.AppendUvarint(nil, uint64(len(whole))), whole...)
}

// simdModule returns the module. Its function takes the outputs a strip of explorer.Lanes at a time, and keeps their sums in registers.
func simdModule() []byte {
	const (
		out, bias, matrix, terms, count, strips = 0, 1, 2, 3, 4, 5 // the parameters
		term, left, row                         = 6, 7, 8          // integers
		value, sums                             = 9, 10            // vectors of four float32
		vectors, stripBytes, termBytes          = explorer.Lanes / 4, 4 * explorer.Lanes, 8
		i32, v128                               = 0x7f, 0x7b
	)
	var start, addTerm, finish code
	for n := range byte(vectors) {
		sum, offset := sums+n, 16*n
		start = append(start, set(sum, load4(get(bias), offset))...)
		product := multiply4(get(value), load4(get(row), offset))
		addTerm = append(addTerm, set(sum, add4(get(sum), product))...)
		finish = append(finish, store4(get(out), get(sum), offset)...)
	}
	body := repeat(strips,
		start,
		set(term, get(terms)),
		set(left, get(count)),
		repeat(left,
			set(value, loadSplat(get(term))),
			set(row, add(get(matrix), load(get(term), 4))),
			addTerm,
			advance(term, termBytes),
		),
		finish,
		advance(out, stripBytes),
		advance(bias, stripBytes),
		advance(matrix, stripBytes),
	)
	locals, end := code{2, 3, i32, 1 + vectors, v128}, code{0x0b}

	// Each section has its number, and then a list of one entry.
	section := func(number byte, entry ...code) code {
		return append(code{number}, sized(code{1}, slices.Concat(entry...))...)
	}
	return slices.Concat(
		code("\x00asm\x01\x00\x00\x00"),
		section(1, code{0x60, 6, i32, i32, i32, i32, i32, i32, 0}),          // a type: six integers, and no result
		section(2, sized(code("go")), sized(code("memory")), code{2, 0, 0}), // an import: a memory of any size
		section(3, code{0}),                            // a function of that type
		section(7, sized(code("addRows")), code{0, 0}), // its export
		section(10, sized(locals, body, end)),          // its code
	)
}
