package regress

import (
	"fmt"
	"math"
	"math/bits"

	"gonum.org/v1/gonum/mathext/prng"
)

// MaxSplit is the greatest index of a split.
const MaxSplit = 999

// Split deals the rows at random into nine tenths for training and a tenth for testing. Indices 0 to 19 give
// the standard splits of the UCI regression benchmark: NumPy's successive permutations under the seed 1.
func (t *Table) Split(index int) (train, test *Table, err error) {
	if err := t.check(); err != nil {
		return nil, nil, err
	}
	if index < 0 || index > MaxSplit {
		return nil, nil, fmt.Errorf("the split %d must be from 0 to %d", index, MaxSplit)
	}
	if t.Len() < MinRows {
		return nil, nil, fmt.Errorf("the table has %d rows, and a split needs at least %d", t.Len(), MinRows)
	}
	rows := standardOrder(t.Len(), index)
	cut := int(math.RoundToEven(0.9 * float64(len(rows))))
	if train, err = t.Select(rows[:cut]); err != nil {
		return nil, nil, err
	}
	test, err = t.Select(rows[cut:])
	return train, test, err
}

func standardOrder(n, index int) []int {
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
