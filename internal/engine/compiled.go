package engine

import (
	"crypto/sha256"
	"fmt"
	"math"
	"sync"

	"github.com/gomlx/gomlx/backends"
	"github.com/gomlx/gomlx/backends/simplego"
	"github.com/gomlx/gomlx/pkg/core/graph"
	"github.com/gomlx/gomlx/pkg/core/shapes"
	"github.com/gomlx/gomlx/pkg/core/tensors"
)

// Compiling takes longer than a small problem takes to run, and networks of one size have the same graph,
// because their weights are arguments. So the process keeps compiled graphs, by a hash of their operations.

const mostKept = 64

type graphID struct {
	device backends.Backend
	hash   [sha256.Size]byte
}

var compiled = struct {
	sync.Mutex
	execs map[graphID]*graph.Exec
}{execs: map[graphID]*graph.Exec{}}

// variant is a program for one list of argument shapes.
type variant struct {
	shapes []shapes.Shape
	exec   *graph.Exec
	// shared says that the process keeps the compiled code, so that no program may free it.
	shared bool
}

func newVariant(device backends.Backend, build builder, arguments []shapes.Shape) (variant, error) {
	id, known := identify(device, build, arguments)
	compiled.Lock()
	defer compiled.Unlock()
	if exec := compiled.execs[id]; known && exec != nil {
		return variant{arguments, exec, true}, nil
	}
	exec, err := graph.NewExec(device, func(args []*graph.Node) []*graph.Node {
		var outputs []*graph.Node
		// GoMLX recovers only panics that carry an error, and a graph may be a user's code.
		if err := Guard(func() error { outputs = build(args); return nil }); err != nil {
			panic(err)
		}
		return outputs
	})
	if err == nil {
		exec.SetSideParamsHook(zerosAfter(len(arguments)))
	}
	share := err == nil && known && len(compiled.execs) < mostKept
	if share {
		compiled.execs[id] = exec
	}
	return variant{arguments, exec, share}, err
}

// zerosAfter feeds the parameters past a graph's arguments. GoMLX makes one for each variable of a context,
// even if the variable is then bound to another node, as package variables binds them all.
func zerosAfter(arguments int) graph.SideParamsFn {
	var mutex sync.Mutex
	var zeros []*tensors.Tensor
	return func(g *graph.Graph, buffers []backends.Buffer, _ []bool) (err error) {
		mutex.Lock()
		defer mutex.Unlock()
		for i := arguments; i < len(buffers) && err == nil; i++ {
			if i-arguments == len(zeros) {
				zeros = append(zeros, tensors.FromShape(g.GetParameterByHandle(graph.ParameterHandle(i)).Shape()))
			}
			buffers[i], err = zeros[i-arguments].Buffer(g.Backend(), 0)
		}
		return err
	}
}

// Reader returns the backend on which graphs are built to be read. It needs no plugin, so a stored result
// is found without loading XLA.
var Reader = sync.OnceValues(func() (backends.Backend, error) { return simplego.New("") })

func identify(device backends.Backend, build builder, arguments []shapes.Shape) (graphID, bool) {
	description, known := Describe(device, arguments, build)
	return graphID{device, sha256.Sum256(fmt.Appendln(nil, description...))}, known
}

// GoMLX otherwise forgets a large constant's values once the backend has them.
func init() { graph.MinConstValueSizeToKeep = math.MaxInt }

// Describe builds a graph without compiling it, and returns its operations and constants as plain data.
// It gives up on a graph that they do not determine: GoMLX does not show what a loop or a branch returns.
func Describe(device backends.Backend, arguments []shapes.Shape, build builder) (description []any, known bool) {
	g := graph.NewGraph(device, "description")
	defer g.Finalize()
	args := make([]*graph.Node, len(arguments))
	for i, shape := range arguments {
		args[i] = graph.Parameter(g, fmt.Sprint(i), shape)
	}
	for _, output := range build(args) {
		description = append(description, output.Id())
	}
	for _, node := range g.Nodes() {
		switch node.Type() {
		case graph.NodeTypeWhile, graph.NodeTypeIf, graph.NodeTypeSort, graph.NodeTypeCall:
			return nil, false
		case graph.NodeTypeConstant:
			if node.ConstantValue() == nil {
				return nil, false
			}
			description = append(description, node.Shape().String(), node.StopGradient(), node.ConstantValue().Value())
		default:
			description = append(description, node.String())
		}
		for _, input := range node.Inputs() {
			description = append(description, input.Id())
		}
	}
	return description, true
}
