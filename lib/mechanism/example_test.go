package mechanism_test

import (
	"fmt"

	"github.com/varpath/varpath/lib/mechanism"
)

// One step from variance 1, in which the learned chain shrinks its spread too little.
func ExampleDecompose() {
	step := func(j float64) mechanism.Path {
		return mechanism.Path{
			Time: []float64{0.5, 1}, Var: []float64{j*j + 0.5, 1},
			J: []float64{0, j}, Injected: []float64{0, 0.5}, Remainder: []float64{0, 0},
		}
	}
	d, err := mechanism.Decompose(step(0.8), step(0.6))
	fmt.Printf("gap %.2f, of which transport %.2f (error: %v)\n", d.Gap[0], d.Contribution.Transport[0], err)
	// Output: gap 0.28, of which transport 0.28 (error: <nil>)
}
