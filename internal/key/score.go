package key

import (
	"errors"
	"slices"

	"github.com/gomlx/gomlx/pkg/core/dtypes"
	"github.com/gomlx/gomlx/pkg/core/graph"
	"github.com/gomlx/gomlx/pkg/core/shapes"
	"gonum.org/v1/gonum/floats"

	"github.com/varpath/varpath/internal/device"
	"github.com/varpath/varpath/internal/engine"
	"github.com/varpath/varpath/lib/chain"
	"github.com/varpath/varpath/lib/ou"
)

// ErrOpaque says that no key can stand for a score, so that its results must be computed each time.
var ErrOpaque = errors.New("the score's graph cannot be read in full, as happens with a plain Go function, a loop, a branch or a sort")

// scoreFingerprint is the operations and constants of the score's graph, its weights, and its description of every input and time.
func scoreFingerprint(p chain.Problem) (any, error) {
	score := p.Score
	conditions, err := device.Condition(score, p.Inputs)
	if err != nil {
		return nil, err
	}
	if score.Plain != nil && score.PlainID == "" {
		return nil, ErrOpaque
	}
	const rows, owners = 7, 3
	arguments := []shapes.Shape{shapes.Make(dtypes.Float64), shapes.Make(dtypes.Float64, rows, score.Dim),
		shapes.Make(dtypes.Float64, owners, len(conditions[0])), shapes.Make(dtypes.Int32, rows, 1)}
	parts := []any{conditions}
	for _, w := range score.Weights {
		arguments, parts = append(arguments, shapes.Make(dtypes.Float32, w.Dims...)), append(parts, weightsFingerprint(w.Values))
	}
	if score.Clock != nil {
		clocks, err := clockFingerprint(p)
		if err != nil {
			return nil, err
		}
		arguments, parts = append(arguments, slices.Repeat(arguments[:1], len(clocks[0])-1)...), append(parts, clocks)
	}
	others := len(arguments)
	if score.Plain != nil {
		arguments = append(arguments, arguments[1])
		parts = append(parts, score.PlainID)
	}
	backend, err := engine.Reader()
	if err != nil {
		return nil, err
	}
	var description []any
	var known bool
	// A graph that cannot be built here may still run on XLA. If it is wrong, running it says why.
	_ = engine.Guard(func() error {
		description, known = engine.Describe(backend, arguments, func(args []*graph.Node) []*graph.Node {
			weights, clock := args[4:4+len(score.Weights)], args[4+len(score.Weights):others]
			query := ou.Query{T: args[0], Y: args[1], X: args[2], Owner: args[3], Weights: weights, Clock: clock}
			if score.Plain != nil {
				query.Plain = args[others]
			}
			s := score.Graph(query)
			for _, node := range s.Graph().Nodes() {
				if node.CustomGradient() != nil { // J comes from the gradient, which the values then do not decide
					return append(graph.Gradient(graph.ReduceAllSum(graph.Mul(s, args[1])), args[1]), s)
				}
			}
			return []*graph.Node{s}
		})
		return nil
	})
	if !known {
		return nil, ErrOpaque
	}
	return append(parts, description), nil
}

// clockFingerprint is the score's clock wherever the solvers ask, on the grid and on the finer ones that a diagnosis walks.
func clockFingerprint(p chain.Problem) (clocks [][]float64, _ error) {
	var times []float64
	for k := 1; k < len(p.Grid); k++ {
		times = append(times, floats.Span(make([]float64, 9), p.Grid[k-1], p.Grid[k])[1:8]...)
	}
	for _, s := range p.Solvers {
		steps, err := s.Tableaux(p.Grid)
		if err != nil {
			return nil, err
		}
		for _, step := range steps {
			for _, stage := range step.Stages {
				times = append(times, stage.Time)
			}
		}
	}
	for _, t := range append(times, p.Grid...) {
		time, err := device.Time(p.Score, t)
		if err != nil {
			return nil, err
		}
		clocks = append(clocks, time)
	}
	return clocks, nil
}
