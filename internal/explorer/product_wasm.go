package explorer

import "unsafe"

// addRows is that of product_other.go, done by the module in export/simd.go.
func addRows(out, bias, matrix []float32, terms []term) {
	simdAddRows(&out[0], &bias[0], &matrix[0], unsafe.Pointer(&terms[0]), int32(len(terms)), int32(len(out)/Lanes))
}

//go:wasmimport simd addRows
//go:noescape
func simdAddRows(out, bias, matrix *float32, terms unsafe.Pointer, count, strips int32)
