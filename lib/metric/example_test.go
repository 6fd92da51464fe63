package metric_test

import (
	"fmt"

	"github.com/varpath/varpath/lib/metric"
)

func ExampleScore() {
	samples := [][]float64{{-1, 0, 1}, {1, 2, 3}}
	s, err := metric.Score(samples, []float64{0, 4})
	fmt.Printf("RMSE %.3f, PICP %.1f (error: %v)\n", s.RMSE, s.PICP, err)
	// Output: RMSE 1.414, PICP 0.5 (error: <nil>)
}
