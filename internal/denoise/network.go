package denoise

import (
	"context"
	"fmt"

	"gonum.org/v1/gonum/floats"

	"github.com/varpath/varpath/internal/device"
	"github.com/varpath/varpath/lib/ou"
)

// Network is a model that answers in its own time, scale and head.
type Network interface {
	// Dim is the length of the response.
	Dim() int
	// At prepares some inputs, which are in the data's units.
	At(inputs [][]float64) (Bound, error)
}

// Bound is a network at a list of inputs. Several goroutines may use it at once.
type Bound interface {
	// Output returns the network's output for rows of y. Each row belongs to the input that owners gives.
	Output(ctx context.Context, time float64, y []float64, owners []int32) ([]float64, error)
	Close()
}

// Plain is a network that runs outside GoMLX.
type Plain struct {
	Length int
	// Condition checks an input, and returns what Run needs to know about it.
	Condition func(x []float64) ([]float64, error)
	// Run has one condition for each row of y.
	Run func(time float64, y []float64, conditions [][]float64) ([]float64, error)
}

// Dim returns Length.
func (p Plain) Dim() int { return p.Length }

// At conditions the inputs.
func (p Plain) At(inputs [][]float64) (Bound, error) {
	conditions := make([][]float64, len(inputs))
	for i, x := range inputs {
		condition, err := p.Condition(x)
		if err != nil {
			return nil, fmt.Errorf("row %d: %w", i+1, err)
		}
		conditions[i] = condition
	}
	return boundPlain{p, conditions}, nil
}

type boundPlain struct {
	Plain
	conditions [][]float64
}

func (b boundPlain) Output(ctx context.Context, time float64, y []float64, owners []int32) ([]float64, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	conditions := make([][]float64, len(owners))
	for row, owner := range owners {
		conditions[row] = b.conditions[owner]
	}
	return b.Run(time, y, conditions)
}

func (boundPlain) Close() {}

// Graph is a network in the form of a score, which runs on the backend.
type Graph struct {
	Score ou.Score
	// LevelAt is nil if Score answers in the model's own terms, as a table does. Otherwise Score is an OU score,
	// and stands in for the network that a training at these levels would give.
	LevelAt func(time float64) Level
}

// Dim returns the score's.
func (g Graph) Dim() int { return g.Score.Dim }

// At sends the score to the backend.
func (g Graph) At(inputs [][]float64) (Bound, error) {
	conditions, err := device.Condition(g.Score, inputs)
	if err != nil {
		return nil, err
	}
	d, err := device.New(g.Score, conditions)
	if err != nil {
		return nil, err
	}
	return boundGraph{d, g.LevelAt}, nil
}

type boundGraph struct {
	*device.Device
	levelAt func(time float64) Level
}

func (b boundGraph) Output(ctx context.Context, time float64, y []float64, owners []int32) ([]float64, error) {
	if b.levelAt == nil {
		return b.Values(ctx, time, device.Points{Y: y, Owners: owners})
	}
	level := b.levelAt(time).OU()
	scaled := floats.ScaleTo(make([]float64, len(y)), 1/level.Scale, y)
	score, err := b.Values(ctx, level.T, device.Points{Y: scaled, Owners: owners})
	if err != nil {
		return nil, err
	}
	return Sum(1/level.OfOutput, score, -level.OfY/level.OfOutput, y), nil
}
