package table

import (
	"math/bits"

	"gonum.org/v1/gonum/mathext/prng"
)

// StandardOrder returns one of the successive permutations of n rows that NumPy draws under the seed 1.
func StandardOrder(n, index int) []int {
	random, rows := prng.NewMT19937(), make([]int, n)
	random.Seed(1)
	for range index + 1 {
		for i := range rows {
			rows[i] = i
		}
		for i := n - 1; i > 0; i-- {
			j := n
			for j > i {
				j = int(random.Uint32() & (1<<bits.Len(uint(i)) - 1))
			}
			rows[i], rows[j] = rows[j], rows[i]
		}
	}
	return rows
}
