package ou

import (
	"errors"

	"github.com/gomlx/gomlx/pkg/core/graph"

	"github.com/varpath/varpath/internal/misuse"
)

// Score is a conditional score field s(t, y, x) (equation 3), written as a GoMLX graph.
// A network and an oracle are both a Score, so a solver cannot tell them apart.
//
// The input x is in the data's own units. The response y and the score are standardized.
type Score struct {
	// Label says what the score is. It has no effect on any number.
	Label Label
	// Dim is the length of y.
	Dim int
	// Condition turns an input into the numbers that Graph needs to know about it.
	// Every input must give equally many.
	Condition func(x []float64) ([]float64, error)
	// Weights are arrays that are sent to the device once and handed to Graph.
	Weights []Weight
	// Graph returns the score at each row of the query, shaped and typed like its Y.
	Graph func(Query) *graph.Node

	// Clock, if it is set, is Condition for the time.
	Clock func(t float64) ([]float64, error)
	// Plain, if it is set, is a part that plain Go computes for Graph: Dim numbers for each row of y.
	// The rows lie end to end, and each has its input's condition.
	Plain func(t float64, clock, y []float64, conditions [][]float64) ([]float64, error)
	// PlainID, if it is set, stands for Plain in the store, as a file's hash does for the network in it.
	PlainID string
}

// Weight is one array of a score, in row-major order.
type Weight struct {
	Dims   []int
	Values []float32
}

// Query asks for the score at many values of y, which belong to a few inputs, at one time.
type Query struct {
	// T is the time, a float64 scalar.
	T *graph.Node
	// Y is float64, shaped [rows, Dim].
	Y *graph.Node
	// X holds what Condition returned: float64, shaped [inputs, length].
	X *graph.Node
	// Owner is the input that each row belongs to: int32, shaped [rows, 1].
	Owner *graph.Node
	// Weights are the score's Weights, in the precision in which to use them.
	Weights []*graph.Node
	// Clock holds what Clock returned, as float64 scalars. Plain holds what Plain returned, shaped like Y.
	Clock []*graph.Node
	Plain *graph.Node
}

// PerRow spreads values that were computed once per input over the rows.
func (q Query) PerRow(perInput *graph.Node) *graph.Node {
	misuse.If(perInput == nil || q.Owner == nil, "PerRow needs values, and a query with an Owner")
	return graph.Gather(perInput, q.Owner)
}

// Plus returns the score s(t, y, x) + term(t, y). [Score.Plant] does the same for an error that has a size and a name.
func (s Score) Plus(term func(t, y *graph.Node) *graph.Node) Score {
	misuse.If(term == nil, "the term to add to the score is nil")
	s.Label.Name += " + a planted error"
	base := s.Graph
	if base == nil {
		return s // Validate reports it
	}
	s.Graph = func(q Query) *graph.Node { return graph.Add(base(q), term(q.T, q.Y)) }
	return s
}

// Validate reports a score that lacks one of its parts.
func (s Score) Validate() error {
	if s.Dim < 1 || s.Condition == nil || s.Graph == nil {
		return errors.New("the score needs a positive Dim, a Condition and a Graph")
	}
	return nil
}
