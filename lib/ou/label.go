package ou

import (
	"fmt"
	"math"

	"github.com/gomlx/gomlx/pkg/core/graph"

	"github.com/varpath/varpath/internal/misuse"
)

// Label says what a score is, such as {"Sine-Hetero", "true score"}. Results carry it into titles and footers.
type Label struct{ Task, Name string }

// String gives the label as a footer, such as "Sine-Hetero: true score."
func (l Label) String() string {
	if l.Task == "" {
		return l.Name + "."
	}
	return l.Task + ": " + l.Name + "."
}

// Plant returns the score s(t, y, x) + size·shape(t, y), under a name that has the size in it.
// The formula is the shape as a reader should see it: with the size 0.05 and the formula "y", the name ends in "+ 0.05·y".
// For a constant shape leave it empty.
func (s Score) Plant(size float64, formula string, shape func(t, y *graph.Node) *graph.Node) Score {
	misuse.If(shape == nil, "the shape of the planted error is nil")
	planted := s.Plus(func(t, y *graph.Node) *graph.Node { return graph.MulScalar(shape(t, y), size) })
	sign := "+"
	if size < 0 {
		sign = "−"
	}
	planted.Label.Name = fmt.Sprintf("%s %s %g", s.Label.Name, sign, math.Abs(size))
	if formula != "" {
		planted.Label.Name += "·" + formula
	}
	return planted
}
