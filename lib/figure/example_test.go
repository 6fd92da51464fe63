package figure_test

import (
	"context"
	"fmt"
	"log"

	"github.com/varpath/varpath/lib/figure"
	"github.com/varpath/varpath/lib/study"
)

// Draw returns a table or a picture without writing a file. In a checkout it reads the shipped results.
func ExampleTable() {
	lab, err := study.Options{Budget: "standard", Reading: "log-noise"}.Open()
	if err != nil {
		log.Fatal(err)
	}
	table, err := figure.Table10Exact.Draw(context.Background(), lab)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(len(table.Rows), "rows of", table.Header)
	// Output: 12 rows of [dataset solver learned oracle_bias gap cross]
}
