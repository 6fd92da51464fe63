// Package variables lets a model that keeps its weights in a GoMLX context run in our graphs, which take weights as arguments.
package variables

import (
	"fmt"
	"path"
	"strings"

	"github.com/gomlx/gomlx/pkg/core/dtypes"
	"github.com/gomlx/gomlx/pkg/core/graph"
	"github.com/gomlx/gomlx/pkg/core/shapes"
	"github.com/gomlx/gomlx/pkg/core/tensors"
	"github.com/gomlx/gomlx/pkg/ml/context"

	"github.com/varpath/varpath/internal/engine"
	"github.com/varpath/varpath/lib/ou"
)

// List is a model's variables, in the order in which it made them.
type List []variable

type variable struct {
	scope, name string
	shape       shapes.Shape
	// fixed is the value of a variable that is no weight: one that is not trained, or not float32.
	fixed any
}

// Read returns a context's variables that keep accepts, and the values of those that are weights.
// Their scopes are taken from the context's own.
func Read(ctx *context.Context, keep func(*context.Variable) bool) (list List, weights engine.Weights, _ error) {
	for v := range ctx.IterVariables() {
		if v.Name() == context.RNGStateVariableName || !keep(v) {
			continue
		}
		value, err := v.Value()
		if err != nil {
			return nil, nil, err
		}
		entry := variable{scope: strings.TrimPrefix(v.Scope(), strings.TrimSuffix(ctx.Scope(), "/")), name: v.Name(), shape: v.Shape()}
		if v.Trainable && v.DType() == dtypes.Float32 {
			weights = append(weights, tensors.MustCopyFlatData[float32](value)...)
		} else {
			entry.fixed = value.Value()
		}
		list = append(list, entry)
	}
	return list, weights, nil
}

// Layout has one row for each variable that is a weight.
func (l List) Layout() (layout engine.Layout) {
	for _, v := range l {
		if v.fixed == nil {
			layout = append(layout, engine.Shape{Rows: 1, Cols: v.shape.Size()})
		}
	}
	return layout
}

// Weights cuts a flat vector into a score's weights.
func (l List) Weights(flat engine.Weights) (weights []ou.Weight) {
	for _, values := range l.Layout().Split(flat) {
		weights = append(weights, ou.Weight{Dims: []int{len(values)}, Values: values})
	}
	return weights
}

// Bind returns a context in which the variables have the values of some nodes, which follow the layout.
func (l List) Bind(g *graph.Graph, weights []*graph.Node) *context.Context {
	// A step calls the model once for each stage, and the graph's parameters for one call must not be named like another's.
	root := context.New().Checked(false).In(fmt.Sprint("call", g.NumParameters()))
	for _, v := range l {
		var value *graph.Node
		if v.fixed != nil {
			value = graph.Const(g, v.fixed)
		} else {
			value, weights = graph.ConvertDType(graph.Reshape(weights[0], v.shape.Dimensions...), v.shape.DType), weights[1:]
		}
		root.InAbsPath(path.Join(root.Scope(), v.scope)).VariableWithShape(v.name, v.shape).SetValueGraph(value)
	}
	return root
}
