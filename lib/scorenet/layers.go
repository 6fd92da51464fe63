package scorenet

import (
	"math"
	"slices"

	"github.com/gomlx/gomlx/pkg/core/graph"

	"github.com/varpath/varpath/internal/engine"
	"github.com/varpath/varpath/internal/seed"
)

// Positions in the list of weight matrices. The trunk's first layer acts on the concatenation
// [h_t, h_x, h_y, h_t ⊙ h_x]. It is kept as four blocks, so that each can be applied no more
// often than its argument changes. The later trunk layers and the output layer follow in pairs.
const (
	tEncoder = iota
	tEncoderBias
	xEncoder
	xEncoderBias
	yEncoder
	yEncoderBias
	tBlock
	xBlock
	yBlock
	productBlock
	firstBias
	laterLayers
)

func (r Recipe) layout(inputs, responses int) engine.Layout {
	first := engine.Linear(4*r.Width, r.Width)
	block := engine.Shape{Rows: r.Width, Cols: r.Width, Bound: first[0].Bound}
	return slices.Concat(
		engine.Linear(2*r.Frequencies, r.Width), engine.Linear(inputs, r.Width), engine.Linear(responses, r.Width),
		engine.Layout{block, block, block, block, first[1]},
		slices.Repeat(engine.Linear(r.Width, r.Width), r.Depth-1),
		engine.Linear(r.Width, responses),
	)
}

// layers is the network of C.1 inside a graph.
type layers struct {
	recipe  Recipe
	weights []*graph.Node
}

// encode applies the one-layer ReLU encoder whose matrix is at a position.
func (l layers) encode(position int, input *graph.Node) *graph.Node {
	return engine.Relu(engine.Affine(input, l.weights[position], l.weights[position+1]))
}

// encodeTime returns h_t for a column of log ϑ_t.
func (l layers) encodeTime(logNoise *graph.Node) *graph.Node {
	frequencies := make([]float64, l.recipe.Frequencies)
	for f := range frequencies {
		frequencies[f] = math.Ldexp(1, f)
	}
	angles := graph.Mul(logNoise, graph.ConstAsDType(logNoise.Graph(), logNoise.DType(), [][]float64{frequencies}))
	return l.encode(tEncoder, graph.Concatenate([]*graph.Node{graph.Sin(angles), graph.Cos(angles)}, 1))
}

// block applies one block of the trunk's first layer.
func (l layers) block(position int, h *graph.Node) *graph.Node {
	return graph.DotProduct(h, l.weights[position])
}

// inputBlock is the part of the trunk's first layer that depends on x alone.
func (l layers) inputBlock(hx *graph.Node) *graph.Node {
	return engine.Affine(hx, l.weights[xBlock], l.weights[firstBias])
}

// trunk goes from the sum of the four blocks to the output. Dropout acts only if there are seeds for it.
func (l layers) trunk(h, dropoutSeeds *graph.Node) *graph.Node {
	for layer := range l.recipe.Depth {
		h = engine.Relu(h)
		if dropoutSeeds != nil && l.recipe.dropsAfter(layer) {
			h = engine.Dropout(h, dropoutSeeds, layer, l.recipe.Dropout)
		}
		h = engine.Affine(h, l.weights[laterLayers+2*layer], l.weights[laterLayers+2*layer+1])
	}
	return h
}

// meanTrunk averages the trunk over some masks, which are the same for every row. With none, dropout is off.
func (l layers) meanTrunk(h *graph.Node, masks int) *graph.Node {
	if masks == 0 {
		return l.trunk(h, nil)
	}
	rows, random, seeds := h.Shape().Dim(0), seed.New(0, seed.Predict, 0, 0), make([]uint32, masks)
	for i := range seeds {
		seeds[i] = random.Uint32()
	}
	tiled := graph.Reshape(graph.BroadcastToDims(graph.Const(h.Graph(), [][]uint32{seeds}), rows, masks), -1, 1)
	return graph.ReduceMean(graph.Reshape(l.trunk(engine.RepeatRows(h, masks), tiled), rows, masks, -1), 1)
}

// train returns the output for a batch in which each row of x goes with equally many rows of logNoise and y.
func (l layers) train(logNoise, y, x, dropoutSeeds *graph.Node) *graph.Node {
	ht, hx := l.encodeTime(logNoise), l.encode(xEncoder, x)
	repeat := func(perExample *graph.Node) *graph.Node { return repeatFor(y, perExample) }
	sum := graph.Add(
		graph.Add(l.block(tBlock, ht), repeat(l.inputBlock(hx))),
		graph.Add(l.block(yBlock, l.encode(yEncoder, y)), l.block(productBlock, graph.Mul(ht, repeat(hx)))))
	return l.trunk(sum, dropoutSeeds)
}

// repeatFor repeats each example's row for all of its noised responses.
func repeatFor(y, perExample *graph.Node) *graph.Node {
	return engine.RepeatRows(perExample, y.Shape().Dim(0)/perExample.Shape().Dim(0))
}
