//go:build !wasm

package explorer

// addRows sets out to the bias plus each term's multiple of its row. In a browser, vector instructions do this.
func addRows(out, bias, matrix []float32, terms []term) {
	copy(out, bias)
	for _, t := range terms {
		for j, weight := range matrix[t.offset/4:][:len(out)] {
			out[j] += t.value * weight
		}
	}
}
