// Package device evaluates a score, its slope and solver steps on the backend, in padded chunks.
package device

import (
	"context"
	"fmt"
	"slices"

	"github.com/gomlx/gomlx/pkg/core/graph"
	"github.com/gomlx/gomlx/pkg/core/tensors"

	"github.com/varpath/varpath/internal/engine"
	"github.com/varpath/varpath/lib/ou"
	"github.com/varpath/varpath/lib/solver"
)

// chunk is the shape of one graph call. Calls are padded to it, so that each graph compiles once and a
// row's result does not depend on its neighbours. The sizes keep a network's activations in the cache.
type chunk struct{ rows, inputs int }

var (
	stepChunk  = chunk{rows: 1024, inputs: 32}
	valueChunk = chunk{rows: 256, inputs: 48}
	slopeChunk = chunk{rows: 64, inputs: 64}
)

// Device is a score at a list of inputs.
type Device struct {
	score      ou.Score
	conditions [][]float64
	weights    []*tensors.Tensor
	// Every program takes the weights, then times and coefficients, then X, Owner and Y, and last what Score.Plain gave.
	values, slopes, steps *engine.Program
}

// New sends a score to the backend. The conditions come from [Condition].
func New(score ou.Score, conditions [][]float64) (d *Device, err error) {
	d = &Device{score: score, conditions: conditions}
	err = engine.Guard(func() error {
		for _, w := range score.Weights {
			d.weights = append(d.weights, engine.Tensor(w.Values, w.Dims...))
		}
		return nil
	})
	for program, build := range map[**engine.Program]func(field, *graph.Node, *graph.Node) *graph.Node{
		&d.values: valueGraph, &d.slopes: slopeGraph, &d.steps: stepGraph,
	} {
		if err == nil {
			*program, err = engine.NewProgram(d.graph(build))
		}
	}
	return d, err
}

// Dim returns the length of the response.
func (d *Device) Dim() int { return d.score.Dim }

// Close frees the weights and the compiled code.
func (d *Device) Close() {
	d.values.Close()
	d.slopes.Close()
	d.steps.Close()
	engine.Free(d.weights...)
}

// field is the score inside a graph, with the inputs bound. Its time is a vector: t, and then the score's clock.
type field func(time, y *graph.Node) *graph.Node

func (d *Device) graph(build func(s field, numbers, y *graph.Node) *graph.Node) func([]*graph.Node) []*graph.Node {
	return func(args []*graph.Node) []*graph.Node {
		weights, rest := args[:len(d.weights)], args[len(d.weights):]
		s := func(time, y *graph.Node) *graph.Node {
			q := ou.Query{X: rest[1], Owner: rest[2], Y: y, Weights: weights}
			for _, number := range graph.Split(time, 0, time.Shape().Dim(0)) {
				q.Clock = append(q.Clock, graph.Reshape(number))
			}
			if q.T, q.Clock = q.Clock[0], q.Clock[1:]; d.score.Plain != nil {
				q.Plain = tangent(rest[4], y)
			}
			value := d.score.Graph(q)
			if !value.Shape().Equal(y.Shape()) {
				panic(fmt.Errorf("the score's Graph returned %s for a Y of %s", value.Shape(), y.Shape()))
			}
			return value
		}
		return []*graph.Node{build(s, rest[0], rest[3])}
	}
}

func valueGraph(s field, t, y *graph.Node) *graph.Node { return s(t, y) }

// slopeGraph returns the score, then the rows of its Jacobian in y, by automatic differentiation.
func slopeGraph(s field, t, y *graph.Node) *graph.Node {
	value := s(t, y)
	columns := []*graph.Node{value}
	for _, coordinate := range graph.Split(value, 1, value.Shape().Dim(1)) {
		columns = append(columns, graph.Gradient(graph.ReduceAllSum(coordinate), y)[0])
	}
	return graph.Concatenate(columns, 1)
}

// stepGraph is a solver's step. It returns Φ(y), then the score at y.
// Row i of the tableau is stage i's weights and then its time, and its last row has the weights of Φ.
func stepGraph(s field, tableau, y *graph.Node) *graph.Node {
	entry := func(i, j int) *graph.Node {
		return graph.Reshape(graph.Slice(tableau, graph.AxisElem(i), graph.AxisElem(j)))
	}
	terms := []*graph.Node{y}
	weightedSum := func(row int) *graph.Node {
		sum := graph.Mul(entry(row, 0), y)
		for j := 1; j < len(terms); j++ {
			sum = graph.Add(sum, graph.Mul(entry(row, j), terms[j]))
		}
		return sum
	}
	stages := tableau.Shape().Dim(0) - 1
	for i := range stages {
		time := graph.Reshape(graph.Slice(tableau, graph.AxisElem(i), graph.AxisRangeToEnd(stages+1)), -1)
		terms = append(terms, s(time, weightedSum(i)))
	}
	return graph.Concatenate([]*graph.Node{weightedSum(stages), terms[1]}, 1)
}

