package engine

import (
	"crypto/sha256"
	"fmt"
	"sync"

	"github.com/gomlx/gomlx/backends"
	"github.com/gomlx/gomlx/pkg/core/graph"
	"github.com/gomlx/gomlx/pkg/core/shapes"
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
	share := err == nil && known && len(compiled.execs) < mostKept
	if share {
		compiled.execs[id] = exec
	}
	return variant{arguments, exec, share}, err
}

// identify builds the graph without compiling it. It gives up on one that its nodes' descriptions do not
// determine: they leave out a large constant's values, and a loop's or a branch's results.
func identify(device backends.Backend, build builder, arguments []shapes.Shape) (id graphID, known bool) {
	g, text := graph.NewGraph(device, "identity"), sha256.New()
	defer g.Finalize()
	args := make([]*graph.Node, len(arguments))
	for i, shape := range arguments {
		args[i] = graph.Parameter(g, fmt.Sprint(i), shape)
	}
	for _, output := range build(args) {
		_, _ = fmt.Fprintln(text, output.Id()) // a hash takes every write
	}
	for _, node := range g.Nodes() {
		switch node.Type() {
		case graph.NodeTypeWhile, graph.NodeTypeIf, graph.NodeTypeSort, graph.NodeTypeCall:
			return id, false
		case graph.NodeTypeConstant:
			if node.ConstantValue() == nil {
				return id, false
			}
		}
		_, _ = fmt.Fprintln(text, node)
		for _, input := range node.Inputs() {
			_, _ = fmt.Fprintln(text, input.Id())
		}
	}
	return graphID{device, [sha256.Size]byte(text.Sum(nil))}, true
}
