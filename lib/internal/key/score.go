package key

import (
	"errors"
	"sync"

	"github.com/gomlx/gomlx/backends"
	"github.com/gomlx/gomlx/backends/simplego"
	"github.com/gomlx/gomlx/pkg/core/dtypes"
	"github.com/gomlx/gomlx/pkg/core/graph"
	"github.com/gomlx/gomlx/pkg/core/shapes"

	"github.com/varpath/varpath/lib/internal/device"
	"github.com/varpath/varpath/lib/internal/engine"
	"github.com/varpath/varpath/lib/ou"
)

// ErrOpaque says that no key can stand for a score, so that its results must be computed each time.
var ErrOpaque = errors.New("the score's graph cannot be read in full, as happens with a loop, a branch or a sort")

// reading is the backend on which graphs are built to be read. It needs no plugin, so a stored result
// is found without loading XLA.
var reading = sync.OnceValues(func() (backends.Backend, error) { return simplego.New("") })

// scorePrint is the operations and constants of the score's graph, its weights, and its description of every input.
func scorePrint(score ou.Score, inputs [][]float64) (any, error) {
	conditions, err := device.Condition(score, inputs)
	if err != nil {
		return nil, err
	}
	const rows, owners = 7, 3
	arguments := []shapes.Shape{shapes.Make(dtypes.Float64), shapes.Make(dtypes.Float64, rows, score.Dim),
		shapes.Make(dtypes.Float64, owners, len(conditions[0])), shapes.Make(dtypes.Int32, rows, 1)}
	parts := []any{conditions}
	for _, w := range score.Weights {
		arguments, parts = append(arguments, shapes.Make(dtypes.Float32, w.Dims...)), append(parts, weightsPrint(w.Values))
	}
	backend, err := reading()
	if err != nil {
		return nil, err
	}
	var description []any
	var known bool
	// A graph that cannot be built here may still run on XLA. If it is wrong, running it says why.
	_ = engine.Guard(func() error {
		description, known = engine.Describe(backend, arguments, func(args []*graph.Node) []*graph.Node {
			s := score.Graph(ou.Query{T: args[0], Y: args[1], X: args[2], Owner: args[3], Weights: args[4:]})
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