// Points is a list of rows of y, each with the input that it belongs to.
// Rows of one input should be next to each other.
type Points struct {
	Y      []float64
	Owners []int32
}

// Add appends rows of one input.
func (p *Points) Add(input, dim int, y ...float64) {
	p.Y = append(p.Y, y...)
	for range len(y) / dim {
		p.Owners = append(p.Owners, int32(input))
	}
}

// Values returns the score at each point.
func (d *Device) Values(ctx context.Context, t float64, at Points) ([]float64, error) {
	return d.at(ctx, d.values, valueChunk, t, at, false)
}

// Slopes returns, for each point, the score followed by its Jacobian.
func (d *Device) Slopes(ctx context.Context, t float64, at Points) ([]float64, error) {
	return d.at(ctx, d.slopes, slopeChunk, t, at, true)
}

func (d *Device) at(ctx context.Context, program *engine.Program, shape chunk, t float64, at Points, slopes bool) ([]float64, error) {
	time, err := Time(d.score, t)
	if err != nil {
		return nil, err
	}
	width := d.score.Dim
	if slopes {
		width *= 1 + d.score.Dim
	}
	plain, err := d.plain(ctx, time, at, slopes)
	if err != nil {
		return nil, err
	}
	return d.run(ctx, program, shape, engine.Tensor(time, len(time)), at, plain, width, nil)
}

// Step returns, for each point, Φ followed by the score. It reuses the memory of dst.
func (d *Device) Step(ctx context.Context, step solver.Tableau, at Points, dst []float64) ([]float64, error) {
	var numbers []float64
	rows := append(slices.Clip(step.Stages), solver.Stage{Time: step.Stages[0].Time, Weights: step.Weights})
	for _, stage := range rows {
		time, err := Time(d.score, stage.Time)
		if err != nil {
			return nil, err
		}
		numbers = slices.Concat(numbers, stage.Weights, make([]float64, len(rows)-len(stage.Weights)), time)
	}
	return d.run(ctx, d.steps, stepChunk, engine.Matrix(numbers, len(rows)), at, nil, 2*d.score.Dim, dst)
}

// run calls a program chunk by chunk, and returns width values for each point.
func (d *Device) run(ctx context.Context, program *engine.Program, shape chunk, numbers *tensors.Tensor,
	at Points, plain []float64, width int, dst []float64,
) ([]float64, error) {
	defer engine.Free(numbers)
	kept, dim, length := append(slices.Clip(d.weights), numbers), d.score.Dim, len(d.conditions[0])
	dst = slices.Grow(dst[:0], len(at.Owners)*width)[:len(at.Owners)*width]
	x, owners, y := make([]float64, shape.inputs*length), make([]int32, shape.rows), make([]float64, shape.rows*dim)
	for first, rows := 0, 0; first < len(at.Owners); first += rows {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		inputs := 0
		for rows = 0; rows < shape.rows && first+rows < len(at.Owners); rows++ {
			if owner := at.Owners[first+rows]; rows == 0 || owner != at.Owners[first+rows-1] {
				if inputs == shape.inputs {
					break
				}
				copy(x[inputs*length:], d.conditions[owner])
				inputs++
			}
			owners[rows] = int32(inputs - 1)
		}
		copy(y, at.Y[first*dim:(first+rows)*dim])
		spent := []*tensors.Tensor{engine.Matrix(x, shape.inputs), engine.Matrix(owners, shape.rows), engine.Matrix(y, shape.rows)}
		if plain != nil {
			padded := make([]float64, shape.rows*width)
			copy(padded, plain[first*width:(first+rows)*width])
			spent = append(spent, engine.Matrix(padded, shape.rows))
		}
		outputs, err := program.Run(kept, spent...)
		if err != nil {
			return nil, fmt.Errorf("evaluating the score: %w", err)
		}
		if err := engine.Take(dst[first*width:(first+rows)*width], outputs[0]); err != nil {
			return nil, err
		}
	}
	return dst, nil
}
