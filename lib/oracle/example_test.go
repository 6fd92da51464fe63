package oracle_test

import (
	"fmt"
	"log"

	"github.com/varpath/varpath/lib/oracle"
)

// A task of your own is a Gaussian mixture at each x. Its data and its true score follow from that.
func ExampleTask() {
	fork := oracle.Task{Name: "Fork", Min: 0, Max: 3, Law: func(x float64) oracle.Law {
		return oracle.Mix([]float64{0.5, 0.5}, oracle.Normal(-x, 1), oracle.Normal(x, 1))
	}}
	data, err := fork.Draw(oracle.Sizes{Train: 1000}, 1)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(data.Train.Len(), "examples; the variance at x = 2 is", fork.Var(2))
	// Output: 1000 examples; the variance at x = 2 is 5
}
