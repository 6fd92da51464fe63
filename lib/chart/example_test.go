package chart_test

import (
	"fmt"
	"math"

	"github.com/varpath/varpath/lib/chart"
)

func Example() {
	noise := chart.New("Noise", "t", "ϑ²").Curve("truth", func(t float64) float64 { return 1 - math.Exp(-t) }, 0.001, 10)
	signal := chart.New("Signal", "t", "a").Curve("truth", func(t float64) float64 { return math.Exp(-t / 2) }, 0.001, 10)
	png, err := chart.Grid(2, noise, signal).LogX().Letters().PNG()
	fmt.Println(string(png[1:4]), err)
	// Output: PNG <nil>
}

func ExampleTable_Markdown() {
	fmt.Print(chart.Table{Header: []string{"constant", "value"}, Rows: [][]any{{"π", math.Pi}}}.Markdown())
	// Output:
	// | constant | value |
	// | --- | ---: |
	// | π | 3.142 |
}
