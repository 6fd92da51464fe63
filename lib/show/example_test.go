package show_test

import (
	"math"
	"strconv"

	"github.com/varpath/varpath/lib/show"
)

func Example() {
	steps := show.Must(strconv.Atoi("64"))
	show.Textf("With K = %d:", steps)
	show.Rows([]string{"constant", "value"},
		[]any{"pi", math.Pi},
		[]any{"large", 51575.2},
		[]any{"small", float32(1.23456e-7)})
	// Output:
	// With K = 64:
	// constant  value
	// pi        3.142
	// large     51580
	// small     1.235e-07
}
